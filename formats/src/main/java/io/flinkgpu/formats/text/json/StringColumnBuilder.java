package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.text.load.TextBlock;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Builds columns of strings in host memory from the {@link PackedCells} of some blocks of JSON
 * lines. A nested column keeps its shape, with strings for leaves. The checks have counted each
 * block's rows, elements and bytes, so the blocks can fill their parts of a column in parallel.
 */
final class StringColumnBuilder {
    private final TextBytes text;
    private final MemorySegment segment;
    private final List<JsonColumn> columns;
    private final List<TextBlock<Integer>> blocks;

    /** The columns and all their parts, by their numbers. */
    private final List<JsonColumn> all;

    /** Before each block and after the last, how many rows and offsets each of them has. */
    private final Counts[] before;

    @SuppressWarnings("ArrayRecordComponent") // Counts are never compared.
    private record Counts(int[] rows, int[] offsets) {}

    /**
     * @param blocks at least one
     */
    StringColumnBuilder(TextBytes text, List<JsonColumn> columns, List<TextBlock<Integer>> blocks) {
        this.text = text;
        this.segment = text.asSegment();
        this.columns = columns;
        this.blocks = blocks;
        this.all =
                columns.stream()
                        .flatMap(JsonColumn::tree)
                        .sorted(Comparator.comparingInt(JsonColumn::number))
                        .toList();
        this.before = new Counts[blocks.size() + 1];
        before[0] = new Counts(new int[all.size()], new int[all.size()]);
        for (int i = 0; i < blocks.size(); i++) {
            before[i + 1] = new Counts(before[i].rows.clone(), before[i].offsets.clone());
            for (JsonColumn column : columns) {
                count(column, (int) blocks.get(i).rows(), blocks.get(i), before[i + 1]);
            }
        }
    }

    private static void count(
            JsonColumn column, int rows, TextBlock<Integer> block, Counts counts) {
        int size = block.findings().get(column.number());
        counts.rows[column.number()] += rows;
        counts.offsets[column.number()] += size;
        for (JsonColumn child : column.children()) {
            count(child, isRow(column) ? rows : size, block, counts);
        }
    }

    private static boolean isRow(JsonColumn column) {
        return column.type().is(LogicalTypeRoot.ROW);
    }

    /** What the columns will take. Even a field that the lines lack has an offset in every row. */
    long byteSize() {
        return all.stream()
                .mapToLong(
                        column -> validityBytes(column) + offsetBytes(column) + dataBytes(column))
                .sum();
    }

    /** The caller closes the result. */
    Batch build(BufferAllocator allocator) {
        try (Scope scope = new Scope()) {
            List<ColumnPartWriter.Buffers> buffers = new ArrayList<>();
            for (JsonColumn column : all) {
                RawBuffer offsets = RawBuffer.empty();
                if (!isRow(column)) {
                    offsets = scope.own(RawBuffer.allocate(allocator, offsetBytes(column)));
                    offsets.putInt(rows(column), lastOffset(column));
                }
                buffers.add(
                        new ColumnPartWriter.Buffers(
                                scope.own(RawBuffer.filled(allocator, validityBytes(column), 0)),
                                offsets,
                                scope.own(RawBuffer.allocate(allocator, dataBytes(column)))));
            }
            try (ParallelReads threads = new ParallelReads()) {
                for (int i = 0; i < blocks.size(); i++) {
                    int block = i;
                    threads.submit(() -> new Filling(buffers, block).fill());
                }
                threads.await();
            }
            return Batch.build(
                    columns.size(), TextBlock.rows(blocks), i -> take(columns.get(i), buffers));
        }
    }

    private HostColumn take(JsonColumn column, List<ColumnPartWriter.Buffers> buffers) {
        ColumnPartWriter.Buffers own = buffers.get(column.number());
        int rows = rows(column);
        ArrowBuf validity = own.validity().take();
        if (!column.isNested()) {
            return new HostColumn(
                    VarCharType.STRING_TYPE,
                    rows,
                    validity,
                    own.offsets().take(),
                    own.data().take());
        }
        List<HostColumn> children =
                column.children().stream().map(child -> take(child, buffers)).toList();
        LogicalType[] types = children.stream().map(HostColumn::type).toArray(LogicalType[]::new);
        if (isRow(column)) {
            return HostColumn.struct(RowType.of(types), rows, validity, children);
        }
        // The entries of a map are rows of a key and a value.
        HostColumn elements =
                children.size() == 1
                        ? children.get(0)
                        : HostColumn.struct(RowType.of(types), lastOffset(column), null, children);
        return HostColumn.list(
                new ArrayType(elements.type()), rows, validity, own.offsets().take(), elements);
    }

    private int rows(JsonColumn column) {
        return before[blocks.size()].rows[column.number()];
    }

    private int lastOffset(JsonColumn column) {
        return before[blocks.size()].offsets[column.number()];
    }

    private long validityBytes(JsonColumn column) {
        return (rows(column) + 7L) / Byte.SIZE;
    }

    private long offsetBytes(JsonColumn column) {
        return isRow(column) ? 0 : (rows(column) + 1L) * Integer.BYTES;
    }

    private int dataBytes(JsonColumn column) {
        return column.isNested() ? 0 : lastOffset(column);
    }

    /** Fills one block's parts of all columns. */
    private final class Filling implements NestedJsonWalker.Target {
        private final int block;
        private final ColumnPartWriter[] parts = new ColumnPartWriter[all.size()];

        Filling(List<ColumnPartWriter.Buffers> buffers, int block) {
            this.block = block;
            Counts first = before[block];
            Counts end = before[block + 1];
            Arrays.setAll(
                    parts,
                    i ->
                            new ColumnPartWriter(
                                    buffers.get(i),
                                    first.rows[i],
                                    end.rows[i],
                                    first.offsets[i],
                                    end.offsets[i]));
        }

        void fill() {
            NestedJsonWalker nested = new NestedJsonWalker(text, false, this);
            JsonColumn[] byNumber = columns.toArray(JsonColumn[]::new);
            int at = blocks.get(block).from();
            int endRow = before[block + 1].rows[0];
            for (int row = before[block].rows[0]; row < endRow; ) {
                long header = text.getLong(at);
                int column = PackedCells.column(header);
                if (column < 0) {
                    at += PackedCells.ROW_END_BYTES;
                    row++;
                    continue;
                }
                int length = PackedCells.length(header);
                at += PackedCells.HEADER_BYTES;
                if (byNumber[column].isNested()) {
                    nested.value(byNumber[column], row, at);
                } else {
                    parts[column].put(row, text, segment, at, length);
                }
                at += length;
            }
            for (ColumnPartWriter part : parts) {
                part.finish();
            }
        }

        @Override
        public boolean wants(JsonColumn column) {
            return column.used();
        }

        @Override
        public int nextElement(JsonColumn list) {
            return parts[list.number()].nextOffset();
        }

        @Override
        public void putNested(JsonColumn column, int row, int elements) {
            parts[column.number()].add(row, elements);
        }

        @Override
        public boolean put(JsonColumn leaf, int row, int from, int to) {
            parts[leaf.number()].put(row, text, segment, from, to - from);
            return true;
        }

        @Override
        public boolean put(JsonColumn leaf, int row, byte[] value) {
            parts[leaf.number()].put(row, value);
            return true;
        }
    }
}

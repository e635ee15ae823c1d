package io.flinkgpu.runtime.batch;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Serializes a batch of {@link HostColumn}s into one block of bytes and back, for exchanges and for
 * spilling.
 *
 * <p>A block is little-endian. It opens with three 64-bit words: the magic number and the column
 * count, the row count, and the block's size. Each column then has one word (its data's length,
 * whether it has validity bits, and its physical type) and its validity, offsets and data as they
 * lie in memory, each padded with zeros to a multiple of eight bytes. A nested column has no data,
 * and its children follow it in the same form.
 */
@Internal
public final class WireFormat {
    private static final int MAGIC = 0x3142_4746;
    private static final int HEADER_BYTES = 3 * Long.BYTES;
    private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;
    private static final int TYPE_MASK = 0x7F;
    private static final int NULLABLE = 0x80;

    private WireFormat() {}

    /** Where a block is read from. */
    public interface Source {
        /** At least the size of the block. */
        long length();

        /** Fills the target. Each call starts where the one before it ended. */
        void read(long position, ByteBuffer target);
    }

    /** The bytes that packing gives. */
    public static long size(Batch hostBatch) {
        long size = HEADER_BYTES;
        for (Column column : hostBatch.columns()) {
            size += size((HostColumn) column);
        }
        return size;
    }

    private static long size(HostColumn column) {
        return Layout.of(column).size()
                + column.children().stream().mapToLong(WireFormat::size).sum();
    }

    public static byte[] pack(Batch hostBatch) {
        long size = size(hostBatch);
        checkArgument(
                size <= MAX_ARRAY_BYTES,
                "A batch of %s bytes does not fit an array. Lower table.gpu.batch-size.",
                size);
        byte[] packed = new byte[(int) size];
        view(hostBatch).read(0, ByteBuffer.wrap(packed));
        return packed;
    }

    /** The block without a copy of the columns. It is valid while the batch is open. */
    public static CompositeBytes view(Batch hostBatch) {
        CompositeBytes block = new CompositeBytes();
        addWord(block, (long) hostBatch.columnCount() << Integer.SIZE | MAGIC);
        addWord(block, hostBatch.rowCount());
        addWord(block, size(hostBatch));
        hostBatch.columns().forEach(column -> addColumn(block, (HostColumn) column));
        return block;
    }

    private static void addColumn(CompositeBytes block, HostColumn column) {
        Layout layout = Layout.of(column);
        int flags = column.physicalType().ordinal() | (layout.nullable() ? NULLABLE : 0);
        addWord(block, layout.data() << Byte.SIZE | flags);
        addPart(block, column.validity(), layout.validity());
        if (layout.offsets() > 0) {
            addPart(block, column.offsets(), layout.offsets());
        }
        if (column.children().isEmpty()) {
            addPart(block, column.data(), layout.data());
        }
        column.children().forEach(child -> addColumn(block, child));
    }

    private static void addWord(CompositeBytes block, long word) {
        block.add(wordBuffer().putLong(word).array());
    }

    private static void addPart(CompositeBytes block, @Nullable ArrowBuf part, long bytes) {
        if (part != null) {
            block.add(part, bytes);
            block.add(new byte[(int) (padded(bytes) - bytes)]);
        }
    }

    private static ByteBuffer wordBuffer() {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static int rowCount(byte[] packed) {
        return new Reader(CompositeBytes.of(packed)).rows;
    }

    /**
     * Copies the block at the start of a source into new columns, which the caller closes.
     *
     * @throws IllegalArgumentException if the block is malformed or holds other types
     */
    public static Batch unpack(Source packed, List<LogicalType> types, BufferAllocator allocator) {
        Reader reader = new Reader(packed);
        check(
                reader.columns == types.size(),
                "it has %s columns, not %s",
                reader.columns,
                types.size());
        try (Batch batch =
                Batch.build(
                        types.size(),
                        reader.rows,
                        i -> reader.column(i, types.get(i), reader.rows, allocator))) {
            check(
                    reader.position == reader.size,
                    "its columns end at byte %s of %s",
                    reader.position,
                    reader.size);
            return batch.retain();
        }
    }

    private static Layout readLayout(long word, int index, LogicalType type, int rows) {
        PhysicalType physical = PhysicalType.of(type);
        check((word & TYPE_MASK) == physical.ordinal(), "column %s is no %s", index, type);
        long data = word >>> Byte.SIZE;
        check(
                physical == PhysicalType.BYTES
                        ? data <= Integer.MAX_VALUE
                        : data == (long) rows * physical.width(),
                "column %s has %s bytes for %s rows",
                index,
                data,
                rows);
        return Layout.of(physical, rows, (word & NULLABLE) != 0, data);
    }

    private static void checkOffsets(RawBuffer offsets, int rows, long dataLength) {
        boolean ordered = offsets.getInt(0) == 0 && offsets.getInt(rows) == dataLength;
        for (int row = 0; row < rows; row++) {
            ordered &= offsets.getInt(row) <= offsets.getInt(row + 1L);
        }
        check(ordered, "a column's offsets do not rise from 0 to %s", dataLength);
    }

    private static void check(boolean condition, String problem, Object... details) {
        if (!condition) {
            throw new IllegalArgumentException(
                    "A block of an exchange or a spill file is malformed: "
                            + problem.formatted(details)
                            + ". Check that every TaskManager has the same flink-gpu jar.");
        }
    }

    private static long padded(long bytes) {
        return (bytes + Long.BYTES - 1) & -Long.BYTES;
    }

    /** The bytes of each part of a column, without padding. */
    private record Layout(long validity, long offsets, long data) {
        static Layout of(HostColumn column) {
            boolean nullable = column.validity() != null;
            return of(column.physicalType(), column.rowCount(), nullable, column.dataLength());
        }

        static Layout of(PhysicalType type, int rows, boolean nullable, long data) {
            return new Layout(
                    nullable ? (rows + 7L) / 8 : 0,
                    type.hasOffsets() ? (rows + 1L) * Integer.BYTES : 0,
                    data);
        }

        boolean nullable() {
            return validity > 0;
        }

        long size() {
            return Long.BYTES + padded(validity) + padded(offsets) + padded(data);
        }
    }

    /** Goes through a block once, from its header to its last column. */
    private static final class Reader {
        private final Source source;
        private final long columns;
        private final int rows;
        private final long size;
        private long position;

        Reader(Source source) {
            this.source = source;
            long length = source.length();
            check(length >= HEADER_BYTES, "its %s bytes hold no header", length);
            long first = word();
            check((int) first == MAGIC, "it lacks the magic number");
            columns = first >>> Integer.SIZE;
            long count = word();
            check(count >= 0 && count <= Integer.MAX_VALUE, "it declares %s rows", count);
            rows = (int) count;
            size = word();
            check(size <= length, "it declares %s bytes but has %s", size, length);
        }

        HostColumn column(int index, LogicalType type, int rows, BufferAllocator allocator) {
            long start = position;
            check(start + Long.BYTES <= size, "it ends before column %s", index);
            Layout layout = readLayout(word(), index, type, rows);
            check(start + layout.size() <= size, "it ends within column %s", index);
            try (Scope buffers = new Scope()) {
                ArrowBuf validity =
                        layout.nullable() ? part(layout.validity(), allocator, buffers) : null;
                ArrowBuf offsets =
                        layout.offsets() > 0 ? part(layout.offsets(), allocator, buffers) : null;
                List<LogicalType> childTypes = PhysicalType.childTypes(type);
                HostColumn column;
                if (childTypes.isEmpty()) {
                    ArrowBuf data = part(layout.data(), allocator, buffers);
                    if (offsets != null) {
                        checkOffsets(RawBuffer.borrow(offsets), rows, layout.data());
                    }
                    column = new HostColumn(type, rows, validity, offsets, data);
                } else if (offsets != null) {
                    int count = offsets.getInt((long) rows * Integer.BYTES);
                    checkOffsets(RawBuffer.borrow(offsets), rows, count);
                    column =
                            HostColumn.list(
                                    type,
                                    rows,
                                    validity,
                                    offsets,
                                    buffers.own(
                                            column(index, childTypes.get(0), count, allocator)));
                } else {
                    column =
                            HostColumn.struct(
                                    type,
                                    rows,
                                    validity,
                                    childTypes.stream()
                                            .map(
                                                    field ->
                                                            buffers.own(
                                                                    column(
                                                                            index, field, rows,
                                                                            allocator)))
                                            .toList());
                }
                buffers.transfer();
                return column;
            }
        }

        private ArrowBuf part(long bytes, BufferAllocator allocator, Scope owner) {
            ArrowBuf part = owner.own(allocator.buffer(bytes));
            CompositeBytes.of(part, bytes).pieces().forEach(this::fill);
            fill(ByteBuffer.allocate((int) (padded(bytes) - bytes)));
            return part;
        }

        private long word() {
            ByteBuffer word = wordBuffer();
            fill(word);
            return word.getLong(0);
        }

        private void fill(ByteBuffer target) {
            int bytes = target.remaining();
            source.read(position, target);
            position += bytes;
        }
    }
}

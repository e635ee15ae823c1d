package io.flinkgpu.runtime.engine.host.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.HyperLogLog;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.engine.host.column.RangeCopies;
import io.flinkgpu.runtime.engine.host.column.SelectionVector;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Computes on the CPU the aggregates that give each group a list or a map, as for ARRAY_AGG,
 * COLLECT, PERCENTILE and APPROX_COUNT_DISTINCT. They work on batches of items, which are input
 * rows or the elements of partial results, and whose first column is the number of each item's
 * group.
 */
final class CollectingAggregates {
    private final BufferAllocator allocator;
    private final GroupIds groups;
    private final LogicalType resultType;
    private final Scope temporaries;

    private CollectingAggregates(
            BufferAllocator allocator, GroupIds groups, LogicalType resultType, Scope temporaries) {
        this.allocator = allocator;
        this.groups = groups;
        this.resultType = resultType;
        this.temporaries = temporaries;
    }

    static Column reduce(
            BufferAllocator allocator, GroupIds groups, Batch batch, Reduction reduction) {
        try (Scope temporaries = new Scope()) {
            return new CollectingAggregates(allocator, groups, reduction.resultType(), temporaries)
                    .reduce(batch, reduction.kind(), reduction.column());
        }
    }

    private Column reduce(Batch batch, Reduction.Kind kind, int column) {
        HostColumn values = (HostColumn) batch.column(column);
        ColumnReader reader = new ColumnReader(values);
        return switch (kind) {
            case LIST -> {
                ColumnReader mask = new ColumnReader(batch.column(column - 1));
                yield lists(rows(row -> !mask.isNull(row) && mask.low(row) != 0, values));
            }
            case HISTOGRAM ->
                    maps(
                            rows(
                                    row -> !reader.isNull(row),
                                    withOneNan(values),
                                    batch.column(column - 1)),
                            Reduction.Kind.SUM);
            case REGISTERS -> registers(reader);
            case MERGED_LISTS -> lists(elements(reader, values.children()));
            default ->
                    maps(
                            elements(reader, values.children().get(0).children()),
                            kind == Reduction.Kind.MERGED_HISTOGRAMS
                                    ? Reduction.Kind.SUM
                                    : Reduction.Kind.MAX);
        };
    }

    private Column registers(ColumnReader values) {
        try (ColumnBuilder indexes =
                        new ColumnBuilder(allocator, HyperLogLog.INDEX, groups.rowCount());
                ColumnBuilder ranks =
                        new ColumnBuilder(allocator, HyperLogLog.RANK, groups.rowCount())) {
            RawBuffer indexValues = indexes.allocateValues();
            RawBuffer rankValues = ranks.allocateValues();
            for (int row = 0; row < groups.rowCount(); row++) {
                long hash = values.isNull(row) ? 0 : HyperLogLog.hash(values, row);
                indexValues.putShort(row, (short) HyperLogLog.index(hash));
                rankValues.putInt(row, HyperLogLog.rank(hash));
            }
            return maps(
                    rows(
                            row -> !values.isNull(row),
                            temporaries.own(indexes.build()),
                            temporaries.own(ranks.build())),
                    Reduction.Kind.MAX);
        }
    }

    /** Gives every NaN the same bits. Other columns pass. */
    private Column withOneNan(Column column) {
        if (!column.type().is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
            return column;
        }
        Column copy = temporaries.own(RangeCopies.slice(allocator, column, 0, column.rowCount()));
        RawBuffer bits = new ColumnReader(copy).data();
        boolean wide = column.type().is(LogicalTypeRoot.DOUBLE);
        for (int row = 0; row < copy.rowCount(); row++) {
            if (wide) {
                bits.putLong(
                        row, Double.doubleToLongBits(Double.longBitsToDouble(bits.getLong(row))));
            } else {
                bits.putInt(row, Float.floatToIntBits(Float.intBitsToFloat(bits.getInt(row))));
            }
        }
        return copy;
    }

    /** The chosen rows of some columns, as items. */
    private Batch rows(IntPredicate chosen, Column... columns) {
        try (RawBuffer rows =
                        RawBuffer.allocate(allocator, (long) groups.rowCount() * Integer.BYTES);
                ColumnBuilder numbers =
                        new ColumnBuilder(allocator, ColumnBuilder.ROW_NUMBER, groups.rowCount())) {
            RawBuffer target = numbers.allocateValues();
            int count = 0;
            for (int row = 0; row < groups.rowCount(); row++) {
                target.putInt(row, groups.of(row));
                if (chosen.test(row)) {
                    rows.putInt(count++, row);
                }
            }
            Batch all = items(numbers, List.of(columns));
            return count == all.rowCount()
                    ? all
                    : temporaries.own(new SelectionVector(rows, 0, count).gather(allocator, all));
        }
    }

    /** The elements of all lists as items, given the columns that hold them. */
    private Batch elements(ColumnReader lists, List<HostColumn> columns) {
        try (ColumnBuilder numbers =
                new ColumnBuilder(allocator, ColumnBuilder.ROW_NUMBER, columns.get(0).rowCount())) {
            RawBuffer target = numbers.allocateValues();
            for (int row = 0; row < groups.rowCount(); row++) {
                for (int element = lists.start(row); element < lists.start(row + 1); element++) {
                    target.putInt(element, groups.of(row));
                }
            }
            return items(numbers, columns);
        }
    }

    private Batch items(ColumnBuilder groupNumbers, List<? extends Column> columns) {
        return temporaries.own(
                Batch.build(
                        columns.size() + 1,
                        columns.get(0).rowCount(),
                        i -> i == 0 ? groupNumbers.build() : columns.get(i - 1).retain()));
    }

    private Column lists(Batch items) {
        return byGroup(items.column(0), items.column(1));
    }

    /**
     * @param items each with a key and a number
     * @param kind reduces the numbers of a group's equal keys
     */
    private Column maps(Batch items, Reduction.Kind kind) {
        LogicalType entryType = PhysicalType.childTypes(resultType).get(0);
        Reduction reduction = new Reduction(kind, 2, entryType.getChildren().get(1));
        try (Batch entries =
                        GroupedReductions.groupAndReduce(
                                allocator, items, new int[] {0, 1}, List.of(reduction));
                ColumnBuilder pairs = new ColumnBuilder(allocator, entryType, entries.rowCount())) {
            pairs.addChild(entries.column(1).retain());
            pairs.addChild(entries.column(2).retain());
            return byGroup(entries.column(0), temporaries.own(pairs.build()));
        }
    }

    /** Deals the elements out by a counting sort, which keeps their order. */
    private Column byGroup(Column groupNumbers, Column elements) {
        RawBuffer owners = new ColumnReader(groupNumbers).data();
        int count = elements.rowCount();
        try (ColumnBuilder result = new ColumnBuilder(allocator, resultType, groups.count());
                RawBuffer order = RawBuffer.allocate(allocator, (long) count * Integer.BYTES)) {
            // A group's entry is its size at first, then its start, and in the end its end.
            RawBuffer offsets = result.allocateOffsets();
            offsets.fill(0, offsets.size(), 0);
            for (int item = 0; item < count; item++) {
                long entry = owners.getInt(item) + 1L;
                offsets.putInt(entry, offsets.getInt(entry) + 1);
            }
            int start = 0;
            for (int group = 0; group < groups.count(); group++) {
                int size = offsets.getInt(group + 1L);
                offsets.putInt(group + 1L, start);
                start += size;
                if (size == 0 && resultType.is(LogicalTypeRoot.ARRAY)) {
                    result.setNull(group);
                }
            }
            for (int item = 0; item < count; item++) {
                long entry = owners.getInt(item) + 1L;
                order.putInt(offsets.getInt(entry), item);
                offsets.putInt(entry, offsets.getInt(entry) + 1);
            }
            result.addChild(
                    new SelectionVector(order, 0, count)
                            .gather(
                                    allocator,
                                    elements,
                                    PhysicalType.childTypes(resultType).get(0)));
            return result.build();
        }
    }
}

package io.flinkgpu.runtime.engine.host.aggregate;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.engine.host.column.ConstantColumns;
import io.flinkgpu.runtime.engine.host.column.SelectionVector;
import io.flinkgpu.runtime.engine.host.key.KeyColumns;
import io.flinkgpu.runtime.engine.host.key.KeyHashTable;
import io.flinkgpu.runtime.engine.host.key.NormalizedKeys;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Implements GROUP BY on the CPU. It finds each row's group, and then reduces one column at a time.
 */
@Internal
public final class GroupedReductions {
    private static final int EXPECTED_GROUPS = 2048;

    private final BufferAllocator allocator;
    private final Batch batch;
    private final GroupIds groups;

    private GroupedReductions(BufferAllocator allocator, Batch batch, GroupIds groups) {
        this.allocator = allocator;
        this.batch = batch;
        this.groups = groups;
    }

    public static Batch groupAndReduce(
            BufferAllocator allocator, Batch batch, int[] keys, List<Reduction> reductions) {
        int rowCount = batch.rowCount();
        try (RawBuffer numbers = RawBuffer.allocate(allocator, (long) rowCount * Integer.BYTES);
                Batch allKeys = batch.select(keys);
                Batch distinctKeys = group(allocator, allKeys, numbers)) {
            int count = distinctKeys.rowCount();
            GroupedReductions reducer =
                    new GroupedReductions(allocator, batch, new GroupIds(numbers, rowCount, count));
            try (Batch results =
                    Batch.build(reductions.size(), count, i -> reducer.reduce(reductions.get(i)))) {
                return distinctKeys.withColumnsOf(results);
            }
        }
    }

    /** Writes the group of each row, and returns the key of each group. */
    private static Batch group(BufferAllocator allocator, Batch keys, RawBuffer numbers) {
        if (keys.columnCount() == 0) {
            numbers.fill(0, numbers.size(), 0);
            return new Batch(List.of(), 1);
        }
        try (RawBuffer firstRows = findFirstRows(allocator, keys, numbers)) {
            int count = (int) (firstRows.size() / Integer.BYTES);
            return new SelectionVector(firstRows, 0, count).gather(allocator, keys);
        }
    }

    private static RawBuffer findFirstRows(
            BufferAllocator allocator, Batch keys, RawBuffer numbers) {
        try (KeyHashTable table =
                new KeyHashTable(allocator, new KeyColumns(keys), EXPECTED_GROUPS)) {
            table.fill(numbers);
            return table.firstRows();
        }
    }

    private Column reduce(Reduction reduction) {
        LogicalType type = reduction.resultType();
        return switch (reduction.kind()) {
            case SUM, SUM_FROM_ZERO, SUM_STRICT ->
                    Sums.sum(allocator, groups, batch.column(reduction.column()), reduction);
            case COUNT -> count(type, new ColumnReader(batch.column(reduction.column())));
            case COUNT_ROWS -> count(type, null);
            case MIN, MAX, ANY, FIRST, LAST -> choose(reduction);
            case JOIN -> StringAggregates.reduce(allocator, groups, batch, reduction);
            case LIST, MERGED_LISTS, HISTOGRAM, MERGED_HISTOGRAMS, REGISTERS, MERGED_REGISTERS ->
                    CollectingAggregates.reduce(allocator, groups, batch, reduction);
            case POOLED_MEAN, POOLED_SQUARES ->
                    PooledVariance.reduce(allocator, groups, batch, reduction);
        };
    }

    private Column count(LogicalType type, @Nullable ColumnReader values) {
        try (ColumnBuilder result = new ColumnBuilder(allocator, type, groups.count())) {
            RawBuffer counts = result.allocateValues();
            counts.fill(0, counts.size(), 0);
            for (int row = 0; row < groups.rowCount(); row++) {
                if (values == null || !values.isNull(row)) {
                    int group = groups.of(row);
                    counts.putLong(group, counts.getLong(group) + 1);
                }
            }
            return result.build();
        }
    }

    /** Gathers one row of each group: the first with a value, unless a later one beats it. */
    private Column choose(Reduction reduction) {
        LogicalType type = reduction.resultType();
        if (groups.rowCount() == 0) {
            return ConstantColumns.repeat(
                    allocator, new Expression.Literal(null, type), groups.count());
        }
        Column column = batch.column(reduction.column());
        ColumnReader values = new ColumnReader(column);
        checkArgument(
                values.physicalType() == PhysicalType.of(type),
                "%s of %s cannot give %s",
                reduction.kind(),
                column.type(),
                type);
        try (RawBuffer chosen =
                RawBuffer.filled(allocator, (long) groups.count() * Integer.BYTES, -1)) {
            for (int row = 0; row < groups.rowCount(); row++) {
                int group = groups.of(row);
                int best = chosen.getInt(group);
                if (best < 0
                        || values.isNull(best)
                        || (!values.isNull(row) && beats(reduction.kind(), values, row, best))) {
                    chosen.putInt(group, row);
                }
            }
            return new SelectionVector(chosen, 0, groups.count()).gather(allocator, column, type);
        }
    }

    /** Whether a reduction that chooses a row prefers this one to an earlier one. */
    static boolean beats(Reduction.Kind kind, ColumnReader values, int row, int earlier) {
        return switch (kind) {
            case MIN, MAX ->
                    NormalizedKeys.isMoreExtreme(values, row, earlier, kind == Reduction.Kind.MAX);
            default -> kind == Reduction.Kind.LAST;
        };
    }
}

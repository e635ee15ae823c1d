package io.flinkgpu.runtime.engine.cudf.aggregate;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.cudf.aggregate.DecimalSums.Totals;
import io.flinkgpu.runtime.engine.cudf.column.ColumnCopies;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Implements GROUP BY on the GPU. It breaks each {@link Reduction} down into requests to one {@link
 * AggregationPass}.
 */
@Internal
public final class GroupedReductions {
    /** Sums of all kinds over one column share their work. */
    private record Summand(ColumnVector values, LogicalType resultType) {}

    private final Workspace work;
    private final Batch batch;
    private final AggregationPass aggregation;
    private final Map<Summand, Supplier<Totals>> sums = new HashMap<>();
    private @Nullable OrderedFloatSums orderedSums;

    private GroupedReductions(Workspace work, Batch batch, AggregationPass aggregation) {
        this.work = work;
        this.batch = batch;
        this.aggregation = aggregation;
    }

    public static Batch groupAndReduce(Batch batch, int[] keys, List<Reduction> reductions) {
        List<LogicalType> types =
                Stream.concat(
                                Arrays.stream(keys).mapToObj(key -> batch.column(key).type()),
                                reductions.stream().map(Reduction::resultType))
                        .toList();
        if (keys.length > 0 && batch.rowCount() == 0) {
            return ColumnCopies.empty(types);
        }
        try (Workspace work = new Workspace()) {
            List<GroupKey> groupKeys =
                    Arrays.stream(keys)
                            .mapToObj(
                                    key -> GroupKey.of(work, CudfColumn.vector(batch.column(key))))
                            .toList();
            AggregationPass aggregation =
                    new AggregationPass(
                            work,
                            groupKeys.stream().flatMap(key -> key.parts().stream()).toList(),
                            batch.rowCount());
            List<Supplier<ColumnView>> keyResults = new ArrayList<>();
            int position = 0;
            for (GroupKey key : groupKeys) {
                keyResults.add(key.request(work, aggregation, position));
                position += key.parts().size();
            }
            GroupedReductions grouping = new GroupedReductions(work, batch, aggregation);
            Map<Reduction, Supplier<ColumnView>> requested = new HashMap<>();
            reductions.forEach(
                    reduction -> requested.computeIfAbsent(reduction, grouping::request));

            aggregation.run();
            List<ColumnView> columns = new ArrayList<>();
            keyResults.forEach(key -> columns.add(key.get()));
            Map<Reduction, ColumnView> finished = new HashMap<>();
            requested.forEach(
                    (reduction, result) -> finished.put(reduction, work.vector(result.get())));
            reductions.forEach(reduction -> columns.add(requireNonNull(finished.get(reduction))));
            return Batch.build(
                    types.size(),
                    aggregation.groupCount(),
                    i -> work.export(types.get(i), columns.get(i)));
        }
    }

    private Supplier<ColumnView> request(Reduction reduction) {
        return switch (reduction.kind()) {
            case COUNT_ROWS -> asBigint(aggregation.countRows());
            case COUNT -> asBigint(aggregation.count(values(reduction)));
            case MIN -> extreme(values(reduction), true);
            case MAX -> extreme(values(reduction), false);
            case ANY, FIRST, LAST ->
                    batch.rowCount() == 0
                            ? () -> work.nulls(reduction.resultType(), 1)
                            : aggregation.firstOrLast(
                                    values(reduction), reduction.kind() == Reduction.Kind.LAST);
            case JOIN -> () -> StringAggregates.join(work, aggregation, batch, reduction.column());
            case LIST, MERGED_LISTS, HISTOGRAM, MERGED_HISTOGRAMS, REGISTERS, MERGED_REGISTERS ->
                    () -> CollectingAggregates.reduce(work, aggregation, batch, reduction);
            case POOLED_MEAN ->
                    new PooledVariance(work, batch, reduction.column()).mean(aggregation);
            case POOLED_SQUARES ->
                    new PooledVariance(work, batch, reduction.column() - 1).squares(aggregation);
            case SUM, SUM_FROM_ZERO, SUM_STRICT -> sum(reduction);
        };
    }

    private ColumnVector values(Reduction reduction) {
        return CudfColumn.vector(batch.column(reduction.column()));
    }

    private Supplier<ColumnView> asBigint(Supplier<ColumnView> counts) {
        return () -> work.cast(counts.get(), DType.INT64);
    }

    private Supplier<ColumnView> extreme(ColumnView values, boolean least) {
        Supplier<ColumnView> extreme =
                aggregation.minOrMax(FloatKeys.forExtreme(work, values, least), least);
        return () -> FloatKeys.fromOrdered(work, extreme.get(), values.getType());
    }

    private Supplier<ColumnView> sum(Reduction reduction) {
        ColumnVector values = values(reduction);
        DType type = CudfTypes.of(reduction.resultType());
        Supplier<Totals> totals =
                sums.computeIfAbsent(
                        new Summand(values, reduction.resultType().copy(true)),
                        summand -> totals(reduction));
        boolean fromZero = reduction.kind() != Reduction.Kind.SUM;
        Supplier<ColumnView> sum =
                () -> {
                    Totals total = totals.get();
                    ColumnView result =
                            fromZero ? work.replaceNulls(total.unscaled(), 0) : total.unscaled();
                    ColumnView overflowed = total.overflowed();
                    return work.scaled(
                            overflowed == null ? result : work.replace(result, overflowed, null),
                            type);
                };
        if (reduction.kind() == Reduction.Kind.SUM_STRICT && values.hasNulls()) {
            return nullIfAnyIs(values, sum);
        }
        return !fromZero && FloatKeys.isFloat(type) ? keepNegativeZero(values, sum) : sum;
    }

    private Supplier<Totals> totals(Reduction reduction) {
        if (reduction.resultType() instanceof DecimalType decimal) {
            return new DecimalSums(work, aggregation::sum)
                    .request((CudfColumn) batch.column(reduction.column()), decimal.getPrecision());
        }
        DType type = CudfTypes.of(reduction.resultType());
        ColumnView values = values(reduction);
        Supplier<ColumnView> sum =
                FloatKeys.isFloat(type)
                        ? sumFloats(work.cast(values, type))
                        : aggregation.sum(values);
        return () -> new Totals(sum.get(), null);
    }

    private Supplier<ColumnView> sumFloats(ColumnView values) {
        if (batch.rowCount() == 0 || batch.rowCount() > Engine.MOST_ROWS_SUMMED_IN_ORDER) {
            return aggregation.sum(values);
        }
        return () -> {
            if (orderedSums == null) {
                orderedSums = new OrderedFloatSums(work, aggregation);
            }
            return orderedSums.of(values);
        };
    }

    private Supplier<ColumnView> nullIfAnyIs(ColumnView values, Supplier<ColumnView> sum) {
        Supplier<ColumnView> valueCounts = aggregation.count(values);
        Supplier<ColumnView> rowCounts = aggregation.countRows();
        return () ->
                work.replace(
                        sum.get(),
                        work.binary(BinaryOp.LESS, valueCounts.get(), rowCounts.get(), DType.BOOL8),
                        null);
    }

    /**
     * cuDF starts from 0.0. The bits of -0.0 are the least integer, so a group's greatest shows if
     * it has no other value.
     */
    private Supplier<ColumnView> keepNegativeZero(ColumnView values, Supplier<ColumnView> sum) {
        ColumnView bits = FloatKeys.bits(work, values);
        long negativeZero = bits.getType().equals(DType.INT32) ? Integer.MIN_VALUE : Long.MIN_VALUE;
        if (!work.any(work.compare(BinaryOp.EQUAL, bits, negativeZero))) {
            return sum;
        }
        Supplier<ColumnView> greatest = aggregation.minOrMax(bits, false);
        return () ->
                work.replace(
                        sum.get(),
                        work.compare(BinaryOp.EQUAL, greatest.get(), negativeZero),
                        -0.0);
    }
}

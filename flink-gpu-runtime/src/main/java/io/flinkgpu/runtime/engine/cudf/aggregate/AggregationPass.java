package io.flinkgpu.runtime.engine.cudf.aggregate;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.GroupByAggregation;
import ai.rapids.cudf.GroupByAggregationOnColumn;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Computes several simple aggregates over a batch in one call of cuDF, with or without keys.
 * Callers first make their requests, of which equal ones are computed once, and then call {@link
 * #run}. Each request's supplier then gives a value for each group.
 *
 * <p>One request that cuDF's hash aggregation lacks makes it sort for all of them, so only those it
 * has are offered. It has no "any value", and no least or greatest of 128-bit values: both go
 * through row numbers.
 */
final class AggregationPass {
    private enum Function {
        SUM,
        MIN,
        MAX,
        ROW_OF_MIN,
        ROW_OF_MAX,
        COUNT,
        COUNT_ROWS
    }

    private record Request(Function function, ColumnVector values) {}

    private final Workspace work;
    private final List<ColumnVector> keys;
    private final int rowCount;
    private final Set<Request> requests = new LinkedHashSet<>();
    private final Map<Request, ColumnVector> results = new HashMap<>();
    private @Nullable ColumnVector rowNumbers;
    private @Nullable ColumnView groupNumbers;
    private List<ColumnVector> groupKeys = List.of();

    /** With keys there must be a row. */
    AggregationPass(Workspace work, List<ColumnView> keys, int rowCount) {
        this.work = work;
        this.keys = keys.stream().map(work::vector).toList();
        this.rowCount = rowCount;
    }

    /** Integers give a wrapping INT64; floats and 64-bit decimals keep their type. */
    Supplier<ColumnView> sum(ColumnView values) {
        return request(Function.SUM, values);
    }

    /** Not for floats, where cuDF's answer depends on the place of a NaN. */
    Supplier<ColumnView> minOrMax(ColumnView values, boolean least) {
        if (!keys.isEmpty() && values.getType().getTypeId() == DType.DTypeEnum.DECIMAL128) {
            return pick(values, request(least ? Function.ROW_OF_MIN : Function.ROW_OF_MAX, values));
        }
        return request(least ? Function.MIN : Function.MAX, values);
    }

    /** Another pass over the same groups, which may give them in another order. */
    AggregationPass newPassOverSameKeys() {
        return new AggregationPass(work, List.copyOf(keys), rowCount);
    }

    /** After {@link #run}. */
    int groupCount() {
        return keys.isEmpty() ? 1 : (int) groupKeys.get(0).getRowCount();
    }

    /** After {@link #run}: one of the key columns, with a row for each group. */
    ColumnView groupKey(int position) {
        return groupKeys.get(position);
    }

    /** After {@link #run}: for each row, the number of its group. */
    ColumnView groupOfEachRow() {
        if (groupNumbers == null) {
            groupNumbers = findGroups();
        }
        return groupNumbers;
    }

    private ColumnView findGroups() {
        return keys.isEmpty()
                ? work.repeat(DType.INT32, 0, rowCount)
                : work.own(
                        work.own(
                                        work.table(keys)
                                                .leftDistinctJoinGatherMap(
                                                        work.table(groupKeys), true))
                                .toColumnView(0, rowCount));
    }

    /** The first or the last value. */
    Supplier<ColumnView> firstOrLast(ColumnView values, boolean last) {
        return pick(values, request(last ? Function.MAX : Function.MIN, rowsOf(values)));
    }

    /** The numbers of the rows, or NULL where there is no value. */
    private ColumnView rowsOf(ColumnView values) {
        if (rowNumbers == null) {
            rowNumbers = work.rowNumbers(rowCount);
        }
        return values.getNullCount() == 0
                ? rowNumbers
                : work.replace(rowNumbers, work.own(values.isNull()), null);
    }

    /** Gives INT32. */
    Supplier<ColumnView> count(ColumnView values) {
        return values.getNullCount() == 0
                ? countRows()
                : request(
                        Function.COUNT, values.getType().isNestedType() ? rowsOf(values) : values);
    }

    /** Gives INT32. */
    Supplier<ColumnView> countRows() {
        return keys.isEmpty()
                ? () -> work.repeat(DType.INT32, rowCount, 1)
                : request(Function.COUNT_ROWS, keys.get(0));
    }

    private Supplier<ColumnView> request(Function function, ColumnView values) {
        Request request = new Request(function, work.vector(values));
        requests.add(request);
        return () -> requireNonNull(results.get(request), "The aggregation has not run");
    }

    private Supplier<ColumnView> pick(ColumnView values, Supplier<ColumnView> rows) {
        return () -> {
            ColumnView picked = rows.get();
            if (picked.getNullCount() == picked.getRowCount() && !values.getType().isNestedType()) {
                return work.repeat(values.getType(), null, (int) picked.getRowCount());
            }
            OutOfBoundsPolicy policy =
                    picked.getNullCount() == 0
                            ? OutOfBoundsPolicy.DONT_CHECK
                            : OutOfBoundsPolicy.NULLIFY;
            return work.own(
                            work.table(List.of(values))
                                    .gather(work.replaceNulls(picked, rowCount), policy))
                    .getColumn(0);
        };
    }

    void run() {
        if (keys.isEmpty()) {
            requests.forEach(request -> results.put(request, reduce(request)));
            return;
        }
        Table groups = group(keys, requests);
        int column = keys.size();
        for (Request request : requests) {
            results.put(request, groups.getColumn(column++));
        }
        groupKeys = IntStream.range(0, keys.size()).mapToObj(groups::getColumn).toList();
    }

    private Table group(List<ColumnVector> by, Collection<Request> wanted) {
        List<ColumnVector> columns = new ArrayList<>(by);
        List<GroupByAggregationOnColumn> aggregations = new ArrayList<>();
        for (Request request : wanted) {
            if (!columns.contains(request.values())) {
                columns.add(request.values());
            }
            aggregations.add(
                    grouped(request.function()).onColumn(columns.indexOf(request.values())));
        }
        return work.own(
                work.table(columns)
                        .groupBy(IntStream.range(0, by.size()).toArray())
                        .aggregate(aggregations.toArray(GroupByAggregationOnColumn[]::new)));
    }

    private static GroupByAggregation grouped(Function function) {
        return switch (function) {
            case SUM -> GroupByAggregation.sum();
            case MIN -> GroupByAggregation.min();
            case MAX -> GroupByAggregation.max();
            case ROW_OF_MIN -> GroupByAggregation.argMin();
            case ROW_OF_MAX -> GroupByAggregation.argMax();
            case COUNT -> GroupByAggregation.count(NullPolicy.EXCLUDE);
            case COUNT_ROWS -> GroupByAggregation.count(NullPolicy.INCLUDE);
        };
    }

    private ColumnVector reduce(Request request) {
        Function function = request.function();
        ColumnVector values = request.values();
        long valueCount = rowCount - values.getNullCount();
        if (function == Function.COUNT) {
            return work.repeat(DType.INT32, valueCount, 1);
        }
        DType type = values.getType();
        if (function == Function.SUM && !type.isDecimalType() && !FloatKeys.isFloat(type)) {
            type = DType.INT64;
        }
        if (valueCount == 0) {
            return work.repeat(type, null, 1);
        }
        if (type.equals(DType.STRING)) {
            // cuDF's reduction starts from the greatest text, which a binary string can exceed.
            return group(List.of(work.repeat(DType.INT32, 0, rowCount)), List.of(request))
                    .getColumn(1);
        }
        Scalar result =
                work.own(
                        switch (function) {
                            case SUM -> values.sum(type);
                            case MIN -> values.min();
                            case MAX -> values.max();
                            default ->
                                    throw new IllegalStateException(
                                            function + " is requested only with keys");
                        });
        return work.own(ColumnVector.fromScalar(result, 1));
    }
}

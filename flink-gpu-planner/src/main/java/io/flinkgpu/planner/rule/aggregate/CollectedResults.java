package io.flinkgpu.planner.rule.aggregate;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.runtime.aggregate.AggregateFinisher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Makes the results of an aggregate's {@link CollectingFunction}s from their buffers. All the
 * percentiles of one histogram are computed together, so that it is sorted once.
 */
final class CollectedResults {
    private final RexFactory factory;
    private final List<AggregateFinisher> summaries = new ArrayList<>();

    /** By the column of each tally, the fractions that are wanted of it. */
    private final Map<Integer, Set<Double>> fractions = new TreeMap<>();

    private final Set<Integer> registers = new TreeSet<>();
    private final Map<Output, RexNode> columns = new HashMap<>();

    /** A column of a summary. An estimate has the fraction 0. */
    private record Output(int buffer, double fraction) {}

    CollectedResults(RexFactory factory) {
        this.factory = factory;
    }

    /**
     * A call's result, which can be taken after {@link #placeColumns}.
     *
     * @param rows the input that the call refers to
     */
    Supplier<RexNode> result(
            CollectingFunction function, AggregateCall call, RexInputRef buffer, RelNode rows) {
        int index = buffer.getIndex();
        if (function == CollectingFunction.DISTINCT_COUNT) {
            registers.add(index);
            return () -> column(index, 0);
        }
        if (function != CollectingFunction.PERCENTILE) {
            return () -> buffer;
        }
        List<Double> wanted = PercentileArguments.of(call, rows).orElseThrow();
        fractions.computeIfAbsent(index, key -> new LinkedHashSet<>()).addAll(wanted);
        LogicalType type = FlinkTypeFactory.toLogicalType(call.getType());
        return () -> {
            RexNode[] values =
                    wanted.stream().map(one -> column(index, one)).toArray(RexNode[]::new);
            return type.is(LogicalTypeRoot.ARRAY)
                    ? factory.onlyIf(
                            factory.call(FlinkSqlOperatorTable.IS_NOT_NULL, values[0]),
                            factory.call(
                                    type, FlinkSqlOperatorTable.ARRAY_VALUE_CONSTRUCTOR, values))
                    : values[0];
        };
    }

    /**
     * @param nextColumn appends a column of the given type to the aggregate's
     */
    void placeColumns(Function<LogicalType, RexNode> nextColumn) {
        for (int buffer : registers) {
            summaries.add(new AggregateFinisher.DistinctCount(buffer));
            columns.put(new Output(buffer, 0), nextColumn.apply(new BigIntType()));
        }
        fractions.forEach(
                (buffer, wanted) -> {
                    summaries.add(new AggregateFinisher.Percentiles(buffer, List.copyOf(wanted)));
                    wanted.forEach(
                            one ->
                                    columns.put(
                                            new Output(buffer, one),
                                            nextColumn.apply(new DoubleType())));
                });
    }

    List<AggregateFinisher> list() {
        return List.copyOf(summaries);
    }

    private RexNode column(int buffer, double fraction) {
        return requireNonNull(columns.get(new Output(buffer, fraction)));
    }
}

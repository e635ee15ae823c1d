package io.flinkgpu.planner.rule.aggregate;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.KeyTypes;
import io.flinkgpu.runtime.aggregate.AggregateFinisher;
import io.flinkgpu.runtime.engine.HyperLogLog;
import io.flinkgpu.runtime.engine.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.runtime.functions.aggregate.ArrayAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.BatchApproxCountDistinctAggFunctions.ApproxCountDistinctAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.CollectAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.PercentileAggFunction;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** The aggregate functions whose partial result is one list or map for each group. */
enum CollectingFunction {
    ARRAY(ArrayAggFunction.class, Reduction.Kind.LIST),
    MULTISET(CollectAggFunction.class, Reduction.Kind.HISTOGRAM),
    PERCENTILE(PercentileAggFunction.class, Reduction.Kind.HISTOGRAM),
    DISTINCT_COUNT(ApproxCountDistinctAggFunction.class, Reduction.Kind.REGISTERS);

    private final Class<?> function;
    private final Reduction.Kind kind;

    CollectingFunction(Class<?> function, Reduction.Kind kind) {
        this.function = function;
        this.kind = kind;
    }

    static Optional<CollectingFunction> of(UserDefinedFunction function) {
        return Arrays.stream(values()).filter(one -> one.function.isInstance(function)).findFirst();
    }

    Reduction.Kind kind() {
        return kind;
    }

    LogicalType bufferType(AggregateCall call) {
        return switch (this) {
            case ARRAY, MULTISET -> FlinkTypeFactory.toLogicalType(call.getType()).copy(true);
            case PERCENTILE -> AggregateFinisher.Percentiles.HISTOGRAM;
            case DISTINCT_COUNT -> HyperLogLog.TYPE;
        };
    }

    /**
     * @param rows the input of the aggregate's first phase
     */
    Optional<Reason> fallbackReason(AggregateCall call, RelNode rows) {
        int value = call.getArgList().get(0);
        if (this == MULTISET) {
            return ColumnTypes.of(rows).get(value).is(LogicalTypeFamily.BINARY_STRING)
                    ? Optional.of(
                            Reason.of(
                                    "Flink's COLLECT never treats two binary strings as equal",
                                    "collect their TO_BASE64 instead"))
                    : KeyTypes.fallbackReason(rows, new int[] {value});
        }
        return this == PERCENTILE && PercentileArguments.of(call, rows).isEmpty()
                ? Optional.of(
                        Reason.of(
                                "the percentage of PERCENTILE is not a constant from 0 to 1",
                                "write it as a literal"))
                : Optional.empty();
    }

    /**
     * The columns that the reduction reads. It names the last of them.
     *
     * @param columns those of the input
     */
    List<RexNode> arguments(AggregateCall call, List<RexNode> columns, RexFactory factory) {
        RexNode value = columns.get(call.getArgList().get(0));
        List<RexNode> conditions = new ArrayList<>();
        if (call.hasFilter()) {
            conditions.add(columns.get(call.filterArg));
        }
        if (this == ARRAY) {
            if (call.ignoreNulls()) {
                conditions.add(factory.call(FlinkSqlOperatorTable.IS_NOT_NULL, value));
            }
            return List.of(factory.all(conditions), value);
        }
        RexNode frequency = factory.bigint(1);
        if (this == PERCENTILE) {
            value = factory.cast(value, new DoubleType());
            if (call.getArgList().size() > 2) {
                frequency = factory.cast(columns.get(call.getArgList().get(2)), new BigIntType());
                conditions.add(factory.greater(frequency, factory.bigint(0)));
            }
        }
        if (!conditions.isEmpty()) {
            value = factory.onlyIf(factory.all(conditions), value);
        }
        return this == DISTINCT_COUNT ? List.of(value) : List.of(frequency, value);
    }

    /** Is equal for calls that can share a buffer, as the percentiles of one column do. */
    Object bufferKey(AggregateCall call) {
        List<Integer> arguments = new ArrayList<>(call.getArgList());
        if (this == PERCENTILE) {
            arguments.remove(1);
        }
        return List.of(this, arguments, call.filterArg, call.ignoreNulls());
    }
}

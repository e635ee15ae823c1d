package io.flinkgpu.planner.rule.aggregate;

import io.flinkgpu.compat.NewerFlinkFeatures;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.runtime.engine.Reduction;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.DeclarativeAggregateFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.functions.aggfunctions.AvgAggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.Count1AggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.CountAggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.ListAggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.MaxAggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.MinAggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.SingleValueAggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.Sum0AggFunction;
import org.apache.flink.table.planner.functions.aggfunctions.SumAggFunction;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.functions.sql.SqlThrowExceptionFunction;
import org.apache.flink.table.planner.functions.utils.AggSqlFunction;
import org.apache.flink.table.planner.plan.utils.AggFunctionFactory;
import org.apache.flink.table.runtime.functions.aggregate.ArrayAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.BuiltInAggregateFunction;
import org.apache.flink.table.runtime.functions.aggregate.FirstValueAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.LastValueAggFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import scala.Tuple2;

/**
 * Maps Flink's aggregate functions to the engines' reductions. Most have one reduction for each
 * column of Flink's buffer, so one phase can run on Flink and the other on the GPU. A variance and
 * a {@link CollectingFunction} have buffers of their own, so their phases run on the same side.
 */
@Internal
public final class AggregateFunctions {
    private static final Map<Class<?>, List<Reduction.Kind>> BUFFERS =
            Map.of(
                    SumAggFunction.class,
                    List.of(Reduction.Kind.SUM),
                    Sum0AggFunction.class,
                    List.of(Reduction.Kind.SUM_FROM_ZERO),
                    AvgAggFunction.class,
                    List.of(Reduction.Kind.SUM_FROM_ZERO, Reduction.Kind.COUNT),
                    CountAggFunction.class,
                    List.of(Reduction.Kind.COUNT),
                    Count1AggFunction.class,
                    List.of(Reduction.Kind.COUNT_ROWS),
                    MinAggFunction.class,
                    List.of(Reduction.Kind.MIN),
                    MaxAggFunction.class,
                    List.of(Reduction.Kind.MAX),
                    SingleValueAggFunction.class,
                    List.of(Reduction.Kind.ANY, Reduction.Kind.COUNT_ROWS),
                    FirstValueAggFunction.class,
                    List.of(Reduction.Kind.FIRST),
                    LastValueAggFunction.class,
                    List.of(Reduction.Kind.LAST));

    /**
     * A sample's size, mean and sum of squared deviations, from which Flink makes variance and
     * deviation.
     */
    private static final List<Reduction.Kind> POOLED =
            List.of(
                    Reduction.Kind.SUM_FROM_ZERO,
                    Reduction.Kind.POOLED_MEAN,
                    Reduction.Kind.POOLED_SQUARES);

    /** Flink's own words, which a user's error handling may match. */
    private static final String MANY_VALUES =
            "SingleValueAggFunction received more than one element.";

    private AggregateFunctions() {}

    /** The function that Flink runs for a call over columns of these types. */
    public static UserDefinedFunction function(AggregateCall call, List<LogicalType> inputTypes) {
        return new AggFunctionFactory(
                        RowType.of(inputTypes.toArray(LogicalType[]::new)),
                        new int[0],
                        new boolean[1],
                        true)
                .createAggFunction(call, 0);
    }

    /**
     * Why one of the calls has to stay on Flink.
     *
     * @param rows the input of the first phase, whose calls these are
     */
    public static Optional<Reason> fallbackReason(
            List<Tuple2<AggregateCall, UserDefinedFunction>> calls,
            RelNode rows,
            PlanSettings settings) {
        for (Tuple2<AggregateCall, UserDefinedFunction> call : calls) {
            String name = name(call._1());
            // Where a FILTER passes no row, Flink's partial result has a comma for its separator.
            int mostArguments = joins(call._2()) && !call._1().hasFilter() ? 2 : 1;
            Optional<CollectingFunction> collected = CollectingFunction.of(call._2());
            if (!isReduced(call._2())) {
                return Optional.of(
                        isUserCode(call._1())
                                ? Reason.of(
                                        name + " is a user-defined aggregate function",
                                        "use built-in ones")
                                : Reason.of(
                                        "the GPU does not compute the aggregate function "
                                                + describe(call._1())));
            }
            if (call._1().isDistinct() && !call._1().isApproximate()) {
                return Optional.of(
                        Reason.of(
                                "the GPU does not compute " + name + " with DISTINCT here",
                                "remove the duplicates in a subquery"));
            }
            if (collected.isEmpty() && call._1().getArgList().size() > mostArguments) {
                return Optional.of(
                        joins(call._2())
                                ? Reason.of(
                                        name + " has both a separator and a FILTER",
                                        "move the condition into a CASE around the value")
                                : Reason.of(
                                        "the GPU does not compute "
                                                + name
                                                + " of several arguments"));
            }
            Optional<Reason> reason = collected.flatMap(one -> one.fallbackReason(call._1(), rows));
            if (reason.isPresent()) {
                return reason;
            }
            if (settings.isDisabled(name)) {
                return Optional.of(Reason.disabled(name));
            }
        }
        return Optional.empty();
    }

    /** Calcite plans APPROX_COUNT_DISTINCT as a COUNT with two flags. */
    public static String name(AggregateCall call) {
        return call.isApproximate() && call.isDistinct()
                ? "APPROX_COUNT_DISTINCT"
                : call.getAggregation().getName();
    }

    /** As {@link #name}, but with what the user wrote where Flink has put in an inner function. */
    public static String describe(AggregateCall call) {
        String name = name(call);

        if (name.startsWith("JSON_OBJECTAGG") || name.startsWith("JSON_ARRAYAGG")) {
            return name.replaceFirst("AGG_.*", "AGG");
        }
        return name.equals("$SUM0") ? "SUM" : name;
    }

    public static boolean isUserCode(AggregateCall call) {
        return call.getAggregation() instanceof AggSqlFunction
                || call.getAggregation() instanceof BridgingSqlAggFunction function
                        && !(function.getDefinition() instanceof BuiltInFunctionDefinition);
    }

    public static boolean isReduced(UserDefinedFunction function) {
        return CollectingFunction.of(function).isPresent() || reductions(function).isPresent();
    }

    /** Whether an engine's partial results are not laid out as Flink's are. */
    static boolean hasOwnBuffer(UserDefinedFunction function) {
        return pools(function) || CollectingFunction.of(function).isPresent();
    }

    /** Empty also for a {@link CollectingFunction}. */
    public static Optional<List<Reduction.Kind>> reductions(UserDefinedFunction function) {
        if (pools(function)) {
            return Optional.of(POOLED);
        }
        if (joins(function)) {
            return Optional.of(List.of(Reduction.Kind.ANY, Reduction.Kind.JOIN));
        }
        return BUFFERS.entrySet().stream()
                .filter(entry -> entry.getKey().isInstance(function))
                .findFirst()
                .map(Map.Entry::getValue);
    }

    /** Whether each value enters the buffer as a sample of its own. */
    public static boolean pools(UserDefinedFunction function) {
        return NewerFlinkFeatures.isWelfordAggregate(function);
    }

    public static boolean joins(UserDefinedFunction function) {
        return function instanceof ListAggFunction;
    }

    public static boolean heedsOrder(UserDefinedFunction function) {
        return joins(function)
                || function instanceof ArrayAggFunction
                || function instanceof FirstValueAggFunction
                || function instanceof LastValueAggFunction;
    }

    public static List<LogicalType> bufferTypes(UserDefinedFunction function) {
        if (pools(function)) {
            return List.of(new BigIntType(), new DoubleType(), new DoubleType());
        }
        if (function instanceof BuiltInAggregateFunction<?, ?> builtIn) {
            return List.of(builtIn.getOutputDataType().getLogicalType());
        }
        return Arrays.stream(((DeclarativeAggregateFunction) function).getAggBufferTypes())
                .map(DataType::getLogicalType)
                .toList();
    }

    /** The function's value, from the columns of its buffer. */
    public static RexNode result(
            UserDefinedFunction function, List<RexNode> buffer, RelDataType type, RexBuilder rex) {
        if (buffer.size() == 1 || pools(function) || joins(function)) {
            return buffer.get(buffer.size() - 1);
        }
        RexNode count = buffer.get(1);
        RelDataType nullable = rex.getTypeFactory().createTypeWithNullability(type, true);
        if (function instanceof SingleValueAggFunction) {
            return rex.makeCall(
                    nullable,
                    FlinkSqlOperatorTable.CASE,
                    List.of(
                            rex.makeCall(
                                    FlinkSqlOperatorTable.GREATER_THAN,
                                    count,
                                    rex.makeExactLiteral(BigDecimal.ONE)),
                            rex.makeCall(
                                    new SqlThrowExceptionFunction(nullable),
                                    rex.makeLiteral(MANY_VALUES)),
                            buffer.get(0)));
        }
        return rex.makeCall(
                nullable,
                FlinkSqlOperatorTable.CASE,
                List.of(
                        rex.makeCall(
                                FlinkSqlOperatorTable.EQUALS,
                                count,
                                rex.makeZeroLiteral(count.getType())),
                        rex.makeNullLiteral(nullable),
                        rex.makeCall(
                                nullable,
                                FlinkSqlOperatorTable.CAST,
                                List.of(
                                        rex.makeCall(
                                                FlinkSqlOperatorTable.DIVIDE,
                                                buffer.get(0),
                                                count)))));
    }
}

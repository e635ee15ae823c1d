package io.flinkgpu.planner.expression;

import io.flinkgpu.compat.FunctionState;
import io.flinkgpu.hook.Reason;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.functions.utils.ScalarSqlFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the calls that have to be made once for each row and in order, such as those of a user's
 * function with state. All other calls are evaluated column by column, may be repeated, and are
 * opened only when needed, which such a function would notice.
 */
@Internal
public final class RowWiseCalls {
    /** Flink generates code for these that only its own operators can hold. */
    private static final Set<String> NEED_OPERATOR =
            Set.of("PROCTIME", "MATCH_PROCTIME", "CURRENT_WATERMARK");

    private static final String OUTSIDE_JOIN =
            "call it in a subquery before the join, if one value for each row will do";

    private RowWiseCalls() {}

    /** Why the expressions cannot be evaluated in the middle of another step's work. */
    public static Optional<Reason> fallbackReason(List<RexNode> expressions) {
        return first(expressions, call -> needsOperator(call).or(() -> reason(call)));
    }

    /** Why not even a calc can evaluate them, which makes such calls in a step of their own. */
    public static Optional<Reason> operatorReason(List<RexNode> expressions) {
        return first(expressions, RowWiseCalls::needsOperator);
    }

    /** Whether their results may depend on the order of the rows. Random values do not. */
    public static boolean heedOrder(List<RexNode> expressions) {
        return calls(expressions)
                .anyMatch(call -> reason(call).isPresent() && !isUnseededRandom(call));
    }

    static boolean callUserCode(List<RexNode> expressions) {
        return calls(expressions).anyMatch(RowWiseCalls::isUserCode);
    }

    /** A user's function may have the name of a built-in one. */
    public static boolean isUserCode(RexCall call) {
        return definition(call) instanceof UserDefinedFunction;
    }

    static boolean isUnseededRandom(RexCall call) {
        SqlOperator operator = call.getOperator();
        int seeds =
                call.getOperands().size()
                        - (operator == FlinkSqlOperatorTable.RAND_INTEGER ? 1 : 0);
        return seeds == 0
                && (operator == FlinkSqlOperatorTable.RAND
                        || operator == FlinkSqlOperatorTable.RAND_INTEGER
                        || operator == FlinkSqlOperatorTable.UUID);
    }

    /** All calls in the expressions, each before those in its operands. */
    public static Stream<RexCall> calls(List<RexNode> expressions) {
        return expressions.stream()
                .flatMap(
                        expression ->
                                Stream.concat(
                                        expression instanceof RexCall call
                                                ? Stream.of(call)
                                                : Stream.empty(),
                                        calls(Operands.of(expression))));
    }

    private static Optional<Reason> first(
            List<RexNode> expressions, Function<RexCall, Optional<Reason>> reason) {
        return calls(expressions).map(reason).flatMap(Optional::stream).findFirst();
    }

    private static Optional<Reason> needsOperator(RexCall call) {
        String name = call.getOperator().getName();
        FunctionDefinition definition = definition(call);
        if (definition != null && definition.getKind() != FunctionKind.SCALAR) {
            return Optional.of(
                    Reason.of(
                            name + " is not a plain scalar function",
                            "make it a synchronous ScalarFunction"));
        }
        return NEED_OPERATOR.contains(name) && !(definition instanceof UserDefinedFunction)
                ? Optional.of(
                        Reason.of(
                                name + " reads the time of Flink's operator",
                                name.equals("PROCTIME")
                                        ? "use CURRENT_TIMESTAMP, if the statement's start will do"
                                        : ""))
                : Optional.empty();
    }

    /** Whether the call's own function gives the same result for the same arguments. */
    public static boolean isDeterministic(RexCall call) {
        SqlOperator operator = call.getOperator();
        // Only without arguments does this one read the clock.
        boolean parsesText =
                operator == FlinkSqlOperatorTable.UNIX_TIMESTAMP && !call.getOperands().isEmpty();
        return operator.isDeterministic() || parsesText;
    }

    private static Optional<Reason> reason(RexCall call) {
        SqlOperator operator = call.getOperator();
        if (!isDeterministic(call)) {
            return Optional.of(
                    Reason.of(operator.getName() + " is not deterministic", OUTSIDE_JOIN));
        }
        return definition(call) instanceof UserDefinedFunction function
                ? FunctionState.evidence(function.getClass())
                        .map(
                                state ->
                                        Reason.of(
                                                operator.getName() + " may keep state: " + state,
                                                OUTSIDE_JOIN))
                : Optional.empty();
    }

    private static @Nullable FunctionDefinition definition(RexCall call) {
        if (call.getOperator() instanceof BridgingSqlFunction function) {
            return function.getDefinition();
        }
        return call.getOperator() instanceof ScalarSqlFunction legacy
                ? legacy.scalarFunction()
                : null;
    }
}

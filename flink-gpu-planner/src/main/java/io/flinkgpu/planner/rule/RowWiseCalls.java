package io.flinkgpu.planner.rule;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.functions.utils.ScalarSqlFunction;
import org.slf4j.Logger;

/**
 * Finds the calls that have to be made row by row, by Flink's own operator. A step evaluates column
 * by column, may retry, and opens a function once for each expression and only when it needs it. A
 * function must not be able to tell.
 */
final class RowWiseCalls {
    /** Types whose instances remember nothing of a call. */
    private static final Set<Class<?>> STATELESS =
            Set.of(
                    String.class,
                    Boolean.class,
                    Integer.class,
                    Long.class,
                    Double.class,
                    BigDecimal.class,
                    Pattern.class,
                    DateTimeFormatter.class,
                    Logger.class);

    private RowWiseCalls() {}

    static Optional<String> fallbackReason(List<RexNode> expressions) {
        return expressions.stream()
                .flatMap(expression -> fallbackReason(expression).stream())
                .findFirst();
    }

    private static Optional<String> fallbackReason(RexNode expression) {
        if (expression instanceof RexFieldAccess access) {
            return fallbackReason(access.getReferenceExpr());
        }
        if (!(expression instanceof RexCall call)) {
            return Optional.empty();
        }
        SqlOperator operator = call.getOperator();
        // Only without arguments does this one read the clock.
        boolean parsesText =
                operator == FlinkSqlOperatorTable.UNIX_TIMESTAMP && !call.getOperands().isEmpty();
        if (!operator.isDeterministic() && !parsesText) {
            return Optional.of(operator.getName() + " is not deterministic");
        }
        FunctionDefinition definition =
                operator instanceof BridgingSqlFunction function
                        ? function.getDefinition()
                        : operator instanceof ScalarSqlFunction legacy
                                ? legacy.scalarFunction()
                                : null;
        if (definition != null && definition.getKind() != FunctionKind.SCALAR) {
            return Optional.of(operator.getName() + " is not a plain scalar function");
        }
        if (definition instanceof UserDefinedFunction function) {
            Optional<String> state = state(function.getClass());
            if (state.isPresent()) {
                return Optional.of(operator.getName() + " may keep state: " + state.get());
            }
        }
        return fallbackReason(call.getOperands());
    }

    private static Optional<String> state(Class<?> function) {
        if (function == ScalarFunction.class || function == UserDefinedFunction.class) {
            return Optional.empty();
        }
        try {
            return Stream.concat(
                            Arrays.stream(function.getDeclaredMethods())
                                    .map(Method::getName)
                                    .filter(Set.of("open", "close")::contains)
                                    .map(name -> "it overrides " + name + "()"),
                            Arrays.stream(function.getDeclaredFields())
                                    .filter(RowWiseCalls::canChange)
                                    .map(field -> "it has the field " + field.getName()))
                    .sorted(Comparator.reverseOrder())
                    .findFirst()
                    .or(() -> state(requireNonNull(function.getSuperclass())));
        } catch (LinkageError e) {
            return Optional.of("its class cannot be inspected here (" + e + ")");
        }
    }

    private static boolean canChange(Field field) {
        Class<?> type = field.getType();
        return !Modifier.isFinal(field.getModifiers())
                || !(type.isPrimitive() || type.isEnum() || STATELESS.contains(type));
    }
}

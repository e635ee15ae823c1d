package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.DeclineReasons.AMBIGUOUS_ORDER;
import static io.flinkgpu.runtime.signature.DeclineReasons.OVERFLOW;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Lists the comparisons that have a GPU kernel. */
@Internal
public enum ComparisonSignature implements Signature {
    EQUAL(equality("=")),
    NOT_EQUAL(equality("<>")),

    LESS(order("<")),
    LESS_OR_EQUAL(order("<=")),
    GREATER(order(">")),
    GREATER_OR_EQUAL(order(">=")),
    GREATEST(extreme("GREATEST")),
    LEAST(extreme("LEAST")),
    IN(
            Form.of(
                            "IN",
                            "a value and literals of its kind, but no floats, binary strings or NULL literals",
                            ComparisonSignature::isSearch)
                    .declining(OVERFLOW));

    private final Form form;

    ComparisonSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    private static Form equality(String function) {
        return Form.of(
                        function,
                        "two values of one kind, but not FLOAT with DOUBLE",
                        ComparisonSignature::isEquality)
                .declining(OVERFLOW);
    }

    private static Form order(String function) {
        return Form.of(function, "two values of one kind", ComparisonSignature::isComparison)
                .declining(OVERFLOW, AMBIGUOUS_ORDER);
    }

    private static Form extreme(String function) {
        return Form.of(
                        function,
                        "numbers, texts, dates, times or timestamps",
                        ComparisonSignature::isExtreme)
                .declining(
                        OVERFLOW,
                        AMBIGUOUS_ORDER,
                        "a NULL decimal of another type than the result's")
                .failingUnless(ComparisonSignature::castsNoDecimal);
    }

    private static boolean isExtreme(Expression.Call call) {
        LogicalType result = call.type();
        return !call.arguments().isEmpty()
                && !Types.isBinary(result)
                && !Types.isBoolean(result)
                && Types.takesOnly(
                        call,
                        type ->
                                areComparable(type, result)
                                        && (!Types.isNumber(type)
                                                || CastSignature.find(type, result).isPresent()));
    }

    private static boolean isComparison(Expression.Call call) {
        return call.arguments().size() == 2
                && areComparable(Types.ofArgument(call, 0), Types.ofArgument(call, 1));
    }

    private static boolean isEquality(Expression.Call call) {
        return isComparison(call)
                && (!Types.takesOnly(call, Types::isFloat)
                        || Types.sameRoot(Types.ofArgument(call, 0), Types.ofArgument(call, 1)));
    }

    private static boolean areComparable(LogicalType left, LogicalType right) {
        return (Types.isNumber(left) && Types.isNumber(right))
                || (Types.isText(left) && Types.isText(right))
                || (left.is(LogicalTypeFamily.BINARY_STRING)
                        && right.is(LogicalTypeFamily.BINARY_STRING))
                || (Types.sameRoot(left, right) && PhysicalType.supports(left));
    }

    private static boolean isSearch(Expression.Call call) {
        List<Expression> arguments = call.arguments();
        if (arguments.size() < 2
                || !Types.takesOnly(
                        call,
                        type ->
                                !Types.isFloat(type)
                                        && !type.is(LogicalTypeFamily.BINARY_STRING))) {
            return false;
        }
        LogicalType needle = arguments.get(0).type();
        return arguments.stream()
                        .skip(1)
                        .allMatch(
                                candidate ->
                                        candidate instanceof Expression.Literal literal
                                                && literal.value() != null
                                                && areComparable(needle, literal.type()))
                && (!Types.isExact(needle) || shareAType(arguments));
    }

    /** Flink casts the numbers to their common type, which rounds them if it lacks digits. */
    private static boolean shareAType(List<Expression> numbers) {
        int digits = 0;
        int scale = 0;
        for (Expression number : numbers) {
            digits =
                    Math.max(
                            digits,
                            LogicalTypeChecks.getPrecision(number.type())
                                    - Types.scale(number.type()));
            scale = Math.max(scale, Types.scale(number.type()));
        }
        return digits + scale <= DecimalType.MAX_PRECISION;
    }

    /** Flink's cast to the result's decimal type does not expect a NULL, or to give one. */
    private static boolean castsNoDecimal(Expression.Call call) {
        return !Types.isDecimal(call.type())
                || Types.takesOnly(call, type -> type.copy(true).equals(call.type().copy(true)));
    }
}

package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.expression.Expression;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Predicates on Flink's types, such as whether one is an integer or text, for signatures and
 * kernels.
 */
@Internal
public final class Types {
    private Types() {}

    public static boolean isInteger(LogicalType type) {
        return type.is(LogicalTypeFamily.INTEGER_NUMERIC);
    }

    public static boolean isDecimal(LogicalType type) {
        return type.is(LogicalTypeRoot.DECIMAL);
    }

    public static boolean isExact(LogicalType type) {
        return isInteger(type) || isDecimal(type);
    }

    public static boolean isFloat(LogicalType type) {
        return type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
    }

    public static boolean isNumber(LogicalType type) {
        return isExact(type) || isFloat(type);
    }

    public static boolean isBoolean(LogicalType type) {
        return type.is(LogicalTypeRoot.BOOLEAN);
    }

    public static boolean isText(LogicalType type) {
        return type.is(LogicalTypeFamily.CHARACTER_STRING);
    }

    public static boolean isDate(LogicalType type) {
        return type.is(LogicalTypeRoot.DATE);
    }

    /** A timestamp whose meaning does not depend on the session's time zone. */
    public static boolean isPlainTimestamp(LogicalType type) {
        return type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE);
    }

    /** A decimal's scale, and 0 for any other type. */
    public static int scale(LogicalType type) {
        return type instanceof DecimalType decimal ? decimal.getScale() : 0;
    }

    static boolean sameRoot(LogicalType left, LogicalType right) {
        return left.getTypeRoot() == right.getTypeRoot();
    }

    static LogicalType ofArgument(Expression.Call call, int index) {
        return call.arguments().get(index).type();
    }

    /** Whether the call has so many arguments, all of which pass the test. */
    static boolean takes(Expression.Call call, int count, Predicate<LogicalType> test) {
        return call.arguments().size() == count && takesOnly(call, test);
    }

    static boolean takesOnly(Expression.Call call, Predicate<LogicalType> test) {
        return call.arguments().stream().map(Expression::type).allMatch(test);
    }

    public static boolean isTimestamp(LogicalType type) {
        return isPlainTimestamp(type) || isInstant(type);
    }

    /** TIMESTAMP_LTZ. */
    public static boolean isInstant(LogicalType type) {
        return type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }

    public static boolean isTime(LogicalType type) {
        return type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE);
    }

    public static boolean isInterval(LogicalType type) {
        return type.is(LogicalTypeFamily.INTERVAL);
    }

    public static boolean isBinary(LogicalType type) {
        return type.is(LogicalTypeFamily.BINARY_STRING);
    }
}

package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.expression.Expression;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DayTimeIntervalType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.SymbolType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;

/** Builds expressions with the types that Flink's planner derives. */
public final class Calls {
    public static final LogicalType BOOLEAN = new BooleanType();
    public static final LogicalType TINYINT = new TinyIntType();
    public static final LogicalType SMALLINT = new SmallIntType();
    public static final LogicalType INT = new IntType();
    public static final LogicalType BIGINT = new BigIntType();
    public static final LogicalType FLOAT = new FloatType();
    public static final LogicalType DOUBLE = new DoubleType();
    public static final LogicalType STRING = VarCharType.STRING_TYPE;
    public static final LogicalType BYTES = new VarBinaryType(VarBinaryType.MAX_LENGTH);
    public static final LogicalType DATE = new DateType();
    public static final LogicalType TIME = new TimeType(3);
    public static final LogicalType TIMESTAMP = new TimestampType(9);
    public static final LogicalType INTERVAL =
            new DayTimeIntervalType(DayTimeIntervalType.DayTimeResolution.DAY_TO_SECOND);

    private Calls() {}

    public static Expression.Call call(String function, LogicalType type, Expression... arguments) {
        return new Expression.Call(function, List.of(arguments), type);
    }

    /** A call that gives a boolean. */
    public static Expression.Call test(String function, Expression... arguments) {
        return call(function, BOOLEAN, arguments);
    }

    public static Expression.Call cast(Expression value, LogicalType type) {
        return call("CAST", type, value);
    }

    public static Expression.Call in(Expression needle, Stream<Expression> literals) {
        return new Expression.Call(
                "IN", Stream.concat(Stream.of(needle), literals).toList(), BOOLEAN);
    }

    public static Expression.Call arithmetic(Expression left, String operator, Expression right) {
        return call(operator, resultType(left.type(), operator, right.type()), left, right);
    }

    private static LogicalType resultType(LogicalType left, String operator, LogicalType right) {
        if (Types.isFloat(left) || Types.isFloat(right)) {
            return left.equals(DOUBLE)
                            || right.equals(DOUBLE)
                            || Types.isDecimal(left)
                            || Types.isDecimal(right)
                    ? DOUBLE
                    : FLOAT;
        }
        int leftDigits = LogicalTypeChecks.getPrecision(left);
        int rightDigits = LogicalTypeChecks.getPrecision(right);
        if (Types.isInteger(left) && Types.isInteger(right)) {
            return operator.equals("MOD") || rightDigits > leftDigits ? right : left;
        }
        int leftScale = Types.scale(left);
        int rightScale = Types.scale(right);
        DecimalType type =
                switch (operator) {
                    case "*" ->
                            LogicalTypeMerging.findMultiplicationDecimalType(
                                    leftDigits, leftScale, rightDigits, rightScale);
                    case "/" ->
                            LogicalTypeMerging.findDivisionDecimalType(
                                    leftDigits, leftScale, rightDigits, rightScale);
                    case "MOD" ->
                            LogicalTypeMerging.findModuloDecimalType(
                                    leftDigits, leftScale, rightDigits, rightScale);
                    default ->
                            LogicalTypeMerging.findAdditionDecimalType(
                                    leftDigits, leftScale, rightDigits, rightScale);
                };
        return type.copy(true);
    }

    public static Expression integer(int value) {
        return new Expression.Literal((long) value, new IntType(false));
    }

    public static Expression decimal(String text) {
        BigDecimal value = new BigDecimal(text);
        return new Expression.Literal(
                value.unscaledValue(),
                new DecimalType(
                        false, Math.max(value.precision(), value.scale() + 1), value.scale()));
    }

    public static Expression text(String value) {
        int length = value.codePointCount(0, value.length());
        return new Expression.Literal(
                value, length == 0 ? CharType.ofEmptyLiteral() : new CharType(false, length));
    }

    public static Expression date(String text) {
        return new Expression.Literal(LocalDate.parse(text).toEpochDay(), new DateType(false));
    }

    public static Expression symbol(String name) {
        return new Expression.Literal(name, new SymbolType<>(false));
    }

    public static Expression nullOf(LogicalType type) {
        return new Expression.Literal(null, type);
    }
}

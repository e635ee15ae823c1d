package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Lists the casts with a GPU kernel that other calls may apply implicitly to their arguments. All
 * give the same answer with and without {@code table.exec.legacy-cast-behaviour}.
 */
@Internal
public enum CastSignature implements Signature {
    RELABEL("a value to a type that holds it unchanged", CastSignature::keepsValues),
    EXACT_TO_EXACT(
            "an exact number to another",
            (from, to) -> Types.isExact(from) && Types.isExact(to),
            DeclineReasons.OVERFLOW),
    NUMBER_TO_FLOAT(
            "a number to a float",
            (from, to) -> Types.isNumber(from) && Types.isFloat(to),
            "a decimal of over 18 digits that a double does not hold exactly"),
    FLOAT_TO_INTEGER(
            "a float to an integer", (from, to) -> Types.isFloat(from) && Types.isInteger(to)),
    BOOLEAN_TO_NUMBER(
            "a boolean to a number", (from, to) -> Types.isBoolean(from) && Types.isNumber(to)),
    NUMBER_TO_BOOLEAN(
            "a number to a boolean", (from, to) -> Types.isNumber(from) && Types.isBoolean(to)),
    DATE_TO_TIMESTAMP(
            "DATE to TIMESTAMP", (from, to) -> Types.isDate(from) && Types.isPlainTimestamp(to)),
    TIMESTAMP_TO_DATE(
            "TIMESTAMP to DATE", (from, to) -> Types.isPlainTimestamp(from) && Types.isDate(to)),
    TRUNCATE_TIMESTAMP(
            "a timestamp to a lower precision",
            (from, to) -> from.is(LogicalTypeFamily.TIMESTAMP) && Types.sameRoot(from, to),
            "a timestamp before 1970"),
    NESTED(
            "a row, an array or a map to another whose parts have casts",
            NestedTypes::castsLeaves,
            "a map with several entries",
            "what the cast of a part declines");

    private final BiPredicate<LogicalType, LogicalType> converts;
    private final Form form;

    CastSignature(
            String takes, BiPredicate<LogicalType, LogicalType> converts, String... declines) {
        this.converts = converts;
        this.form =
                Form.of(
                                "CAST",
                                takes,
                                call ->
                                        Types.takes(
                                                call, 1, from -> converts.test(from, call.type())))
                        .alsoNamed("TRY_CAST")
                        .declining(declines)
                        .failingUnless(call -> allowsItsNulls(call) && hasSafeParts(call));
    }

    @Override
    public Form form() {
        return form;
    }

    @Override
    public boolean takesNested() {
        return this == RELABEL || this == NESTED;
    }

    /** The first that applies, for the casts that other calls imply. */
    public static Optional<CastSignature> find(LogicalType from, LogicalType to) {
        return Arrays.stream(values()).filter(cast -> cast.converts.test(from, to)).findFirst();
    }

    private static boolean keepsValues(LogicalType from, LogicalType to) {
        if (from.is(LogicalTypeRoot.NULL)) {
            return true;
        }
        if (LogicalTypeCasts.supportsAvoidingCast(from, to)) {
            return NestedTypes.haveOneShape(from, to);
        }
        return switch (to.getTypeRoot()) {
            case BOOLEAN, DATE, INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH -> Types.sameRoot(from, to);
            case TIME_WITHOUT_TIME_ZONE,
                    TIMESTAMP_WITHOUT_TIME_ZONE,
                    TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    Types.sameRoot(from, to)
                            && LogicalTypeChecks.getPrecision(from)
                                    <= LogicalTypeChecks.getPrecision(to);
            case VARCHAR, VARBINARY -> LogicalTypeCasts.supportsAvoidingCast(from, to.copy(true));
            default -> false;
        };
    }

    private static boolean hasSafeParts(Expression.Call call) {
        LogicalType from = Types.ofArgument(call, 0);
        return !PhysicalType.isNested(from) || NestedTypes.castsSafely(from, call.type());
    }

    /** A cast to a type that is NOT NULL may meet a NULL. */
    static boolean allowsItsNulls(Expression.Call call) {
        return call.type().isNullable() || !Types.ofArgument(call, 0).isNullable();
    }
}

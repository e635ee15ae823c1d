package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.gives;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofType;
import static io.flinkgpu.runtime.signature.DeclineReasons.INVALID_TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.LONG_FLOAT;
import static io.flinkgpu.runtime.signature.DeclineReasons.NOT_ASCII;
import static io.flinkgpu.runtime.signature.DeclineReasons.OLD_ZONE;
import static io.flinkgpu.runtime.signature.DeclineReasons.OTHER_TIME_TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.OVERFLOW;
import static io.flinkgpu.runtime.signature.DeclineReasons.RARE_YEAR;

import io.flinkgpu.runtime.expression.Expression;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Lists the explicit casts that have a GPU kernel: to and from text, from floats to decimals, and
 * between time zones.
 */
@Internal
public enum ConversionSignature implements Signature {
    FLOAT_TO_DECIMAL(
            cast(
                            "a float to a decimal of up to 10 places",
                            Types::isFloat,
                            to ->
                                    Types.isDecimal(to)
                                            && Types.scale(to) <= MathSignature.MAX_FLOAT_PLACES)
                    .declining(LONG_FLOAT, OVERFLOW)
                    .failing()),
    TEXT_TO_TEXT(cast("text to a length", Types::isText, Types::isText).declining(INVALID_TEXT)),
    EXACT_TO_TEXT(cast("an exact number to text", Types::isExact, Types::isText)),
    BOOLEAN_TO_TEXT(cast("a boolean to text", Types::isBoolean, Types::isText)),
    TIME_TO_TEXT(
            cast(
                            "a date, TIME(0) or timestamp to text",
                            from ->
                                    Types.isDate(from)
                                            || Types.isTimestamp(from)
                                            || (Types.isTime(from)
                                                    && LogicalTypeChecks.getPrecision(from) == 0),
                            Types::isText)
                    .declining(RARE_YEAR, OLD_ZONE)),
    TEXT_TO_EXACT(
            cast(
                            "text to an exact number of up to 18 places",
                            Types::isText,
                            to ->
                                    Types.isExact(to)
                                            && Types.scale(to) <= 18
                                            && LogicalTypeChecks.getPrecision(to) > Types.scale(to))
                    .declining(
                            "text that is not a number in range, without exponent, of up to 19 digits before the point")
                    .failingUnless(ConversionSignature::isTried)),
    TEXT_TO_DOUBLE(
            cast("text to DOUBLE", Types::isText, to -> to.is(LogicalTypeRoot.DOUBLE))
                    .declining("text that is not a number of up to 15 digits without exponent")
                    .failingUnless(ConversionSignature::isTried)),
    TEXT_TO_BOOLEAN(
            cast("text to a boolean", Types::isText, Types::isBoolean)
                    .declining(NOT_ASCII, "other words, except in TRY_CAST")
                    .failingUnless(ConversionSignature::isTried)),
    TEXT_TO_TIME(
            cast(
                            "text to a date, time or timestamp",
                            Types::isText,
                            to -> Types.isDate(to) || Types.isTime(to) || Types.isTimestamp(to))
                    .declining(OTHER_TIME_TEXT, OLD_ZONE)
                    .failingUnless(ConversionSignature::isTried)),
    TEXT_TO_BYTES(
            cast(
                    "text to BYTES",
                    Types::isText,
                    to ->
                            to instanceof VarBinaryType bytes
                                    && bytes.getLength() == VarBinaryType.MAX_LENGTH)),
    BYTES_TO_TEXT(
            cast(
                            "a binary string to STRING",
                            Types::isBinary,
                            to ->
                                    to instanceof VarCharType text
                                            && text.getLength() == VarCharType.MAX_LENGTH)
                    .declining(INVALID_TEXT)),
    TO_INSTANT(
            cast(
                            "DATE or TIMESTAMP to TIMESTAMP_LTZ",
                            from -> Types.isDate(from) || Types.isPlainTimestamp(from),
                            Types::isInstant)
                    .declining(
                            RARE_YEAR, OLD_ZONE, "a timestamp before 1970 that loses precision")),
    FROM_INSTANT(
            cast(
                            "TIMESTAMP_LTZ to DATE or TIMESTAMP",
                            Types::isInstant,
                            to -> Types.isDate(to) || Types.isPlainTimestamp(to))
                    .declining(
                            RARE_YEAR, OLD_ZONE, "a timestamp before 1970 that loses precision")),
    TO_TIME_OF_DAY(
            cast(
                            "a timestamp or time to TIME",
                            from -> Types.isTimestamp(from) || Types.isTime(from),
                            Types::isTime)
                    .declining(RARE_YEAR, OLD_ZONE));

    private final Form form;

    ConversionSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    private static Form cast(String takes, Predicate<LogicalType> from, Predicate<LogicalType> to) {
        return Form.of("CAST", takes, are(ofType(from)).and(gives(to)))
                .alsoNamed("TRY_CAST")
                .failingUnless(CastSignature::allowsItsNulls);
    }

    private static boolean isTried(Expression.Call call) {
        return call.function().equals("TRY_CAST");
    }
}

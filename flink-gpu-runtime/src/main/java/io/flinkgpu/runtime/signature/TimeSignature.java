package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.INTEGER;
import static io.flinkgpu.runtime.signature.ArgumentTests.TIMESTAMP;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.literalBetween;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofType;
import static io.flinkgpu.runtime.signature.ArgumentTests.oneOf;
import static io.flinkgpu.runtime.signature.ArgumentTests.textThat;
import static io.flinkgpu.runtime.signature.DeclineReasons.OLD_YEAR;
import static io.flinkgpu.runtime.signature.DeclineReasons.OLD_ZONE;
import static io.flinkgpu.runtime.signature.DeclineReasons.RARE_YEAR;

import io.flinkgpu.runtime.expression.Expression;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimestampType;

/**
 * Lists the functions on dates and timestamps that have a GPU kernel. TIMESTAMP_LTZ follows the
 * session's time zone.
 */
@Internal
public enum TimeSignature implements Signature {
    EXTRACT(
            Form.of("EXTRACT", "a field of a date, time or timestamp", TimeSignature::isExtract)
                    .declining(RARE_YEAR, OLD_ZONE)),
    FLOOR(rounding("FLOOR")),
    CEILING(rounding("CEIL")),
    ADD_INTERVAL(shift("+")),
    SUBTRACT_INTERVAL(shift("-")),
    DIFFERENCE(
            Form.of(
                            "-",
                            "two dates or timestamps, to give an interval",
                            TimeSignature::isDifference)
                    .declining(RARE_YEAR)),
    COUNT_UNITS(
            Form.of("REINTERPRET", "an interval, to give an integer", TimeSignature::isUnitCount)),
    TO_MILLISECONDS(
            Form.of(
                    "REINTERPRET",
                    "a TIMESTAMP, to give a window's milliseconds",
                    call ->
                            call.type().is(LogicalTypeRoot.BIGINT)
                                    && Types.takes(call, 1, Types::isPlainTimestamp))),
    FROM_MILLISECONDS(
            Form.of(
                    "REINTERPRET",
                    "a window's milliseconds, to give a TIMESTAMP",
                    call ->
                            Types.isPlainTimestamp(call.type())
                                    && Types.takes(
                                            call, 1, type -> type.is(LogicalTypeRoot.BIGINT)))),
    FROM_EPOCH(
            Form.of(
                    "TO_TIMESTAMP_LTZ",
                    "an integer and perhaps a literal precision",
                    atLeast(1, INTEGER, literalBetween(0, TimestampType.MAX_PRECISION))));

    /** What EXTRACT can take out of a timestamp, named as in SQL. A date has those up to EPOCH. */
    public enum Field {
        MILLENNIUM,
        CENTURY,
        DECADE,
        YEAR,
        ISOYEAR,
        QUARTER,
        MONTH,
        WEEK,
        DAY,
        DOY,
        DOW,
        ISODOW,
        EPOCH,
        HOUR,
        MINUTE,
        SECOND,
        MILLISECOND,
        MICROSECOND,
        NANOSECOND
    }

    private final Form form;

    TimeSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    private static Predicate<Expression> field(Predicate<Field> test) {
        return textThat(
                name ->
                        Arrays.stream(Field.values())
                                .anyMatch(field -> field.name().equals(name) && test.test(field)));
    }

    private static boolean isExtract(Expression.Call call) {
        return Types.isInteger(call.type())
                && are(field(any -> true), TIMESTAMP)
                        .or(
                                are(
                                        field(field -> field.compareTo(Field.EPOCH) <= 0),
                                        ofType(Types::isDate)))
                        .or(
                                are(
                                        oneOf("HOUR", "MINUTE", "SECOND", "MILLISECOND"),
                                        ofType(Types::isTime)))
                        .test(call);
    }

    private static Form rounding(String function) {
        Predicate<Expression> days = oneOf("YEAR", "QUARTER", "MONTH", "WEEK", "DAY");
        Predicate<Expression> times = oneOf("HOUR", "MINUTE", "SECOND");
        return Form.of(
                        function,
                        "a date, time or timestamp and a unit from SECOND to YEAR",
                        are(TIMESTAMP, days.or(times))
                                .or(are(ofType(Types::isDate), days))
                                .or(are(ofType(Types::isTime), times))
                                .and(
                                        call ->
                                                Types.sameRoot(
                                                        Types.ofArgument(call, 0), call.type())))
                .declining(OLD_YEAR, OLD_ZONE);
    }

    private static Form shift(String function) {
        return Form.of(
                        function,
                        "a date, time or timestamp and an interval",
                        TimeSignature::isShift)
                .declining("an overflow", "with months, " + RARE_YEAR)
                .failingUnless(TimeSignature::hasFewDays);
    }

    /** Flink adds days to a date as an INT, and checks that they fit. */
    private static boolean hasFewDays(Expression.Call call) {
        return !Types.isDate(call.type())
                || Types.ofArgument(call, 1).is(LogicalTypeRoot.INTERVAL_YEAR_MONTH)
                || Math.abs(MathSignature.valueOf(call.arguments().get(1)))
                        < TimeUnit.DAYS.toMillis(Integer.MAX_VALUE);
    }

    private static boolean isShift(Expression.Call call) {
        if (call.arguments().size() != 2 || !Types.isInterval(Types.ofArgument(call, 1))) {
            return false;
        }
        LogicalType start = Types.ofArgument(call, 0);
        boolean byMonths = Types.ofArgument(call, 1).is(LogicalTypeRoot.INTERVAL_YEAR_MONTH);
        if (Types.isDate(start)) {
            return Types.isDate(call.type()) || (!byMonths && Types.isPlainTimestamp(call.type()));
        }
        return Types.sameRoot(start, call.type())
                && (Types.isTimestamp(start) || (Types.isTime(start) && !byMonths));
    }

    private static boolean isDifference(Expression.Call call) {
        return Types.isInterval(call.type())
                && (Types.takes(call, 2, Types::isInstant)
                        || Types.takes(
                                call,
                                2,
                                type -> Types.isDate(type) || Types.isPlainTimestamp(type)));
    }

    private static boolean isUnitCount(Expression.Call call) {
        if (call.arguments().isEmpty() || !Types.isInterval(Types.ofArgument(call, 0))) {
            return false;
        }
        return call.type().is(LogicalTypeRoot.BIGINT)
                || (call.type().is(LogicalTypeRoot.INTEGER)
                        && Types.ofArgument(call, 0).is(LogicalTypeRoot.INTERVAL_YEAR_MONTH));
    }
}

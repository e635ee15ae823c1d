package io.flinkgpu.runtime.engine.cudf.kernel.cast;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Dates;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Timestamps;
import io.flinkgpu.runtime.signature.pattern.Regex;
import io.flinkgpu.runtime.signature.pattern.TimeFormat;
import java.math.BigInteger;
import java.util.stream.Collectors;

/**
 * Parses dates and times on the GPU, if their fields are at fixed positions. It declines whatever
 * Flink's parsers would have to be lenient about.
 */
final class TimeParser {
    private static final String REASON = "a text is not a date or time in the expected form";
    private static final int FRACTION_DIGITS = 9;

    /**
     * Placeholders such as "N/A", "null" and "unknown", which no parser takes for a number or a
     * time.
     */
    private static final Regex WORD = Regex.of("^([A-Za-z][A-Za-z/]{2}\\D*)?\\z");

    private static final Regex FLOAT_WORD = Regex.of("^(NaN|Infinity)");

    private final Text text;
    private final CallFrame frame;
    private final TimeFormat format;

    private TimeParser(Text text, TimeFormat format) {
        this.text = text;
        this.frame = text.frame();
        this.format = format;
    }

    /** For text that has exactly the format. */
    static TimeParser of(Text text, String pattern) {
        return of(text, pattern, "\\z");
    }

    /**
     * As SimpleDateFormat does, ignores a further part of the text, such as the time after a date.
     */
    static TimeParser ofStart(Text text, String pattern) {
        return of(text, pattern, "([ T.]|\\z)");
    }

    private static TimeParser of(Text text, String pattern, String end) {
        TimeFormat format = TimeFormat.of(pattern).orElseThrow();
        String shape =
                format.parts().stream()
                        .map(
                                part ->
                                        part.isField()
                                                ? "\\d".repeat(part.width())
                                                : "[" + part.text() + "]")
                        .collect(Collectors.joining("", "^", end));
        return new TimeParser(text.requireShape(Regex.of(shape), REASON), format);
    }

    /** For text of a shape that may stop short of the format, whose other fields are then zero. */
    static TimeParser ofPrefix(Text text, Regex shape, String pattern) {
        Text shaped = text.requireShape(shape, REASON);
        Text zeros =
                Text.raw(text.frame(), Value.constant(pattern.replaceAll("[A-Za-z]", "0")))
                        .tail(shaped.byteCount());
        return new TimeParser(shaped.append(zeros.value()), TimeFormat.of(pattern).orElseThrow());
    }

    /**
     * For a function that gives NULL for what it cannot read: makes NULL of the empty text and of
     * mere words.
     */
    static Text withoutWords(Text text) {
        CallFrame frame = text.frame();
        return text.onlyIf(frame.or(frame.not(text.contains(WORD)), text.contains(FLOAT_WORD)));
    }

    Numbers days() {
        Numbers year = field('y', 1, Dates.LAST_YEAR);
        Numbers day = field('d', 1, 31);
        Dates dates =
                new Dates(
                        Dates.firstOf(year, field('M', 1, Dates.MONTHS_PER_YEAR))
                                .days()
                                .plus(day)
                                .minus(1));
        frame.declineIf(frame.not(dates.day().is(day)), REASON);
        return dates.days();
    }

    /** In milliseconds, without the fraction. */
    Numbers timeOfDay() {
        return field('H', 0, 23)
                .times(60)
                .plus(field('m', 0, 59))
                .times(60)
                .plus(field('s', 0, 59))
                .times(Timestamps.SECOND);
    }

    /** In milliseconds, without the fraction. */
    Numbers wholeSeconds() {
        return Timestamps.ofDays(days()).plus(timeOfDay());
    }

    /** The fraction of a second in nanoseconds. */
    Numbers fraction() {
        int width =
                format.parts().stream()
                        .filter(part -> part.letter() == 'S')
                        .mapToInt(TimeFormat.Part::width)
                        .sum();
        return field('S', 0, Integer.MAX_VALUE).times(BigInteger.TEN.pow(FRACTION_DIGITS - width));
    }

    Value timestamp(int precision) {
        Numbers fraction =
                fraction().floorTo(BigInteger.TEN.pow(FRACTION_DIGITS - precision).longValue());
        return new CheckedIntegers(frame).add(Timestamps.of(wholeSeconds()), fraction.value());
    }

    /** Zero if the format lacks it. */
    private Numbers field(char letter, int least, int greatest) {
        int start = 0;
        for (TimeFormat.Part part : format.parts()) {
            if (part.isField() && part.letter() == letter) {
                int from = start;
                Numbers value =
                        Numbers.ints(
                                frame,
                                frame.scoped(
                                        inner ->
                                                new Text(inner, text.column())
                                                        .slice(from, from + part.width())
                                                        .parse(DType.INT32)
                                                        .value()));
                frame.declineIf(value.isOutside(least, greatest), REASON);
                return value;
            }
            start += part.width();
        }
        return Numbers.ints(frame, Value.constant(0));
    }
}

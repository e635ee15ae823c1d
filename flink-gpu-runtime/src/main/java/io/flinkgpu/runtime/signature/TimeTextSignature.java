package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.INTEGER;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT_LITERAL;
import static io.flinkgpu.runtime.signature.ArgumentTests.TIMESTAMP;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.textThat;
import static io.flinkgpu.runtime.signature.DeclineReasons.AMBIGUOUS_TIME;
import static io.flinkgpu.runtime.signature.DeclineReasons.OLD_YEAR;
import static io.flinkgpu.runtime.signature.DeclineReasons.OLD_ZONE;
import static io.flinkgpu.runtime.signature.DeclineReasons.OTHER_TIME_TEXT;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.pattern.TimeFormat;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;

/** Lists the functions with a GPU kernel that format or parse dates and timestamps. */
@Internal
public enum TimeTextSignature implements Signature {
    FORMAT(
            Form.of(
                            "DATE_FORMAT",
                            "a timestamp and a literal numeric format",
                            are(TIMESTAMP, format(format -> true)))
                    .declining("a year outside 1 to 9999", OLD_ZONE)),
    FORMAT_EPOCH(
            Form.of(
                            "FROM_UNIXTIME",
                            "an integer and perhaps a literal numeric format",
                            atLeast(1, INTEGER, format(TimeFormat::suitsSimpleDateFormat)))
                    .declining(OLD_YEAR, OLD_ZONE)),
    TO_DATE(
            Form.of(
                            "TO_DATE",
                            "text and perhaps a literal format of fixed width",
                            atLeast(1, TEXT, legacyInput()))
                    .declining(OTHER_TIME_TEXT, "with a format, " + OLD_YEAR)
                    // Without a format, Flink parses each part as an INT, which may overflow.
                    .failingUnless(call -> call.arguments().size() > 1)),
    TO_TIMESTAMP(
            Form.of(
                            "TO_TIMESTAMP",
                            "text and perhaps a literal format of fixed width",
                            atLeast(1, TEXT, format(TimeFormat::canParse)))
                    .declining(OTHER_TIME_TEXT)),
    TO_EPOCH(
            Form.of(
                            "UNIX_TIMESTAMP",
                            "text and perhaps a literal format of fixed width",
                            atLeast(1, TEXT, legacyInput()))
                    .declining(OTHER_TIME_TEXT, OLD_YEAR, OLD_ZONE, AMBIGUOUS_TIME)),
    CONVERT_ZONE(
            Form.of(
                            "CONVERT_TZ",
                            "text and two literal zones",
                            are(TEXT, TEXT_LITERAL, TEXT_LITERAL))
                    .declining(OTHER_TIME_TEXT, OLD_YEAR, OLD_ZONE, AMBIGUOUS_TIME));

    private final Form form;

    TimeTextSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    private static Predicate<Expression> format(Predicate<TimeFormat> test) {
        return textThat(pattern -> TimeFormat.of(pattern).filter(test).isPresent());
    }

    private static Predicate<Expression> legacyInput() {
        return format(format -> format.canParse() && format.suitsSimpleDateFormat());
    }
}

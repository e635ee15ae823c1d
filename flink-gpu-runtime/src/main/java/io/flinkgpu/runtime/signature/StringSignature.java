package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.DELIMITER;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT_LITERAL;
import static io.flinkgpu.runtime.signature.ArgumentTests.UP_TO_INT;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.literalBetween;
import static io.flinkgpu.runtime.signature.ArgumentTests.oneOf;
import static io.flinkgpu.runtime.signature.ArgumentTests.textThat;
import static io.flinkgpu.runtime.signature.DeclineReasons.INVALID_TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.SPECIAL_CASE;
import static io.flinkgpu.runtime.signature.DeclineReasons.SUPPLEMENTARY;

import io.flinkgpu.runtime.expression.Expression;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;

/** Lists the string functions that have a GPU kernel. */
@Internal
public enum StringSignature implements Signature {
    SUBSTRING(
            Form.of(
                            "SUBSTRING",
                            "text, a position and perhaps a length, up to INT",
                            atLeast(2, TEXT, UP_TO_INT, UP_TO_INT))
                    .alsoNamed("SUBSTR")
                    .declining(INVALID_TEXT)),
    LEFT(
            Form.of("LEFT", "text and a length, up to INT", are(TEXT, UP_TO_INT))
                    .declining(INVALID_TEXT)),
    RIGHT(
            Form.of("RIGHT", "text and a length, up to INT", are(TEXT, UP_TO_INT))
                    .declining(INVALID_TEXT)),
    LENGTH(
            Form.of("CHAR_LENGTH", "text", are(TEXT))
                    .alsoNamed("CHARACTER_LENGTH")
                    .declining(INVALID_TEXT)),
    APPEND(Form.of("||", "two texts", are(TEXT, TEXT)).declining(INVALID_TEXT)),
    CONCATENATE(
            Form.of(
                    "CONCAT",
                    "texts",
                    call -> !call.arguments().isEmpty() && Types.takesOnly(call, Types::isText))),
    JOIN(
            Form.of(
                    "CONCAT_WS",
                    "a literal separator and texts",
                    call ->
                            call.arguments().size() > 1
                                    && TEXT_LITERAL.test(call.arguments().get(0))
                                    && Types.takesOnly(call, Types::isText))),
    UPPER(Form.of("UPPER", "text", are(TEXT)).declining(INVALID_TEXT, SPECIAL_CASE)),
    LOWER(
            Form.of("LOWER", "text", are(TEXT))
                    .declining(INVALID_TEXT, SPECIAL_CASE, "a capital sigma")),
    CAPITALIZE(Form.of("INITCAP", "text", are(TEXT)).declining(INVALID_TEXT)),
    TRIM(
            Form.of(
                            "TRIM",
                            "text and literal characters",
                            are(oneOf("BOTH", "LEADING", "TRAILING"), trimmed(), TEXT))
                    .declining(INVALID_TEXT)),
    TRIM_LEFT(trimming("LTRIM")),
    TRIM_RIGHT(trimming("RTRIM")),
    TRIM_BOTH(trimming("BTRIM")),
    PAD_LEFT(padding("LPAD")),
    PAD_RIGHT(padding("RPAD")),
    POSITION(
            Form.of(
                            "POSITION",
                            "a literal, text and perhaps a literal position",
                            atLeast(2, TEXT_LITERAL, TEXT, literalBetween(0, Integer.MAX_VALUE)))
                    .alsoNamed("LOCATE")
                    .declining(INVALID_TEXT)),
    INDEX(
            Form.of(
                            "INSTR",
                            "text, a literal and perhaps a positive literal position",
                            atLeast(2, TEXT, TEXT_LITERAL, literalBetween(1, Integer.MAX_VALUE)))
                    .declining(INVALID_TEXT)),
    STARTS_WITH(Form.of("STARTSWITH", "two texts", are(TEXT, TEXT)).declining(INVALID_TEXT)),
    ENDS_WITH(Form.of("ENDSWITH", "two texts", are(TEXT, TEXT)).declining(INVALID_TEXT)),
    REPLACE(
            Form.of(
                            "REPLACE",
                            "text and two literals, the first not empty",
                            are(TEXT, DELIMITER, TEXT_LITERAL))
                    .declining(INVALID_TEXT)),
    TRANSLATE(
            Form.of("TRANSLATE", "text and two literals", are(TEXT, TEXT_LITERAL, TEXT_LITERAL))
                    .alsoNamed("TRANSLATE3")
                    .declining(INVALID_TEXT)),
    OVERLAY(
            Form.of(
                            "OVERLAY",
                            "two texts, a position and perhaps a length, up to INT",
                            atLeast(3, TEXT, TEXT, UP_TO_INT, UP_TO_INT))
                    .declining(SUPPLEMENTARY, "a length past 2^30")
                    .failing()),
    REPEAT(
            Form.of("REPEAT", "text and a count, up to INT", are(TEXT, UP_TO_INT))
                    .declining(
                            INVALID_TEXT, "a count past 65,535", "a result that might pass 2 GiB")
                    .failingUnless(StringSignature::hasModestSize)),
    REVERSE(Form.of("REVERSE", "text", are(TEXT)).declining(INVALID_TEXT).failing()),
    SPLIT_INDEX(
            Form.of(
                            "SPLIT_INDEX",
                            "text, a literal that is not empty and an index, up to INT",
                            are(TEXT, DELIMITER, UP_TO_INT))
                    .declining(INVALID_TEXT));

    private final Form form;

    StringSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    /** Flink may take any characters that begin with a space for the space alone. */
    private static Predicate<Expression> trimmed() {
        return DELIMITER.and(textThat(text -> text.equals(" ") || !text.startsWith(" ")));
    }

    private static Form trimming(String function) {
        return Form.of(function, "text and perhaps literal characters", atLeast(1, TEXT, trimmed()))
                .declining(INVALID_TEXT);
    }

    private static Form padding(String function) {
        return Form.of(
                        function,
                        "text, a length up to INT and a literal that is not empty",
                        are(TEXT, UP_TO_INT, DELIMITER))
                .declining(SUPPLEMENTARY, "a length past 65,535", "a result that might pass 2 GiB")
                .failingUnless(StringSignature::hasModestSize);
    }

    /** A length or count from a column may ask for more than a Java array holds. */
    private static boolean hasModestSize(Expression.Call call) {
        return literalBetween(0, Short.MAX_VALUE).test(call.arguments().get(1));
    }
}

package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT_LITERAL;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.literalBetween;
import static io.flinkgpu.runtime.signature.ArgumentTests.textThat;
import static io.flinkgpu.runtime.signature.DeclineReasons.INVALID_TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.NOT_ASCII;
import static io.flinkgpu.runtime.signature.DeclineReasons.REGEX_TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.SUPPLEMENTARY;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.SqlLikeUtils;

/**
 * Lists the functions with a GPU kernel that match text against a literal pattern, such as LIKE and
 * REGEXP.
 */
@Internal
public enum PatternSignature implements Signature {
    LIKE(
            Form.of(
                            "LIKE",
                            "text and a literal pattern",
                            are(TEXT, textThat(pattern -> pattern.indexOf(0) < 0)))
                    .declining(
                            "unless the pattern is one word with `%` around it, invalid UTF-8",
                            "a match with a line break if the pattern has `_`",
                            "a match that is not ASCII if `_` or such a character follows the last `%`")),
    ESCAPED_LIKE(
            Form.of(
                            "LIKE",
                            "text, a literal pattern and a literal ESCAPE",
                            are(TEXT, TEXT_LITERAL, textThat(escape -> escape.matches("[^%_]")))
                                    .and(call -> whole(call).isPresent()))
                    .declining(INVALID_TEXT)),
    SIMILAR(
            Form.of(
                            "SIMILAR TO",
                            "text and a literal pattern",
                            atLeast(2, TEXT, TEXT_LITERAL, TEXT_LITERAL)
                                    .and(call -> whole(call).isPresent()))
                    .declining(INVALID_TEXT)),
    CONTAINS(regular("REGEXP", "", are(TEXT, regex(Regex.NO_GROUP, regex -> true)))),
    EXTRACT(
            regular(
                    "REGEXP_EXTRACT",
                    ", and perhaps a literal group that is not repeated",
                    atLeast(2, TEXT, TEXT_LITERAL, literalBetween(0, Byte.MAX_VALUE))
                            .and(
                                    call ->
                                            Regex.translate(
                                                            ArgumentTests.text(call, 1),
                                                            ArgumentTests.integer(call, 2, 0))
                                                    .isPresent()))),
    FIRST_MATCH(regular("REGEXP_SUBSTR", "", are(TEXT, regex(0, regex -> true)))),
    REPLACE(
            regular(
                    "REGEXP_REPLACE",
                    " that needs a character, and a literal",
                    are(
                            TEXT,
                            regex(Regex.NO_GROUP, regex -> !regex.matchesEmpty()),
                            TEXT_LITERAL))),
    COUNT(
            regular(
                    "REGEXP_COUNT",
                    " that needs a character",
                    are(TEXT, regex(Regex.NO_GROUP, regex -> !regex.matchesEmpty())))),
    POSITION(
            regular("REGEXP_INSTR", "", are(TEXT, regex(Regex.NO_GROUP, regex -> true)))
                    .declining(SUPPLEMENTARY, REGEX_TEXT)),
    IS_DIGIT(Form.of("IS_DIGIT", "text", are(TEXT)).declining(NOT_ASCII)),
    IS_ALPHA(Form.of("IS_ALPHA", "text", are(TEXT)).declining(NOT_ASCII)),
    IS_DECIMAL(
            Form.of("IS_DECIMAL", "text", are(TEXT)).declining(NOT_ASCII, "a hexadecimal number"));

    private final Form form;

    PatternSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    private static Form regular(String function, String more, Predicate<Expression.Call> test) {
        return Form.of(function, "text and a literal pattern in the common subset" + more, test)
                .declining(INVALID_TEXT, REGEX_TEXT);
    }

    private static Predicate<Expression> regex(int group, Predicate<Regex> test) {
        return textThat(pattern -> Regex.translate(pattern, group).filter(test).isPresent());
    }

    /** The regular expression that Flink makes of the literal pattern of a LIKE or SIMILAR TO. */
    public static Optional<Regex> whole(Expression.Call call) {
        String pattern = ArgumentTests.text(call, 1);
        String escape = call.arguments().size() > 2 ? ArgumentTests.text(call, 2) : null;
        try {
            String java =
                    call.function().equals("LIKE")
                            ? SqlLikeUtils.sqlToRegexLike(pattern, escape)
                            : SqlLikeUtils.sqlToRegexSimilar(pattern, escape);
            return Regex.translate("\\A(?:" + java + ")\\z", Regex.NO_GROUP);
        } catch (RuntimeException invalid) {
            return Optional.empty(); // Flink's code raises the error.
        }
    }
}

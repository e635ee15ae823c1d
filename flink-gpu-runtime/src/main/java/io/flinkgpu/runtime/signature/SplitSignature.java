package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.DELIMITER;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT_LITERAL;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.literalBetween;
import static io.flinkgpu.runtime.signature.ArgumentTests.textThat;
import static io.flinkgpu.runtime.signature.DeclineReasons.INVALID_TEXT;
import static io.flinkgpu.runtime.signature.DeclineReasons.REGEX_TEXT;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;

/** Lists the functions with a GPU kernel that split text into an array or a map. */
@Internal
public enum SplitSignature implements Signature {
    SPLIT(
            Form.of("SPLIT", "text and a literal that is not empty", are(TEXT, DELIMITER))
                    .declining(INVALID_TEXT)),
    MATCHES(
            Form.of(
                            "REGEXP_EXTRACT_ALL",
                            "text, a literal pattern in the common subset that needs a character, and perhaps a literal group that is neither repeated nor optional",
                            atLeast(2, TEXT, TEXT_LITERAL, literalBetween(0, Byte.MAX_VALUE))
                                    .and(
                                            call ->
                                                    regex(
                                                                    ArgumentTests.text(call, 1),
                                                                    ArgumentTests.integer(
                                                                            call, 2, 1))
                                                            .isPresent()))
                    .declining(INVALID_TEXT, REGEX_TEXT)),
    TO_MAP(
            Form.of(
                            "STR_TO_MAP",
                            "text and perhaps two literal patterns that each match one text",
                            are(TEXT).or(are(TEXT, plainPattern(), plainPattern())))
                    .declining(
                            INVALID_TEXT,
                            "a key that is repeated, not ASCII or of 1,024 bytes or more",
                            "4,096 keys or more, or nine with one place in Java's hash table"));

    private final Form form;

    SplitSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    @Override
    public boolean takesNested() {
        return true;
    }

    /** The pattern of a REGEXP_EXTRACT_ALL. For the whole match it captures nothing. */
    public static Optional<Regex> regex(String pattern, int group) {
        return Regex.translate(pattern, group == 0 ? Regex.NO_GROUP : group)
                .filter(regex -> !regex.matchesEmpty() && (group == 0 || !regex.groupIsOptional()));
    }

    /** The one text that a delimiter of STR_TO_MAP matches. */
    public static String plain(String pattern) {
        return pattern.replaceAll("\\\\(.)", "$1");
    }

    private static Predicate<Expression> plainPattern() {
        return DELIMITER.and(
                textThat(pattern -> pattern.matches("([^\\\\.$|()\\[{^?*+]|\\\\\\p{Punct})+")));
    }
}

package io.flinkgpu.runtime.signature.pattern;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/**
 * A Java regular expression translated into cuDF's dialect, to be compiled there with DOTALL.
 *
 * @param pattern has at most one capturing group
 * @param matchesEmpty whether a match may have no characters
 * @param hasLineEnd whether Java would also match before a line break that ends the text
 * @param hasWordBoundary whether the dialects agree on ASCII text only
 * @param groupIsOptional whether a match may leave the capturing group out; if so the group is
 *     never empty
 * @param isAmbiguous whether it has any choice besides how often one character repeats, greedily
 */
@Internal
public record Regex(
        String pattern,
        boolean matchesEmpty,
        boolean hasLineEnd,
        boolean hasWordBoundary,
        boolean groupIsOptional,
        boolean isAmbiguous) {
    public static final int NO_GROUP = -1;

    /** No shorter pattern compiles to the size that {@link #toCompile} avoids. */
    private static final int SHORT_PATTERN = 48;

    private static final Pattern ESCAPE_OR_CLASS =
            Pattern.compile("\\\\.|\\[\\^?((?:\\\\.|[^\\]\\\\])++)]", Pattern.DOTALL);
    private static final Pattern RANGE = Pattern.compile("\\\\?.(?:-\\\\?.)?", Pattern.DOTALL);

    /** One range, which holds a surrogate and so matches nothing in valid UTF-8. */
    private static final String NOTHING_MORE = "[\uD800]?";

    /**
     * Empty unless the pattern is valid and in the subset on which the two engines agree.
     *
     * @param group the one group to capture, where 0 is the whole match
     */
    public static Optional<Regex> translate(String java, int group) {
        return RegexTranslator.translate(java, group);
    }

    /** For a pattern that is known to be in the subset. */
    public static Regex of(String java, int group) {
        return translate(java, group)
                .orElseThrow(() -> new IllegalArgumentException("cuDF cannot match " + java));
    }

    public static Regex of(String java) {
        return of(java, NO_GROUP);
    }

    /**
     * What to hand to cuDF. A program of exactly 2,048 bytes makes its kernels write to shared
     * memory that they lack, which ends the use of the GPU. A range in a class takes 8 bytes and
     * all else a multiple of 16, so a long pattern is given an odd number of ranges.
     */
    public String toCompile() {
        long ranges =
                ESCAPE_OR_CLASS
                        .matcher(pattern)
                        .results()
                        .map(token -> token.group(1))
                        .filter(Objects::nonNull)
                        .flatMap(members -> RANGE.matcher(members).results())
                        .count();
        return pattern.length() < SHORT_PATTERN || ranges % 2 == 1
                ? pattern
                : pattern + NOTHING_MORE;
    }

    /** Captures what precedes the first match. This pattern must capture nothing. */
    public Regex prefix() {
        return new Regex(
                "\\A(.*?)(?:" + pattern + ")",
                matchesEmpty,
                hasLineEnd,
                hasWordBoundary,
                false,
                true);
    }

    /**
     * The same pattern, with matches that end where Java's do. cuDF replaces with a quicker engine
     * that does not keep the order of a pattern's choices, unless the pattern has an assertion. So
     * an ambiguous pattern gets one that always holds.
     */
    public Regex preferringAsJava() {
        return isAmbiguous
                ? new Regex(
                        "(?:" + pattern + ")(?:\\b|\\B)",
                        matchesEmpty,
                        hasLineEnd,
                        hasWordBoundary,
                        groupIsOptional,
                        false)
                : this;
    }
}

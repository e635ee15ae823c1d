package io.flinkgpu.e2e.kernel;

import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Seeded regular expressions over the few characters of {@link Input#LETTERS}, in which
 * alternatives and repetitions compete for the same text.
 */
final class RandomPatterns {
    private static final List<String> CALLS =
            List.of(
                    "REGEXP(letters, '%s')",
                    "REGEXP_REPLACE(letters, '%s', '-')",
                    "REGEXP_COUNT(letters, '%s')",
                    "REGEXP_SUBSTR(letters, '%s')",
                    "REGEXP_INSTR(letters, '%s')",
                    "REGEXP_EXTRACT(letters, '%s', 1)",
                    "REGEXP_EXTRACT(letters, '%s', 2)");

    private final Random random = new Random(Long.getLong("flinkgpu.test.seed", 0));

    /** Every regular-expression function over each pattern, of which most have kernels. */
    Stream<KernelCase> cases(int patterns) {
        return Stream.generate(this::pattern)
                .filter(pattern -> Regex.translate(pattern, 0).isPresent())
                .distinct()
                .limit(patterns)
                .flatMap(
                        pattern ->
                                CALLS.stream()
                                        .map(call -> generated(call.formatted(pattern), pattern)));
    }

    /** A word boundary makes the kernels decline text that is not ASCII. */
    private static KernelCase generated(String sql, String pattern) {
        return new KernelCase(
                List.of(),
                sql,
                "UTC",
                pattern.contains("\\b") ? KernelCase.Declines.QUIRKS : KernelCase.Declines.NOTHING);
    }

    private String pattern() {
        String body =
                switch (random.nextInt(4)) {
                    case 0 -> "(" + words() + ")(" + words() + ")" + pick("", "", word(), "+");
                    case 1 -> sequence(0) + "(" + words() + ")" + pick("", sequence(0));
                    case 2 -> "(" + alternatives(1) + ")(" + alternatives(1) + ")";
                    default ->
                            pick("", sequence(1)) + "(" + sequence(1) + ")" + pick("", sequence(1));
                };
        return pick("", "", "", "", "", "", "", "", "", "(?i)")
                + pick("", "", "", "", "", "", "", "", "^", "\\b")
                + body
                + pick("", "", "", "", "", "", "", "", "$", "|" + word());
    }

    /** Choices of which one often starts as another does. */
    private String words() {
        return word() + "|" + word() + pick("", "", "|" + word());
    }

    private String word() {
        return pick("a", "a", "b", "b", ".") + (random.nextBoolean() ? word() : "");
    }

    private String alternatives(int depth) {
        return sequence(depth) + (random.nextBoolean() ? "|" + alternatives(depth) : "");
    }

    private String sequence(int depth) {
        return atom(depth)
                + pick(
                        "", "", "", "", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}",
                        "{1,3}?", "{2,}")
                + (random.nextInt(3) == 0 ? sequence(depth) : "");
    }

    private String atom(int depth) {
        return depth > 0 && random.nextInt(4) == 0
                ? "(?:" + alternatives(depth - 1) + ")"
                : pick(
                        "a", "a", "a", "b", "b", "b", "é", "A", ".", "[ab]", "[^a]", "\\d", "\\w",
                        "\\W", "\\S");
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}

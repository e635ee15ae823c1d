package io.flinkgpu.e2e.kernel;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded JSON documents that the kernels have to read and write again without declining. */
final class RandomJson {
    private static final List<String> NAMES = List.of("a", "b", "é", "c d", "c", "", "B", "ab");
    private static final List<String> SCALARS =
            List.of(
                    "0",
                    "-7",
                    "12345678901234567890",
                    "1.50",
                    "-0.001",
                    "true",
                    "false",
                    "null",
                    "\"\"",
                    "\"x\"",
                    "\"\\u00e9\\/\\u001f\\u0022\\uD83D\\uDE00\\u4F1F\"",
                    "\"é{[,:\uD83D\uDE00\"",
                    "\"\\\"a\\\":\\n\"",
                    "\"\\\\\"",
                    "\"\\\\n\\t \"");

    private final Random random = new Random(Long.getLong("flinkgpu.test.seed", 0));

    /** Separated by bars. */
    String documents(int count) {
        return Stream.generate(() -> value(0)).limit(count).collect(Collectors.joining("|"));
    }

    private String value(int depth) {
        int choice = depth > 3 ? 0 : random.nextInt(depth == 0 ? 10 : 4);
        if (choice == 0) {
            return spaced(SCALARS.get(random.nextInt(SCALARS.size())));
        }
        List<String> names =
                new ArrayList<>(NAMES.subList(0, random.nextInt(NAMES.size() - depth)));
        Collections.shuffle(names, random);
        boolean object = choice % 2 == 1;
        return spaced(
                names.stream()
                        .map(
                                name ->
                                        (object ? spaced('"' + name + '"') + ":" : "")
                                                + value(depth + 1))
                        .collect(Collectors.joining(",", object ? "{" : "[", object ? "}" : "]")));
    }

    private String spaced(String text) {
        return random.nextInt(5) == 0 ? "\n " + text + " \t" : text;
    }
}

package io.flinkgpu.e2e.harness;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Formats the generated parts of the manual. */
public final class Markdown {
    private Markdown() {}

    public static String table(List<String> titles, Stream<List<String>> rows) {
        return Stream.concat(Stream.of(titles, Collections.nCopies(titles.size(), "---")), rows)
                .map(Markdown::row)
                .collect(joining("\n"));
    }

    private static String row(List<String> cells) {
        return cells.stream()
                .map(cell -> cell.replace("|", "\\|"))
                .collect(joining(" | ", "| ", " |"));
    }

    /** The names as code, with commas between them. */
    public static String codeList(Collection<String> names) {
        return names.stream().map(Markdown::code).collect(joining(", "));
    }

    public static String code(Object text) {
        return "`" + text + "`";
    }
}

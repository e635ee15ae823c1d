package io.flinkgpu.e2e.kernel;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.Preconditions;

/**
 * One line of a file in {@code kernels/}: a SQL expression over {@link Input} columns.
 *
 * <p>A line {@code # A; B} names the built-in functions of the cases below it, and {@code ##}
 * starts a group that names none. {@code <<a;b>>} makes a case of each choice. {@code ?} in front
 * lets edge values be declined, {@code ~} ordinary ones too, {@code !} says that Flink fails on
 * some ordinary ones, and {@code @ZONE} after that sets the session's time zone.
 */
public record KernelCase(List<String> functions, String sql, String zone, Declines declines) {
    /** What the kernels may decline. */
    enum Declines {
        NOTHING,
        EDGES,
        /** Ordinary rows too, though Flink answers them. */
        QUIRKS,
        /** Flink fails on some ordinary rows. */
        ANYTHING;

        static Declines marked(String mark) {
            return switch (mark) {
                case "? " -> EDGES;
                case "~ " -> QUIRKS;
                case "! " -> ANYTHING;
                default -> NOTHING;
            };
        }
    }

    static final List<String> FILES =
            List.of(
                    "numbers",
                    "logic",
                    "text",
                    "patterns",
                    "json",
                    "json-writing",
                    "encodings",
                    "splits",
                    "time",
                    "nested",
                    "collections");

    private static final Pattern CHOICE = Pattern.compile("<<(.*?)>>(?!>)");
    private static final Pattern LINE = Pattern.compile("([?~!] |)(?:@(\\S+) )?(.*)");
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\\b([a-z]+\\d?)\\b");

    public static List<KernelCase> all() {
        return FILES.stream().flatMap(file -> read(file).stream()).toList();
    }

    static List<KernelCase> read(String file) {
        List<KernelCase> cases = new ArrayList<>();
        List<String> functions = List.of();
        for (String line : lines(file)) {
            if (line.startsWith("#")) {
                functions =
                        line.startsWith("##") ? List.of() : List.of(line.substring(2).split("; "));
            } else if (!line.isBlank()) {
                for (String text : expand(line).toList()) {
                    Matcher parts = LINE.matcher(text);
                    Preconditions.checkState(parts.matches(), text);
                    cases.add(
                            new KernelCase(
                                    functions,
                                    parts.group(3),
                                    Objects.requireNonNullElse(parts.group(2), "UTC"),
                                    Declines.marked(parts.group(1))));
                }
            }
        }
        return cases;
    }

    private static List<String> lines(String file) {
        try (InputStream text = KernelCase.class.getResourceAsStream("/kernels/" + file + ".txt")) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<String> expand(String line) {
        Matcher choice = CHOICE.matcher(line);
        return choice.find()
                ? Stream.of(choice.group(1).split(";", -1))
                        .flatMap(
                                one ->
                                        expand(
                                                line.substring(0, choice.start())
                                                        + one
                                                        + line.substring(choice.end())))
                : Stream.of(line);
    }

    List<String> columns() {
        return TOKEN.matcher(sql)
                .results()
                .map(token -> token.group(1))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /** Many of the columns' names are keywords. */
    String quotedSql() {
        return TOKEN.matcher(sql).replaceAll(token -> token.group(1) == null ? "$0" : "`$0`");
    }

    @Override
    public String toString() {
        return sql + (zone.equals("UTC") ? "" : " in " + zone);
    }
}

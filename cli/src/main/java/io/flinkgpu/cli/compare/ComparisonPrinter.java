package io.flinkgpu.cli.compare;

import io.flinkgpu.benchmarks.session.EngineUse;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Prints the outcome of each comparison as soon as it is known, and a summary of all. */
final class ComparisonPrinter {
    private static final int INDENT = 2;

    private final Path script;
    private final PrintWriter out;
    private final Map<Verdict, Integer> counts = new EnumMap<>(Verdict.class);
    private final Set<EngineUse> engines = EnumSet.noneOf(EngineUse.class);
    private double pluginSeconds;
    private double stockSeconds;

    ComparisonPrinter(Path script, PrintWriter out) {
        this.script = script;
        this.out = out;
    }

    void print(int line, String subject, Outcome outcome) {
        counts.merge(outcome.verdict(), 1, Integer::sum);
        out.printf(Locale.ROOT, "%s:%d: %s%n", script, line, subject);
        indent(outcome.verdict() + ": " + outcome.finding());
        outcome.times().ifPresent(this::print);
        outcome.notes().forEach(this::indent);
        indent(outcome.examples());
        out.println();
        out.flush();
    }

    private void print(Outcome.Times times) {
        pluginSeconds += times.plugin().seconds();
        stockSeconds += times.stock().seconds();
        engines.add(times.plugin().engine());
        indent(
                String.format(
                        Locale.ROOT,
                        "Stock Flink took %.2f s, and the plugin %.2f s on %s.",
                        times.stock().seconds(),
                        times.plugin().seconds(),
                        times.plugin().engine().description()));
    }

    private void indent(String text) {
        out.print(text.indent(INDENT));
    }

    void printSummary() {
        out.println(
                counts.isEmpty()
                        ? "Nothing was compared."
                        : counts.entrySet().stream()
                                .map(count -> count.getValue() + " " + count.getKey())
                                .collect(Collectors.joining(", ", "In all: ", ".")));
        if (!engines.isEmpty()) {
            out.printf(
                    Locale.ROOT,
                    "Stock Flink took %.2f s, and the plugin %.2f s. No table was written, so no sink was checked.%n",
                    stockSeconds,
                    pluginSeconds);
            if (!engines.contains(EngineUse.CUDF) && !engines.contains(EngineUse.MIXED)) {
                out.println(
                        "Nothing ran on a GPU, so neither its answers nor its speed were checked.");
            }
        }
        out.flush();
    }

    boolean foundFault() {
        return counts.containsKey(Verdict.DIFFERENT) || counts.containsKey(Verdict.FAILED);
    }
}

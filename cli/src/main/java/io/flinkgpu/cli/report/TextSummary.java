package io.flinkgpu.cli.report;

import io.flinkgpu.benchmarks.estimate.Estimate;
import io.flinkgpu.cli.report.StatementReport.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.text.WordUtils;

/** Renders a summary for one screen of a terminal. It shortens its lists until it fits. */
final class TextSummary {
    static final int WIDTH = 100;
    static final int HEIGHT = 40;

    private static final int MOST_ENTRIES = 12;
    private static final int LINES_OF_ENTRY = 3;
    private static final int STATEMENTS_PER_ENTRY = 3;
    private static final int LEAST_FIGURE_WIDTH = 11;
    private static final String CUT = "...";

    private final List<String> lines = new ArrayList<>();

    /** How many entries a section may show. */
    private final int entries;

    private TextSummary(String script, ScriptSummary summary, int entries) {
        this.entries = entries;
        paragraph("", script + ": " + summary.headline(), 2);
        summary.total().ifPresent(total -> paragraph("", EstimatePhrases.sentence(total), 2));
        statements(summary);
        summary.sections().stream()
                .filter(section -> !section.findings().isEmpty())
                .forEach(this::section);
        lines.add("");
        paragraph("", summary.footnote(), 2);
        summary.method().ifPresent(method -> paragraph("", method, HEIGHT));
    }

    static String of(String script, ScriptSummary summary) {
        TextSummary text = new TextSummary(script, summary, MOST_ENTRIES);
        while (text.lines.size() > HEIGHT && text.entries > 1) {
            text = new TextSummary(script, summary, text.entries - 1);
        }

        return text.lines.stream()
                .map(line -> line + System.lineSeparator())
                .collect(Collectors.joining());
    }

    /** If not all fit, the slowest are kept, or those that need attention and read the most. */
    private void statements(ScriptSummary summary) {
        List<ScriptSummary.Row> all = summary.statements();
        int shown = Math.min(all.size(), entries == 1 ? 1 : entries * STATEMENTS_PER_ENTRY);
        int width =
                all.stream()
                        .flatMap(row -> summary.figures(row).stream())
                        .mapToInt(String::length)
                        .reduce(LEAST_FIGURE_WIDTH, Math::max);
        lines.add("");
        row("line", "on the GPU", summary.columns(), width, "statement");
        all.stream()
                .sorted(
                        Comparator.comparingDouble(
                                        (ScriptSummary.Row row) ->
                                                -row.estimate().map(Estimate::stock).orElse(0.0))
                                .thenComparing(row -> row.verdict() == Verdict.GPU)
                                .thenComparingDouble(
                                        row -> -row.read().orElse(Volume.NONE).bytes()))
                .limit(shown)
                .sorted(Comparator.comparingInt(ScriptSummary.Row::line))
                .forEach(
                        row ->
                                row(
                                        String.valueOf(row.line()),
                                        row.place(),
                                        summary.figures(row),
                                        width,
                                        row.title()));
        if (shown < all.size()) {
            lines.add("       and %d more".formatted(all.size() - shown));
        }
    }

    private void row(String line, String place, List<String> figures, int width, String title) {
        String cells =
                figures.stream()
                        .map(figure -> " ".repeat(width - figure.length()) + figure)
                        .collect(Collectors.joining("  "));
        String row = "%5s  %-18s %s  %s".formatted(line, place, cells, title);
        lines.add(length(row) > WIDTH ? cut(row) : row);
    }

    private void section(ScriptSummary.Section section) {
        int count = section.findings().size();
        lines.add("");
        lines.add(
                section.title()
                        + (count > entries
                                ? " (%d of %d; see --format html)".formatted(entries, count)
                                : "")
                        + ":");
        for (Finding finding : section.findings().subList(0, Math.min(entries, count))) {
            String margin = finding.volume().map(volume -> "%11s  ".formatted(volume)).orElse("  ");
            paragraph(margin, finding.describe(), LINES_OF_ENTRY);
            finding.advice().ifPresent(advice -> paragraph(" ".repeat(margin.length()), advice, 2));
        }
    }

    /**
     * @param margin starts the first line, and the others are indented as far
     */
    private void paragraph(String margin, String text, int mostLines) {
        List<String> wrapped =
                WordUtils.wrap(text.replaceAll("\\s+", " "), WIDTH - margin.length(), "\n", true)
                        .lines()
                        .toList();
        int shown = Math.min(mostLines, wrapped.size());
        for (int i = 0; i < shown; i++) {
            String line = (i == 0 ? margin : " ".repeat(margin.length())) + wrapped.get(i);
            lines.add(i == shown - 1 && shown < wrapped.size() ? cut(line) : line);
        }
    }

    private static String cut(String line) {
        return line.substring(
                        0, line.offsetByCodePoints(0, Math.min(length(line), WIDTH - CUT.length())))
                + CUT;
    }

    private static int length(String line) {
        return line.codePointCount(0, line.length());
    }
}

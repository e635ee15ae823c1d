package io.flinkgpu.cli.report;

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
    private static final String ROW = "%5s  %-18s %11s  %s";
    private static final String CUT = "...";

    private final List<String> lines = new ArrayList<>();

    /** How many entries a section may show. */
    private final int entries;

    private TextSummary(String script, ScriptSummary summary, int entries) {
        this.entries = entries;
        paragraph("", script + ": " + summary.headline(), 2);
        statements(summary.statements());
        summary.sections().stream()
                .filter(section -> !section.findings().isEmpty())
                .forEach(this::section);
        lines.add("");
        paragraph("", summary.footnote(), 2);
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

    /** If not all fit, those that need attention and read the most are kept. */
    private void statements(List<ScriptSummary.Row> all) {
        lines.add("");
        lines.add(ROW.formatted("line", "on the GPU", "reads", "statement"));
        int shown = Math.min(all.size(), entries == 1 ? 1 : entries * STATEMENTS_PER_ENTRY);
        all.stream()
                .sorted(
                        Comparator.comparing(
                                        (ScriptSummary.Row row) -> row.verdict() == Verdict.GPU)
                                .thenComparingDouble(
                                        row -> -row.read().orElse(Volume.NONE).bytes()))
                .limit(shown)
                .sorted(Comparator.comparingInt(ScriptSummary.Row::line))
                .map(
                        row ->
                                ROW.formatted(
                                        row.line(),
                                        row.place(),
                                        row.read().map(Volume::toString).orElse(""),
                                        row.title()))
                .forEach(row -> lines.add(length(row) > WIDTH ? cut(row) : row));
        if (shown < all.size()) {
            lines.add("       and %d more".formatted(all.size() - shown));
        }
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

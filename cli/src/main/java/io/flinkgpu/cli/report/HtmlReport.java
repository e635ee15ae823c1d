package io.flinkgpu.cli.report;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.runtime.stage.StepMetric;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.text.StringEscapeUtils;

/**
 * Renders a script's plans and measurements as an HTML page that draws each plan as a tree. The
 * page has no JavaScript, and loads nothing.
 */
final class HtmlReport {
    private static final int PREVIEW_LENGTH = 70;

    /** Further entries of a list in the summary are folded away. */
    private static final int OPEN_FINDINGS = 4;

    private final StringBuilder page = new StringBuilder();

    private HtmlReport() {}

    static String of(ScriptReport content) throws IOException {
        String script = content.script();
        List<StatementReport> statements = content.statements();
        HtmlReport report = new HtmlReport();
        report.add(
                """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>%s - flink-gpu</title>
            """,
                script);
        try (InputStream style =
                requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
            report.page
                    .append("<style>\n")
                    .append(new String(style.readAllBytes(), StandardCharsets.UTF_8))
                    .append("</style>\n");
        }
        report.add("</head><body><h1>%s</h1>\n", script);
        if (content.isEmpty()) {
            report.add("<p>There is no query and no insert.</p>");
        } else {
            content.summary().ifPresent(report::summary);
        }
        if (!statements.isEmpty()) {
            report.legend(statements);
        }
        statements.forEach(report::statement);
        report.add("</body></html>\n");
        return report.page.toString();
    }

    /** All text comes through here, as values, and is escaped. */
    private void add(String markup, Object... values) {
        page.append(
                markup.formatted(
                        Arrays.stream(values)
                                .map(value -> StringEscapeUtils.escapeHtml4(value.toString()))
                                .toArray()));
    }

    private void summary(ScriptSummary summary) {
        add("<div class=\"overview\"><p class=\"headline\">%s</p>\n", summary.headline());
        summary.total()
                .ifPresent(
                        total ->
                                add(
                                        "<p class=\"headline\">%s</p>\n",
                                        EstimatePhrases.sentence(total)));
        add(
                "<div class=\"rows\" tabindex=\"0\"><table><tr><th class=\"amount\">line</th><th>on the GPU</th>");
        summary.columns().forEach(head -> add("<th class=\"amount\">%s</th>", head));
        add("<th>statement</th></tr>\n");
        for (ScriptSummary.Row row : summary.statements()) {
            add(
                    "<tr><td class=\"amount\">%s</td><td><span class=\"verdict %s\">%s</span></td>",
                    row.line(), style(row.verdict()), row.place());
            summary.figures(row).forEach(figure -> add("<td class=\"amount\">%s</td>", figure));
            add("<td class=\"title\"><code>%s</code></td></tr>\n", row.title());
        }
        add("</table></div>\n");
        summary.sections().stream()
                .filter(section -> !section.findings().isEmpty())
                .forEach(this::section);
        add("<p class=\"footnote\">%s</p>\n", summary.footnote());
        summary.method().ifPresent(method -> add("<p class=\"footnote\">%s</p>\n", method));
        add("</div>\n");
    }

    private static String style(StatementReport.Verdict verdict) {
        return switch (verdict) {
            case GPU -> "gpu";
            case PARTLY -> "gpu partly";
            case FLINK -> "flink";
            case SKIPPED -> "skipped";
            case FAILED -> "failed";
        };
    }

    private void section(ScriptSummary.Section section) {
        List<Finding> all = section.findings();
        add("<h2 class=\"%s\">%s</h2>", section.key(), section.title());
        all.stream().limit(OPEN_FINDINGS).forEach(this::finding);
        if (all.size() > OPEN_FINDINGS) {
            add("<details><summary>%s more</summary>", all.size() - OPEN_FINDINGS);
            all.stream().skip(OPEN_FINDINGS).forEach(this::finding);
            add("</details>\n");
        }
    }

    private void finding(Finding finding) {
        add("<div class=\"finding\">");
        finding.volume().ifPresent(volume -> add("<span class=\"amount\">%s</span>", volume));
        add("<p>%s", finding.describe());
        finding.advice().ifPresent(advice -> add(" <span class=\"remedy\">%s</span>", advice));
        add("</p></div>\n");
    }

    private void legend(List<StatementReport> statements) {
        add(
                """
            <p class="legend"><span class="gpu">GPU operator</span> <span class="gpu partly">GPU operator with expressions on the host</span>
            <span class="conversion">conversion</span> <span class="flink">Flink's operator</span> Rows flow upwards.%s</p>
            """,
                statements.stream().anyMatch(statement -> statement.run().isPresent())
                        ? " A node's time is summed over its tasks, and its bar shows its share."
                        : "");
    }

    private void statement(StatementReport statement) {
        add(
                "<section><h2>Line %s</h2><pre>%s</pre><p class=\"summary\">%s</p>\n",
                statement.statement().line(), statement.statement().text(), statement.summary());
        ReportPhrases.warnings(statement)
                .forEach(warning -> add("<p class=\"note\">%s</p>\n", warning));
        statement.run().ifPresent(run -> add("<p class=\"run\">%s</p>\n", ReportPhrases.of(run)));
        statement.assessment().ifPresent(this::stages);
        statement
                .plan()
                .ifPresent(
                        plan -> {
                            add("<div class=\"plan\" tabindex=\"0\">");
                            level(statement, plan.roots(), new HashSet<>());
                            add("</div>");
                        });
        add("</section>\n");
    }

    private void stages(StatementReport.Assessment assessment) {
        add(
                "<p class=\"run\">%s</p><table class=\"stages\"><tr>",
                EstimatePhrases.sentence(assessment.estimate()));
        EstimatePhrases.STAGE_COLUMNS.forEach(head -> add("<th>%s</th>", head));
        for (List<String> stage : EstimatePhrases.stages(assessment.stock())) {
            add("</tr>\n<tr>");
            stage.forEach(cell -> add("<td>%s</td>", cell));
        }
        add("</tr></table>\n");
    }

    private void level(StatementReport statement, List<Integer> ids, Set<Integer> shown) {
        if (ids.isEmpty()) {
            return;
        }
        add("<ul>");
        for (int id : ids) {
            PlanReport.Node node = statement.plan().orElseThrow().node(id);
            boolean partly = node.place() != PlanReport.Place.FLINK && !node.reasons().isEmpty();
            add(
                    "<li><div class=\"node %s%s\"><b>%s</b> <small>[%s]</small>",
                    node.place().name().toLowerCase(Locale.ROOT),
                    partly ? " partly" : "",
                    node.name(),
                    id);
            if (shown.add(id)) {
                details(node);
                ReportPhrases.expectations(statement, node)
                        .forEach(phrase -> add("<p class=\"expected\">%s</p>", phrase));
                statement.run().ifPresent(run -> measurements(run, node));
                add("</div>\n");
                level(statement, node.inputs(), shown);
            } else {
                add("<p>the same node as on the left</p></div>\n");
            }
            add("</li>");
        }
        add("</ul>");
    }

    private void details(PlanReport.Node node) {
        String terms = ReportPhrases.terms(node);
        if (terms.codePointCount(0, terms.length()) > PREVIEW_LENGTH) {
            add(
                    "<details><summary><code>%s...</code></summary><code>%s</code></details>",
                    terms.substring(0, terms.offsetByCodePoints(0, PREVIEW_LENGTH)), terms);
        } else if (!terms.isEmpty()) {
            add("<p><code>%s</code></p>", terms);
        }
        ReportPhrases.notes(node).forEach(note -> add("<p class=\"note\">%s</p>", note));
    }

    private void measurements(StatementReport.Run run, PlanReport.Node node) {
        Map<StepMetric, Long> counts = run.counts(node);
        if (!counts.isEmpty()) {
            long total =
                    run.steps().stream()
                            .mapToLong(step -> step.counts().getOrDefault(StepMetric.TIME, 0L))
                            .sum();
            add(
                    "<p class=\"figures\">%s</p><div class=\"bar\"><div style=\"width:%s%%\"></div></div>",
                    ReportPhrases.of(counts),
                    Math.round(
                            100.0 * counts.getOrDefault(StepMetric.TIME, 0L) / Math.max(1, total)));
        }
    }
}

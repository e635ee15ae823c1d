package io.flinkgpu.cli.report;

import io.flinkgpu.hook.PlanReport;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Renders a script's plans and measurements as text for a terminal. The first column says where
 * each node runs.
 */
final class TextReport {
    private final StringBuilder text = new StringBuilder();

    private TextReport() {}

    static String of(ScriptReport content) {
        String script = content.script();
        if (content.isEmpty()) {
            return "%s has no query and no insert.%n".formatted(script);
        }
        TextReport report = new TextReport();
        content.summary()
                .ifPresent(
                        summary ->
                                report.text
                                        .append(TextSummary.of(script, summary))
                                        .append(
                                                content.statements().isEmpty()
                                                        ? ""
                                                        : System.lineSeparator()));
        for (StatementReport statement : content.statements()) {
            report.text.append(
                    "-- %s:%d%n%s%n%n"
                            .formatted(
                                    script,
                                    statement.statement().line(),
                                    statement.statement().text()));
            Set<Integer> shown = new HashSet<>();
            statement
                    .plan()
                    .ifPresent(
                            plan ->
                                    plan.roots()
                                            .forEach(
                                                    root ->
                                                            report.tree(
                                                                    statement,
                                                                    plan.node(root),
                                                                    "",
                                                                    shown)));
            ReportPhrases.warnings(statement)
                    .forEach(warning -> report.text.append("%s%n".formatted(warning)));
            report.text.append("%s%n".formatted(statement.summary()));
            statement
                    .run()
                    .ifPresent(run -> report.text.append("%s%n".formatted(ReportPhrases.of(run))));
            statement.assessment().ifPresent(report::stages);
            report.text.append(System.lineSeparator());
        }
        return report.text.toString();
    }

    private void stages(StatementReport.Assessment assessment) {
        text.append("%s%n".formatted(EstimatePhrases.sentence(assessment.estimate())));
        Stream.concat(
                        Stream.of(EstimatePhrases.STAGE_COLUMNS),
                        EstimatePhrases.stages(assessment.stock()).stream())
                .forEach(cells -> text.append("%10s %6s  %-50s  %s%n".formatted(cells.toArray())));
    }

    private void tree(
            StatementReport statement, PlanReport.Node node, String indent, Set<Integer> shown) {
        String place =
                switch (node.place()) {
                    case GPU -> "GPU";
                    case CONVERSION -> "<->";
                    case FLINK -> "Flink";
                };
        String head = indent + node.name() + "[" + node.id() + "] ";
        if (!shown.add(node.id())) {
            line(place, head + "as above");
            return;
        }
        line(place, head + ReportPhrases.terms(node));
        ReportPhrases.notes(node).forEach(note -> line("", indent + "  ! " + note));
        ReportPhrases.expectations(statement, node)
                .forEach(phrase -> line("", indent + "  ~ " + phrase));
        statement
                .run()
                .map(run -> ReportPhrases.of(run.counts(node)))
                .filter(figures -> !figures.isEmpty())
                .ifPresent(figures -> line("", indent + "  = " + figures));
        PlanReport plan = statement.plan().orElseThrow();
        node.inputs().forEach(input -> tree(statement, plan.node(input), indent + "  ", shown));
    }

    private void line(String place, String content) {
        text.append("%-6s %s%n".formatted(place, content.stripTrailing()));
    }
}

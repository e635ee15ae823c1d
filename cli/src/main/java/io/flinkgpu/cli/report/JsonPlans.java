package io.flinkgpu.cli.report;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.compat.JsonObject;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.memory.MemoryMetric;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Renders a script's plans and measurements as JSON, for other programs to read. */
final class JsonPlans {
    private JsonPlans() {}

    static String of(ScriptReport report) {
        JsonObject root = new JsonObject().put("script", report.script());
        report.summary().ifPresent(summary -> describe(summary, root.putObject("summary")));
        List<Object> all = root.putArray("statements");
        for (StatementReport statement : report.statements()) {
            JsonObject json =
                    new JsonObject()
                            .put("line", statement.statement().line())
                            .put("sql", statement.statement().text())
                            .put("summary", statement.summary());
            all.add(json);
            statement
                    .assessment()
                    .ifPresent(
                            made ->
                                    json.put("stock", made.stock())
                                            .put("seconds", made.estimate()));
            statement
                    .run()
                    .ifPresent(
                            run -> {
                                JsonObject job =
                                        json.putObject("run")
                                                .put("seconds", run.seconds())
                                                .put("engine", EngineUse.of(run.job()).label())
                                                .put(
                                                        "hostEvaluatedRows",
                                                        run.job().hostEvaluatedRows());
                                Arrays.stream(MemoryMetric.values())
                                        .forEach(
                                                metric ->
                                                        job.put(
                                                                metric.toString(),
                                                                run.job().count(metric)));
                            });
            List<Object> roots = json.putArray("roots");
            List<Object> nodes = json.putArray("nodes");
            statement
                    .plan()
                    .ifPresent(
                            plan -> {
                                plan.roots().forEach(roots::add);
                                plan.nodes().forEach(node -> nodes.add(describe(node, statement)));
                            });
        }
        return root.toPrettyString() + System.lineSeparator();
    }

    private static JsonObject describe(PlanReport.Node node, StatementReport statement) {
        JsonObject json = new JsonObject();
        json.put("id", node.id()).put("name", node.name()).put("place", name(node.place()));
        node.inputs().forEach(json.putArray("inputs")::add);
        node.terms().forEach(json.putObject("terms")::put);
        node.reasons().stream().map(Reason::toString).forEach(json.putArray("notes")::add);
        statement
                .forecast()
                .map(forecast -> forecast.of(node))
                .ifPresent(
                        expected ->
                                describe(
                                        Volume.of(expected),
                                        json.putObject("estimate")
                                                .put("rows", Math.round(expected.rows()))));
        statement
                .run()
                .map(run -> run.counts(node))
                .filter(counts -> !counts.isEmpty())
                .ifPresent(
                        counts -> {
                            JsonObject measured = json.putObject("measured");
                            counts.forEach(
                                    (metric, count) -> measured.put(metric.toString(), count));
                        });
        return json;
    }

    private static void describe(ScriptSummary summary, JsonObject json) {
        json.put("headline", summary.headline());
        summary.total().ifPresent(total -> json.put("seconds", total));
        summary.method().ifPresent(method -> json.put("method", method));
        List<Object> statements = json.putArray("statements");
        for (ScriptSummary.Row row : summary.statements()) {
            JsonObject statement =
                    new JsonObject().put("line", row.line()).put("verdict", name(row.verdict()));
            row.read().ifPresent(volume -> describe(volume, statement));
            statements.add(statement);
        }
        for (ScriptSummary.Section section : summary.sections()) {
            json.put(section.key(), section.findings().stream().map(JsonPlans::describe).toList());
        }
        json.put("standIns", summary.standIns());
    }

    private static JsonObject describe(Finding finding) {
        JsonObject json =
                new JsonObject()
                        .put("lines", finding.lines())
                        .put("subjects", finding.subjects())
                        .put("cause", finding.reason().cause())
                        .put("figures", finding.reason().figures())
                        .put("remedy", finding.reason().remedy());
        finding.volume().ifPresent(volume -> describe(volume, json));
        return json;
    }

    private static void describe(Volume volume, JsonObject json) {
        json.put("bytes", Math.round(volume.bytes())).put("basis", name(volume.basis()));
    }

    private static String name(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

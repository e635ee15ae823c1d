package io.flinkgpu.cli.report;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.compat.JsonObject;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.runtime.memory.MemoryMetric;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Renders a script's plans and measurements as JSON, for other programs to read. */
final class JsonPlans {
    private JsonPlans() {}

    static String of(String script, List<StatementReport> statements) {
        JsonObject root = new JsonObject().put("script", script);
        List<Object> all = root.putArray("statements");
        for (StatementReport statement : statements) {
            JsonObject json =
                    new JsonObject()
                            .put("line", statement.statement().line())
                            .put("sql", statement.statement().text())
                            .put("summary", statement.summary());
            all.add(json);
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
        json.put("id", node.id())
                .put("name", node.name())
                .put("place", node.place().name().toLowerCase(Locale.ROOT));
        node.inputs().forEach(json.putArray("inputs")::add);
        node.terms().forEach(json.putObject("terms")::put);
        node.notes().forEach(json.putArray("notes")::add);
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
}

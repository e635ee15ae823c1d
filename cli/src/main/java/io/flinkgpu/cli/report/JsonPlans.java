package io.flinkgpu.cli.report;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.runtime.memory.MemoryMetric;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** Renders a script's plans and measurements as JSON, for other programs to read. */
final class JsonPlans {
    private JsonPlans() {}

    static String of(String script, List<StatementReport> statements) {
        ObjectNode root = new ObjectMapper().createObjectNode().put("script", script);
        ArrayNode all = root.putArray("statements");
        for (StatementReport statement : statements) {
            ObjectNode json =
                    all.addObject()
                            .put("line", statement.statement().line())
                            .put("sql", statement.statement().text())
                            .put("summary", statement.summary());
            statement
                    .run()
                    .ifPresent(
                            run -> {
                                ObjectNode job =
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
            ArrayNode roots = json.putArray("roots");
            ArrayNode nodes = json.putArray("nodes");
            statement
                    .plan()
                    .ifPresent(
                            plan -> {
                                plan.roots().forEach(roots::add);
                                plan.nodes()
                                        .forEach(node -> fill(nodes.addObject(), node, statement));
                            });
        }
        return root.toPrettyString() + System.lineSeparator();
    }

    private static void fill(ObjectNode json, PlanReport.Node node, StatementReport statement) {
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
                            ObjectNode measured = json.putObject("measured");
                            counts.forEach(
                                    (metric, count) -> measured.put(metric.toString(), count));
                        });
    }
}

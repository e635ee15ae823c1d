package io.flinkgpu.planner.rewrite;

import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.PlanReport.Place;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.StagePart;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecEdge;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;

/** Describes a mixed plan, under the ids of its exec nodes. */
final class PlanReporter {
    private final Map<RelNode, String> reasons;
    private final Map<Integer, PlanReport.Node> nodes = new LinkedHashMap<>();

    private PlanReporter(Map<RelNode, String> reasons) {
        this.reasons = reasons;
    }

    /** The graph is as Flink has made it from the roots, with an exec node for each node. */
    static PlanReport of(List<RelNode> roots, Map<RelNode, String> reasons, ExecNodeGraph graph) {
        PlanReporter reporter = new PlanReporter(reasons);
        reporter.visit(roots, graph.getRootNodes());
        return new PlanReport(List.copyOf(reporter.nodes.values()), ids(graph.getRootNodes()));
    }

    private void visit(List<RelNode> physical, List<ExecNode<?>> translated) {
        for (int i = 0; i < physical.size(); i++) {
            ExecNode<?> node = translated.get(i);
            if (!nodes.containsKey(node.getId())) {
                List<ExecNode<?>> inputs =
                        node.getInputEdges().stream()
                                .<ExecNode<?>>map(ExecEdge::getSource)
                                .toList();
                nodes.put(node.getId(), describe(physical.get(i), node.getId(), ids(inputs)));
                visit(physical.get(i).getInputs(), inputs);
            }
        }
    }

    private PlanReport.Node describe(RelNode node, int id, List<Integer> inputs) {
        String name = node.getRelTypeName().replaceFirst("^BatchPhysical", "");
        Map<String, String> terms = new LinkedHashMap<>();
        GpuNode.Label.like(name, node)
                .terms()
                .forEach((term, value) -> terms.put(term, String.valueOf(value)));
        if (!(node instanceof GpuNode gpu)) {
            return new PlanReport.Node(
                    id,
                    name,
                    Place.FLINK,
                    terms,
                    List.of(String.valueOf(reasons.get(node))),
                    inputs);
        }
        boolean converts =
                gpu.stagePart() instanceof StagePart.FromRows
                        || gpu.stagePart() instanceof StagePart.ToRows;
        return new PlanReport.Node(
                id,
                name,
                converts ? Place.CONVERSION : Place.GPU,
                terms,
                gpu.label().hostExpressions(),
                inputs);
    }

    private static List<Integer> ids(List<ExecNode<?>> nodes) {
        return nodes.stream().map(ExecNode::getId).toList();
    }
}

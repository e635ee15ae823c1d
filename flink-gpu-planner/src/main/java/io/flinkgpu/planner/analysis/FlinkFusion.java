package io.flinkgpu.planner.analysis;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraphGenerator;
import org.apache.flink.table.planner.plan.nodes.exec.processor.AdaptiveJoinProcessor;
import org.apache.flink.table.planner.plan.nodes.exec.processor.ExecNodeGraphProcessor;
import org.apache.flink.table.planner.plan.nodes.exec.processor.ProcessorContext;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;

/**
 * Finds the nodes that stock Flink would fuse into multiple-input operators, by running Flink's own
 * processors on a graph of exec nodes that is then thrown away.
 */
final class FlinkFusion {
    private final PlannerBase planner;
    private final Map<RelNode, ExecNode<?>> execNodes = new IdentityHashMap<>();

    /** The members of a multiple-input node can no longer be reached from the roots. */
    private final Set<ExecNode<?>> unfused = new HashSet<>();

    /**
     * @param planner a stock planner whose environment runs nothing
     */
    FlinkFusion(List<RelNode> roots, PlannerBase planner) {
        this.planner = planner;
        ExecNodeGraph graph =
                new ExecNodeGraphGenerator()
                        .generate(roots.stream().map(FlinkPhysicalRel.class::cast).toList(), false);
        for (int i = 0; i < roots.size(); i++) {
            pair(roots.get(i), graph.getRootNodes().get(i));
        }
        for (ExecNodeGraphProcessor processor :
                JavaScalaConversionUtil.toJava(planner.getExecNodeGraphProcessors())) {
            // That one replaces joins, which would then seem to be fused.
            if (!(processor instanceof AdaptiveJoinProcessor)) {
                graph = processor.process(graph, new ProcessorContext(planner));
            }
        }
        graph.getRootNodes().forEach(this::reach);
    }

    private void pair(RelNode node, ExecNode<?> translated) {
        if (execNodes.put(node, translated) == null) {
            for (int i = 0; i < node.getInputs().size(); i++) {
                pair(node.getInput(i), translated.getInputEdges().get(i).getSource());
            }
        }
    }

    private void reach(ExecNode<?> node) {
        if (unfused.add(node)) {
            node.getInputEdges().forEach(edge -> reach(edge.getSource()));
        }
    }

    boolean isFused(RelNode node) {
        return !unfused.contains(execNodes.get(node));
    }

    /** Whether an input of a fused node is a member of the same operator. */
    boolean isInternal(RelNode node, int input) {
        return !unfused.contains(source(node, input));
    }

    /** Whether an input of a fused node is a source of the kind that Flink chains to it. */
    boolean isChainableSource(RelNode node, int input) {
        ExecNode<?> source = source(node, input);
        return source.getInputEdges().isEmpty()
                && source.translateToPlan(planner) instanceof SourceTransformation;
    }

    private ExecNode<?> source(RelNode node, int input) {
        return requireNonNull(execNodes.get(node)).getInputEdges().get(input).getSource();
    }
}

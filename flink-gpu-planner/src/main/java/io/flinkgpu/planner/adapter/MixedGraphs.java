package io.flinkgpu.planner.adapter;

import io.flinkgpu.planner.plan.ToRowsNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.exec.ExecEdge;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecExchange;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecExecutionOrderEnforcer;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecMultipleInput;
import org.apache.flink.table.planner.plan.nodes.exec.processor.ExecNodeGraphProcessor;
import org.apache.flink.table.planner.plan.nodes.exec.processor.MultipleInputNodeCreationProcessor;
import org.apache.flink.table.planner.plan.nodes.exec.processor.ProcessorContext;

/**
 * Runs Flink's last rewrites of a plan, such as its fusion of operators, in a way that leaves the
 * GPU nodes intact.
 */
@Internal
public final class MixedGraphs {
    private MixedGraphs() {}

    /**
     * Flink's multiple-input fusion would absorb GPU nodes, which it cannot translate, so in a
     * statement that has some, only what needs it is fused.
     */
    public static ExecNodeGraph process(
            ExecNodeGraph graph,
            List<ExecNodeGraphProcessor> processors,
            ProcessorContext context) {
        List<ExecNode<?>> roots = graph.getRootNodes();
        Set<ExecNode<?>> mixed = connectedToGpuNodes(roots);
        List<ExecNode<?>> processed = new ArrayList<>(roots);
        for (boolean withGpuNodes : List.of(false, true)) {
            int[] part =
                    IntStream.range(0, roots.size())
                            .filter(i -> mixed.contains(roots.get(i)) == withGpuNodes)
                            .toArray();
            if (part.length > 0) {
                ExecNodeGraph statements =
                        new ExecNodeGraph(
                                Arrays.stream(part).<ExecNode<?>>mapToObj(roots::get).toList());
                Iterator<ExecNode<?>> results =
                        process(statements, withGpuNodes, processors, context)
                                .getRootNodes()
                                .iterator();
                Arrays.stream(part).forEach(i -> processed.set(i, results.next()));
            }
        }
        return new ExecNodeGraph(graph.getFlinkVersion(), processed);
    }

    /** The nodes of the statements that have GPU nodes, or share a node with such a statement. */
    private static Set<ExecNode<?>> connectedToGpuNodes(List<ExecNode<?>> roots) {
        List<Set<ExecNode<?>>> statements =
                roots.stream().map(root -> nodes(List.of(root))).toList();
        Set<ExecNode<?>> connected = new HashSet<>();
        int before = -1;
        while (connected.size() > before) {
            before = connected.size();
            for (Set<ExecNode<?>> statement : statements) {
                if (statement.stream()
                        .anyMatch(
                                node -> node instanceof GpuExecNode || connected.contains(node))) {
                    connected.addAll(statement);
                }
            }
        }
        return connected;
    }

    private static ExecNodeGraph process(
            ExecNodeGraph graph,
            boolean mixed,
            List<ExecNodeGraphProcessor> processors,
            ProcessorContext context) {
        ExecNodeGraph processed = graph;
        for (ExecNodeGraphProcessor processor : processors) {
            if (mixed && processor instanceof MultipleInputNodeCreationProcessor) {
                Map<ExecNode<?>, ExecNode<?>> fused = new IdentityHashMap<>();
                replaceInputs(
                        processed,
                        input ->
                                input instanceof BatchExecExecutionOrderEnforcer
                                        ? fused.computeIfAbsent(
                                                input, enforcer -> fuse(enforcer, context))
                                        : input);
            } else {
                processed = processor.process(processed, context);
            }
        }
        if (mixed) {
            replaceInputs(processed, MixedGraphs::withoutExchangeOfBatches);
        }
        return processed;
    }

    /**
     * A scan with dynamic partition pruning waits for its filter only if it is fused with the node
     * that receives that.
     */
    private static ExecNode<?> fuse(ExecNode<?> enforcer, ProcessorContext context) {
        List<ExecEdge> edges = List.copyOf(enforcer.getInputEdges());
        ExecNode<?> fused =
                new BatchExecMultipleInput(
                        context.getPlanner().getTableConfig(),
                        enforcer.getInputProperties(),
                        enforcer,
                        List.of(enforcer),
                        edges,
                        enforcer.getDescription());
        fused.setInputEdges(
                edges.stream()
                        .map(
                                edge ->
                                        ExecEdge.builder()
                                                .source(edge.getSource())
                                                .target(fused)
                                                .build())
                        .toList());
        return fused;
    }

    /**
     * Flink adds an exchange to make a shared input block. GPU nodes share only exchanges, which
     * block already.
     */
    private static ExecNode<?> withoutExchangeOfBatches(ExecNode<?> input) {
        return input instanceof BatchExecExchange
                        && input.getInputEdges().get(0).getSource() instanceof GpuExecNode producer
                        && !(producer.planNode() instanceof ToRowsNode)
                ? producer
                : input;
    }

    private static void replaceInputs(ExecNodeGraph graph, UnaryOperator<ExecNode<?>> replacement) {
        for (ExecNode<?> node : nodes(graph.getRootNodes())) {
            for (int i = 0; i < node.getInputEdges().size(); i++) {
                ExecNode<?> input = node.getInputEdges().get(i).getSource();
                ExecNode<?> replaced = replacement.apply(input);
                if (replaced != input) {
                    node.replaceInputEdge(
                            i, ExecEdge.builder().source(replaced).target(node).build());
                }
            }
        }
    }

    private static Set<ExecNode<?>> nodes(List<ExecNode<?>> roots) {
        Set<ExecNode<?>> seen = new LinkedHashSet<>(roots);
        Deque<ExecNode<?>> open = new ArrayDeque<>(seen);
        while (!open.isEmpty()) {
            open.pop().getInputEdges().stream()
                    .map(ExecEdge::getSource)
                    .filter(seen::add)
                    .forEach(open::push);
        }
        return seen;
    }
}

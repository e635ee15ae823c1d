package io.flinkgpu.planner.workers;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.operators.ResourceSpec;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.graph.StreamingJobGraphGenerator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.apache.flink.table.planner.delegation.BatchPlanner;
import org.apache.flink.table.planner.delegation.DefaultExecutor;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.utils.DummyStreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Makes each task of a job in a mixed cluster ask for the right kind of slot: one on a GPU worker,
 * or one on a CPU worker.
 *
 * <p>The adaptive batch scheduler ignores slot sharing groups. It adds up the resources of chained
 * operators, and refuses a job in which any operator has none. So the head of each chain asks for
 * the slot, and the others for zero.
 */
@Internal
public final class SlotRequests {
    private SlotRequests() {}

    /** Does what the planner's own translation does, which also takes a stand-in environment. */
    public static List<Transformation<?>> translate(
            ExecNodeGraph graph, BatchPlanner planner, MixedCluster cluster) {
        planner.beforeTranslation();
        SinkEnvironment environment = new SinkEnvironment(planner.getExecEnv());
        BatchPlanner translator =
                new BatchPlanner(
                        new DefaultExecutor(environment),
                        planner.getTableConfig(),
                        planner.moduleManager(),
                        planner.functionCatalog(),
                        planner.catalogManager(),
                        planner.getFlinkContext().getClassLoader());
        List<Transformation<?>> roots = new ArrayList<>();
        graph.getRootNodes().forEach(root -> roots.add(root.translateToPlan(translator)));
        roots.addAll(translator.extraTransformations());
        planner.afterTranslation();

        List<Transformation<?>> unexpanded =
                roots.stream()
                        .flatMap(
                                root ->
                                        root instanceof SinkTransformation
                                                ? root.getInputs().stream()
                                                : Stream.of(root))
                        .toList();
        StreamGraph trial =
                (StreamGraph)
                        new DefaultExecutor(planner.getExecEnv())
                                .createPipeline(
                                        unexpanded,
                                        planner.getTableConfig().getConfiguration(),
                                        null);
        Map<Integer, ResourceSpec> slots = slotsOfHeads(trial, cluster);
        for (Transformation<?> operator : everyOperator(roots)) {
            ResourceSpec asked =
                    operator instanceof SinkTransformation
                            ? cluster.cpuSlot()
                            : slots.getOrDefault(operator.getId(), ResourceSpec.ZERO);
            operator.setResources(asked, asked);
        }
        environment.slot = cluster.cpuSlot();
        return roots;
    }

    /** The kinds of slot that a translated plan asks for. */
    static Set<ResourceSpec> of(List<Transformation<?>> roots) {
        return everyOperator(roots).stream()
                .map(Transformation::getMinResources)
                .filter(asked -> !asked.equals(ResourceSpec.ZERO))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static Set<Transformation<?>> everyOperator(List<Transformation<?>> roots) {
        Set<Transformation<?>> seen = new LinkedHashSet<>();
        Deque<Transformation<?>> open = new ArrayDeque<>(roots);
        while (!open.isEmpty()) {
            Transformation<?> next = open.pop();
            if (seen.add(next)) {
                open.addAll(next.getInputs());
            }
        }
        return seen;
    }

    private static Map<Integer, ResourceSpec> slotsOfHeads(
            StreamGraph graph, MixedCluster cluster) {
        Map<Integer, ResourceSpec> slots = new HashMap<>();
        for (StreamNode node : graph.getStreamNodes()) {
            // Flink chains such a source to an operator with several inputs, and ignores its
            // request.
            if (StreamingJobGraphGenerator.isChainableSource(node, graph)) {
                continue;
            }
            if (node.getMinResources().equals(cluster.gpuSlot())) {
                slots.put(head(node, graph), cluster.gpuSlot());
            } else {
                slots.putIfAbsent(head(node, graph), cluster.cpuSlot());
            }
        }
        return slots;
    }

    private static int head(StreamNode node, StreamGraph graph) {
        for (StreamEdge input : node.getInEdges()) {
            if (StreamingJobGraphGenerator.isChainable(input, graph)) {
                return head(graph.getSourceVertex(input), graph);
            }
        }
        return node.getId();
    }

    /**
     * A sink adds its writer and committer here as the job is submitted. Each becomes a CPU task.
     */
    private static final class SinkEnvironment extends DummyStreamExecutionEnvironment {
        private @Nullable ResourceSpec slot;

        SinkEnvironment(StreamExecutionEnvironment real) {
            super(real);
        }

        @Override
        public void addOperator(Transformation<?> operator) {
            super.addOperator(operator);
            if (slot != null && operator instanceof PhysicalTransformation<?> physical) {
                physical.setChainingStrategy(ChainingStrategy.HEAD);
                physical.setResources(slot, slot);
            }
        }
    }
}

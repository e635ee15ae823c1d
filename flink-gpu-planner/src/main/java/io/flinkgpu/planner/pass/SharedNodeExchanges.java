package io.flinkgpu.planner.pass;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ProbingNode;
import io.flinkgpu.planner.plan.Stage;
import io.flinkgpu.planner.plan.UnionNode;
import io.flinkgpu.planner.plan.property.Distribution;

/**
 * Makes a GPU node with several consumers run once. It ends its stage, and each consumer reads its
 * batches through an exchange that keeps their distribution. In a mixed cluster, so does a node
 * whose consumer runs on another kind of worker.
 */
final class SharedNodeExchanges implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Graph<PlanNode> graph = plan.graph();
        return plan.rebuild(
                (node, inputs) ->
                        Plan.mapInputs(
                                node,
                                index -> {
                                    PlanNode input = inputs.get(index);
                                    if (node instanceof FlinkOperator
                                            || node instanceof FromRowsNode) {
                                        return input;
                                    }
                                    if (graph.isShared(node.inputs().get(index))) {
                                        return readShared(input, node);
                                    }
                                    return options.mixedCluster()
                                                    && leavesCpuWorker(input, node, index, options)
                                            ? new ExchangeNode(
                                                    input,
                                                    input.layout().isSingle()
                                                            ? Distribution.SINGLE
                                                            : Distribution.ANY)
                                            : input;
                                }));
    }

    /**
     * One run of a stage serves every exchange that does not partition by key, so a hash takes two
     * exchanges.
     */
    private static PlanNode readShared(PlanNode producer, PlanNode consumer) {
        if (producer instanceof ExchangeNode) {
            return producer;
        }
        Distribution wanted =
                consumer instanceof ExchangeNode exchange
                        ? exchange.target()
                        : producer.layout().distribution();
        PlanNode whole =
                wanted.kind() == Distribution.Kind.HASH
                        ? new ExchangeNode(producer, Distribution.ANY)
                        : producer;
        return consumer instanceof ExchangeNode ? whole : new ExchangeNode(whole, wanted);
    }

    private static boolean leavesCpuWorker(
            PlanNode input, PlanNode consumer, int index, PlanOptions options) {
        if (options.placement() != GpuOptions.Placement.JOINS_ONLY) {
            return input instanceof FromRowsNode && !(consumer instanceof ExchangeNode);
        }
        return consumer instanceof ProbingNode
                && index == consumer.streamedInput()
                && Stage.endingWith(input).nodes().stream()
                        .noneMatch(
                                node ->
                                        node instanceof ProbingNode
                                                || node instanceof ExchangeNode
                                                || node instanceof UnionNode);
    }
}

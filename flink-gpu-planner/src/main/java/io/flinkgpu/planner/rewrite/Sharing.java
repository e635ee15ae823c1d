package io.flinkgpu.planner.rewrite;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.workers.MixedCluster;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/**
 * Makes a GPU node with several consumers run once. It ends its stage, and each consumer reads the
 * blocks through an exchange that keeps the node's distribution. In a mixed cluster, so does a node
 * whose consumer runs on another kind of worker.
 */
final class Sharing {
    private final Map<RelNode, List<RelNode>> consumers;
    private final Map<RelNode, RelNode> rewritten = new IdentityHashMap<>();
    private final Map<RelNode, String> reasons;
    private final Optional<MixedCluster> cluster;

    /** Adds the reasons of the nodes that it copies to the map. */
    Sharing(List<RelNode> roots, Map<RelNode, String> reasons, Optional<MixedCluster> cluster) {
        this.cluster = cluster;
        this.consumers = PlanGraph.consumers(roots, RelNode::getInputs);
        this.reasons = reasons;
    }

    RelNode rewrite(RelNode node) {
        RelNode result = rewritten.get(node);
        if (result == null) {
            List<RelNode> inputs =
                    node.getInputs().stream().map(input -> edge(node, input)).toList();
            result = inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
            rewritten.put(node, result);
            if (reasons.containsKey(node)) {
                reasons.put(result, reasons.get(node));
            }
        }
        return result;
    }

    private RelNode edge(RelNode consumer, RelNode input) {
        RelNode result = rewrite(input);
        if (result instanceof GpuNode feeder
                && requireNonNull(consumers.get(input)).size() == 1
                && cluster.isPresent()
                && cluster.get().separates(feeder, consumer, input)) {
            return feeder.exchange(
                    feeder.layout().isSingle() ? Distribution.SINGLE : Distribution.ANY);
        }
        if (!(result instanceof GpuNode producer)
                || requireNonNull(consumers.get(input)).size() == 1
                || producer.stagePart() instanceof StagePart.ToRows
                || producer.stagePart() instanceof StagePart.Exchange) {
            return result;
        }
        if (((GpuNode) consumer).stagePart() instanceof StagePart.Exchange exchange) {
            return exchange.target().kind() == Distribution.Kind.HASH
                    ? producer.exchange(Distribution.ANY)
                    : producer;
        }
        Distribution promised = producer.layout().distribution();
        return (promised.kind() == Distribution.Kind.HASH
                        ? producer.exchange(Distribution.ANY)
                        : producer)
                .exchange(promised);
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalDynamicFilteringTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalTableSourceScan;

/**
 * Undoes Flink's dynamic partition pruning where the plugin's scan skips the same partitions. Only
 * a connector's own source can take Flink's list of partitions, so a Paimon table that is joined
 * with a filtered dimension would otherwise be read as rows. The plugin's scan learns the keys of a
 * join in its own stage, which it shares with every join that broadcasts its other side.
 */
@Internal
public final class PartitionPruningRemoval {
    private final Planning planning;

    /** A node that a scan's rows pass through, and which of its inputs they are. */
    private record Consumer(RelNode node, int input) {
        RelNode otherInput() {
            return node.getInput(1 - input);
        }
    }

    private PartitionPruningRemoval(Planning planning) {
        this.planning = planning;
    }

    /** Takes a physical plan that is still a tree. */
    public static RelNode apply(RelNode root, Planning planning) {
        return new PartitionPruningRemoval(planning).visit(root, List.of());
    }

    /**
     * @param consumers from the node up to the root
     */
    private RelNode visit(RelNode node, List<Consumer> consumers) {
        if (node instanceof BatchPhysicalDynamicFilteringTableSourceScan scan) {
            return replace(scan, consumers);
        }
        List<RelNode> inputs = new ArrayList<>();
        for (RelNode input : node.getInputs()) {
            Stream<Consumer> own = Stream.of(new Consumer(node, inputs.size()));
            inputs.add(visit(input, Stream.concat(own, consumers.stream()).toList()));
        }
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }

    private RelNode replace(
            BatchPhysicalDynamicFilteringTableSourceScan scan, List<Consumer> consumers) {
        RelNode dimension = scan.getInput(0).getInput(0);
        RelNode plain =
                new BatchPhysicalTableSourceScan(
                        scan.getCluster(),
                        scan.getTraitSet(),
                        scan.getHints(),
                        scan.tableSourceTable());
        boolean skipsToo =
                isSupported(plain, List.of(consumers.get(0).node()))
                        && consumers.stream()
                                .takeWhile(this::staysInTheStage)
                                .filter(consumer -> consumer.node() instanceof Join)
                                .map(Consumer::otherInput)
                                .map(side -> side instanceof Exchange ? side.getInput(0) : side)
                                .anyMatch(dimension::deepEquals);
        return skipsToo ? plain : scan;
    }

    /** The plugin drops Flink's exchanges, and adds none to the large side of a broadcast join. */
    private boolean staysInTheStage(Consumer consumer) {
        RelNode node = consumer.node();
        return node instanceof Exchange
                || (node instanceof Calc
                                || node instanceof Join && mayBeBroadcast(consumer.otherInput()))
                        && isSupported(node, List.of());
    }

    private boolean mayBeBroadcast(RelNode side) {
        SizeEstimate size = planning.size(side);
        return size.isKnown() && size.bytes() <= planning.settings().broadcastBytes();
    }

    private boolean isSupported(RelNode node, List<RelNode> consumers) {
        return Rules.of(node)
                .filter(rule -> !planning.settings().isDisabled(rule.name()))
                .filter(rule -> rule.fallbackReason(node, planning).isEmpty())
                .filter(rule -> rule.consumerReason(node, consumers).isEmpty())
                .isPresent();
    }
}

package io.flinkgpu.planner.physical;

import io.flinkgpu.handoff.HandOffSink;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashJoin;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLegacySink;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalNestedLoopJoin;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;

/** Tells the kinds of Flink's physical nodes apart, where their classes alone do not. */
@Internal
public final class FlinkNodes {
    private FlinkNodes() {}

    public static boolean isSink(RelNode node) {
        return node instanceof BatchPhysicalSink || node instanceof BatchPhysicalLegacySink<?>;
    }

    /** Whether the node sends a query's rows to the client. Flink hides that sink's class. */
    public static boolean isQueryResult(RelNode node) {
        return node instanceof BatchPhysicalSink sink
                && sink.tableSink().getClass().getSimpleName().equals("CollectDynamicSink");
    }

    /** Whether the node gives batches to the user's code. */
    public static boolean isHandOff(RelNode node) {
        return node instanceof BatchPhysicalSink sink && sink.tableSink() instanceof HandOffSink;
    }

    /** The strategy that Flink has chosen, if the node is a hash join or a nested-loop join. */
    public static Optional<JoinStrategy> joinStrategy(RelNode node) {
        if (node instanceof BatchPhysicalNestedLoopJoin loop) {
            int build = loop.leftIsBuild() ? 0 : 1;
            return Optional.of(
                    new JoinStrategy(
                            build,
                            !new JoinStrategy(build, true).kind(joinType(loop)).tracksBuildRows()));
        }
        return node instanceof BatchPhysicalHashJoin hash
                ? Optional.of(new JoinStrategy(hash.leftIsBuild() ? 0 : 1, hash.isBroadcast()))
                : Optional.empty();
    }

    public static JoinType joinType(Join join) {
        return JoinType.valueOf(join.getJoinType().name());
    }

    /** The nodes from some roots down, and their consumers. */
    public static Graph<RelNode> graph(List<RelNode> roots) {
        return new Graph<>(roots, RelNode::getInputs);
    }
}

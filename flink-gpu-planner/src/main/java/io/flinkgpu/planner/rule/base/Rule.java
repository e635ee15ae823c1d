package io.flinkgpu.planner.rule.base;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.PlanNode;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;

/**
 * Translates one kind of Flink's physical nodes into a node of the plugin's own plan. A rule looks
 * at its node alone. Whether that then runs on the GPU, and which exchanges and sorts it gets, is
 * decided by the passes.
 */
@Internal
public interface Rule<R extends RelNode> {
    /** The operator's name in {@code table.gpu.disabled}. */
    String name();

    Class<R> nodeClass();

    /** Whether the rule is for this node of its class at all. */
    default boolean concerns(R node) {
        return true;
    }

    /**
     * Why the node has to stay on Flink, if it does. The column types of the node and its inputs
     * are checked already.
     */
    Optional<Reason> fallbackReason(R node, Planning planning);

    /**
     * Why the node has to stay on Flink for the sake of the nodes that take its rows, if it does.
     */
    default Optional<Reason> consumerReason(R node, List<RelNode> consumers) {
        return Optional.empty();
    }

    /** The expressions that the node evaluates, over the columns of all its inputs. */
    default List<RexNode> evaluated(R node) {
        return List.of();
    }

    /**
     * What running the node on the GPU saves, counted in conversions of one narrow row to or from a
     * batch.
     */
    double gain(R node, Planning planning);

    /**
     * Whether the order of the input shows in the output, so that a sort below the node has to
     * stay.
     */
    default boolean keepsOrder() {
        return false;
    }

    /** Whether the node merges partial results that Flink and an engine lay out differently. */
    default boolean mergesOwnBuffers(R node) {
        return false;
    }

    /**
     * The GPU node for a node that has no {@link #fallbackReason}. It may still be given back to
     * Flink, so this has to be cheap and have no side effect.
     */
    PlanNode translate(R node, Translation translation);
}

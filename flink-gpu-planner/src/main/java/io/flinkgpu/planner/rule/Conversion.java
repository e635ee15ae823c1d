package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.scan.Usage;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;

/** Gives a rule the inputs of its node as batches. */
@Internal
public interface Conversion extends Planning {
    /**
     * An input, without the exchanges and sorts that Flink's operator needed. For a rule that keeps
     * order, the input is in the order that Flink's plan promised.
     */
    GpuNode input(RelNode node, int index);

    /** The node of Flink's plan that {@link #input} converts. */
    RelNode source(RelNode node, int index);

    boolean isConverted(RelNode node);

    /**
     * The timestamp columns of an input whose finer digits Flink drops on the way to the node.
     * {@link #input} drops them too.
     */
    ImmutableBitSet droppedDigits(RelNode node, int index);

    /** The timestamp columns of an input in which the node may still meet finer digits. */
    ImmutableBitSet keptDigits(RelNode node, int index);

    /** Whether the node has to give its rows in the order of Flink's operator. */
    boolean keepsRowOrder(RelNode node);

    /** The nodes that take a node's rows, once for each of their inputs that it feeds. */
    List<RelNode> consumers(RelNode node);

    /** How much of a node's rows the statement looks at. The parts are its columns. */
    Usage usage(RelNode node);

    /**
     * Tells a node from all others, also from those of other statements, however often it is
     * converted.
     */
    UUID identity(RelNode node);

    /** Whether a node is converted, and has one consumer. */
    default boolean isPrivate(RelNode node) {
        return isConverted(node) && consumers(node).size() == 1;
    }

    /** Puts something between a node that is not converted yet and its only input. */
    void intercept(RelNode node, UnaryOperator<GpuNode> change);

    /** The only input with just the given columns, if its rule can narrow it. */
    Optional<GpuNode> narrowedInput(RelNode node, int[] columns, List<RexNode> filters);

    /** A GPU node with the columns and the estimated rows of the node that it replaces. */
    default GpuNode replace(
            RelNode node,
            GpuNode.Label label,
            StagePart part,
            List<GpuNode> inputs,
            Layout layout) {
        return new GpuNode(
                node.getCluster(), label, part, inputs, node.getRowType(), layout, rows(node));
    }
}

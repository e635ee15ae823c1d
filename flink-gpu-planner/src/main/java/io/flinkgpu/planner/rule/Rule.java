package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.node.GpuNode;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;

/** Says whether one kind of Flink's physical nodes can run on an engine, and converts it. */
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
     * Why the node has to stay on Flink. Its own and its inputs' column types are checked already.
     */
    Optional<String> fallbackReason(R node, Planning planning);

    /** The expressions of the node, over the columns of all its inputs. */
    default List<RexNode> evaluated(R node) {
        return List.of();
    }

    /** Whether Flink has an operator of its own for the node. */
    default boolean runsOnFlink() {
        return true;
    }

    /**
     * What running the node on an engine saves, in conversions of one narrow row to or from a
     * batch.
     */
    double gain(R node, Planning planning);

    /** Whether the order of the input shows in the output, so that a sort below has to stay. */
    default boolean keepsOrder() {
        return false;
    }

    /** Whether the node merges partial results that Flink and an engine lay out differently. */
    default boolean goesWithItsInput(R node) {
        return false;
    }

    /** Converts the node, and puts in the exchanges and sorts that it needs. */
    GpuNode convert(R node, Conversion conversion);

    /** A rule whose node does less work if it is told which columns and rows are wanted. */
    interface Narrowing<R extends RelNode> extends Rule<R> {
        /**
         * @param columns the columns to give, in this order
         * @param filters conjuncts over all the node's columns, in Flink's order; rows that fail
         *     one may be left out
         */
        GpuNode convert(R node, int[] columns, List<RexNode> filters, Conversion conversion);

        /** Whether the node can leave out all columns but these. */
        default boolean canNarrow(R node, int[] columns) {
            return true;
        }

        @Override
        default GpuNode convert(R node, Conversion conversion) {
            return convert(node, Columns.all(node), List.of(), conversion);
        }
    }
}

package io.flinkgpu.planner.plan;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.property.CopiedColumns;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.plan.property.Usage;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * One operator of a {@link Plan}. A node declares what it needs of its inputs and what it gives,
 * and passes act on those declarations. The default of each is the safe one.
 *
 * <p>Several consumers may share a node, so passes tell nodes apart by identity and never by {@code
 * equals}.
 */
@Internal
public sealed interface PlanNode
        permits UnaryNode, ProbingNode, ScanNode, ValuesNode, UnionNode, FlinkOperator {
    /** The {@link #streamedInput} of a node that starts a stage. */
    int STARTS_STAGE = -1;

    NodeHeader header();

    List<PlanNode> inputs();

    /** A new node that is like this one but for its inputs. */
    PlanNode withInputs(List<PlanNode> inputs);

    /** The distribution and order of the output, once every {@link #requirement} is met. */
    Layout layout();

    /** The distribution and order in which the node has to get the rows of an input. */
    default Requirement requirement(int input) {
        return Requirement.NONE;
    }

    /** The layout of an input after any exchange and sort that its requirement calls for. */
    default Layout inputLayout(int input) {
        return requirement(input).applyTo(inputs().get(input).layout());
    }

    /** Whether an input has to pass an exchange to meet its requirement. */
    default boolean exchanges(int input) {
        return requirement(input).needsExchange(inputs().get(input).layout());
    }

    /** Whether some row may make the node raise an error. If so, no pass may hide a row from it. */
    default boolean canFail() {
        return true;
    }

    /** The columns of the streamed input by which rows may be filtered before this node. */
    default CopiedColumns copiedColumns() {
        return CopiedColumns.NONE;
    }

    /**
     * How much of an input's columns the node looks at or passes on.
     *
     * @param output how much of the node's own columns its consumers look at
     */
    default Usage inputUsage(int input, Usage output) {
        return Usage.WHOLE;
    }

    /** The input whose stage this node continues, or {@link #STARTS_STAGE}. */
    default int streamedInput() {
        return STARTS_STAGE;
    }

    default List<LogicalType> types() {
        return header().rowType().getChildren();
    }

    default List<String> names() {
        return header().rowType().getFieldNames();
    }

    default int width() {
        return header().rowType().getFieldCount();
    }

    default SizeEstimate size() {
        return header().size();
    }

    /** The facts about the node of Flink's plan that this one stands for, which has to exist. */
    default FlinkOrigin origin() {
        return requireNonNull(header().origin(), "A pass has added this node");
    }
}

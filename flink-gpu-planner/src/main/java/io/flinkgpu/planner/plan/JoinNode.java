package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.runtime.join.JoinKind;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * A hash join, or a nested-loop join if its condition has no keys.
 *
 * @param output the columns to give, counting the left side's and then the right side's
 * @param strategy at first the one that Flink has chosen
 * @param order how a streamed row's matches are listed, if Flink's order has to be kept
 */
@Internal
public record JoinNode(
        NodeHeader header,
        PlanNode left,
        PlanNode right,
        JoinType type,
        JoinCondition condition,
        int[] output,
        JoinStrategy strategy,
        JoinOutputOrder order,
        FlinkChoice flinkChoice)
        implements ProbingNode {
    /**
     * How Flink would run the join.
     *
     * @param hashes whether with its hash join, and not with a merge join or nested loops
     * @param isBinding whether the strategy has to stay, as for a hint or for the order of the rows
     */
    public record FlinkChoice(boolean hashes, boolean isBinding) {}

    @Override
    public JoinNode asJoin() {
        return this;
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(left, right);
    }

    @Override
    public JoinNode withInputs(List<PlanNode> inputs) {
        return new JoinNode(
                header,
                inputs.get(0),
                inputs.get(1),
                type,
                condition,
                output,
                strategy,
                order,
                flinkChoice);
    }

    public JoinNode withStrategy(JoinStrategy newStrategy) {
        return new JoinNode(
                header, left, right, type, condition, output, newStrategy, order, flinkChoice);
    }

    /** The join with only some of its output columns. */
    public JoinNode select(int[] kept) {
        return new JoinNode(
                header.select(kept),
                left,
                right,
                type,
                condition,
                ColumnNumbers.pick(output, kept),
                strategy,
                order,
                flinkChoice);
    }

    /**
     * The column of a side that an output shows, or -1 if it shows the other side's.
     *
     * @param side 0 for the left, 1 for the right
     */
    public int shownFrom(int side, int column) {
        boolean ofLeft = output[column] < left.width();
        return ofLeft == (side == 0) ? output[column] - side * left.width() : -1;
    }

    /** As {@link #shownFrom}, but -1 also for a side that is padded with NULLs. */
    public int copiedFrom(int side, int column) {
        return type.pads(side) ? -1 : shownFrom(side, column);
    }

    public PlanNode probe() {
        return inputs().get(strategy.probe());
    }

    public PlanNode build() {
        return inputs().get(strategy.build());
    }

    public JoinKind kind() {
        return condition.nullAware() ? JoinKind.NULL_AWARE_ANTI : strategy.kind(type);
    }

    /** Renumbers columns as the runtime counts them: the probe side's, then the build side's. */
    public int[] probeFirst(int[] columns) {
        int leftWidth = left.width();
        return strategy.probe() == 0
                ? columns
                : Arrays.stream(columns)
                        .map(
                                column ->
                                        column < leftWidth
                                                ? column + right.width()
                                                : column - leftWidth)
                        .toArray();
    }

    /**
     * Over the probe side's columns, then the build side's. A side that is padded with NULLs loses
     * its keys.
     */
    Distribution distributionOfPairs(Distribution probed) {
        int[] probeKeys = condition.keys(strategy.probe());
        int[] buildKeys =
                Arrays.stream(condition.keys(strategy.build()))
                        .map(key -> probe().width() + key)
                        .toArray();
        if (kind().tracksBuildRows()) {
            // A build row without a match lies where the keys that it was hashed on have put it.
            Distribution built = probed.matching(probeKeys, buildKeys);
            return kind().tracksProbeRows() ? built.project(new int[0]) : built;
        }
        Distribution both = probed;
        for (int i = 0; !kind().tracksProbeRows() && i < probeKeys.length; i++) {
            both = both.withEqual(probeKeys[i], buildKeys[i]);
        }
        return both;
    }
}

package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * A run-time filter: drops rows whose keys do not occur in a small input, which is broadcast. It
 * may keep some or all of them, so a later node has to drop them too.
 *
 * @param condition its left keys are columns of the rows, and its right keys columns of the small
 *     input
 * @param mostBytes the filter is left out if the small input turns out larger
 */
@Internal
public record KeyFilterNode(
        NodeHeader header, PlanNode rows, PlanNode small, JoinCondition condition, long mostBytes)
        implements ProbingNode {
    /**
     * The largest share of the rows that may be expected to pass a filter that is worth its cost.
     */
    public static final double MOST_KEPT = 0.25;

    public KeyFilterNode(
            PlanNode rows,
            int[] keys,
            PlanNode small,
            int[] smallKeys,
            boolean nullsEqual,
            long mostBytes) {
        this(
                rows.header().forAdded("GpuKeyFilter").withRows(rows.size().rows() * MOST_KEPT),
                rows,
                small,
                new JoinCondition(keys, smallKeys, nullsEqual, false, null),
                mostBytes);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(rows, small);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new KeyFilterNode(header, inputs.get(0), inputs.get(1), condition, mostBytes);
    }

    @Override
    public JoinNode asJoin() {
        return new JoinNode(
                header,
                rows,
                small,
                JoinType.SEMI,
                condition,
                ColumnNumbers.all(width()),
                new JoinStrategy(1, true),
                JoinOutputOrder.ANY,
                new JoinNode.FlinkChoice(true, true));
    }
}

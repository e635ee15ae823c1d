package io.flinkgpu.planner.ordering;

import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.flink.table.planner.plan.rules.logical.FlinkSemiAntiJoinJoinTransposeRule;

/**
 * Replaces Flink's rule that pushes a semi or anti join below an inner join. It does the same, but
 * leaves alone the joins whose order has been <em>settled</em> by cost.
 */
final class UnsettledSemiJoinRule extends RelOptRule {
    static final RelOptRule FLINK_RULE = FlinkSemiAntiJoinJoinTransposeRule.INSTANCE;

    @SuppressWarnings("deprecation") // The replacement needs a generated configuration class.
    UnsettledSemiJoinRule() {
        super(operand(LogicalJoin.class, some(operand(LogicalJoin.class, any()))));
    }

    @Override
    public boolean matches(RelOptRuleCall call) {
        return !call.<LogicalJoin>rel(1).isSemiJoinDone();
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
        FLINK_RULE.onMatch(call);
    }
}

package io.flinkgpu.planner.rule.join;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.KeyTypes;
import io.flinkgpu.planner.physical.MatchOrder;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashJoin;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalJoinBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalNestedLoopJoin;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortMergeJoin;
import org.apache.flink.table.planner.plan.utils.OperatorType;
import org.apache.flink.table.planner.utils.TableConfigUtils;

/** Translates Flink's hash, merge and nested-loop joins into one kind of node. */
@Internal
public final class JoinRule implements Rule<BatchPhysicalJoinBase> {
    private static final double GAIN_PER_ROW = 3;

    @Override
    public String name() {
        return "join";
    }

    @Override
    public Class<BatchPhysicalJoinBase> nodeClass() {
        return BatchPhysicalJoinBase.class;
    }

    @Override
    public List<RexNode> evaluated(BatchPhysicalJoinBase join) {
        return List.of(join.getCondition());
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalJoinBase join, Planning planning) {
        JoinCondition condition = JoinConditions.of(join);
        Optional<Reason> keys = KeyTypes.fallbackReason(join.getLeft(), condition.leftKeys());
        if (keys.isPresent()) {
            return keys;
        }
        if (!JoinConditions.canHash(join, condition.leftKeys(), condition.rightKeys())) {
            return Optional.of(
                    Reason.of(
                            "its keys differ in type", "cast the keys of both sides to one type"));
        }
        if (join instanceof BatchPhysicalSortMergeJoin
                && TypeChecks.anyFloat(ColumnTypes.of(join.getLeft()), condition.leftKeys())) {
            return Optional.of(
                    Reason.of(
                            "Flink's merge join has its own rule for NaN and -0.0 keys",
                            "cast the float key to DECIMAL"));
        }
        if (join instanceof BatchPhysicalSortMergeJoin
                && Stream.of(OperatorType.BroadcastHashJoin, OperatorType.ShuffleHashJoin)
                        .allMatch(
                                hash ->
                                        TableConfigUtils.isOperatorDisabled(
                                                planning.settings().config(), hash))) {
            return Optional.of(
                    Reason.of(
                            "'"
                                    + ExecutionConfigOptions.TABLE_EXEC_DISABLED_OPERATORS.key()
                                    + "' rules out hash joins",
                            "take HashJoin off that list"));
        }
        return RowWiseCalls.fallbackReason(evaluated(join));
    }

    @Override
    public double gain(BatchPhysicalJoinBase join, Planning planning) {
        return GAIN_PER_ROW * (planning.rows(join.getLeft()) + planning.rows(join.getRight()));
    }

    @Override
    public PlanNode translate(BatchPhysicalJoinBase join, Translation translation) {
        JoinCondition condition = JoinConditions.of(join);
        boolean ordered = translation.keepsRowOrder();
        // One NULL on the right empties the result of a NOT IN, so every task has to see all of
        // that side.
        JoinStrategy strategy =
                condition.nullAware() && !ordered
                        ? new JoinStrategy(1, true)
                        : FlinkNodes.joinStrategy(join).orElse(new JoinStrategy(1, false));
        boolean binding =
                ordered
                        || condition.nullAware()
                        || join instanceof BatchPhysicalNestedLoopJoin
                        || join instanceof BatchPhysicalHashJoin hash
                                && (hash.withJobStrategyHint()
                                        || TableConfigUtils.isOperatorDisabled(
                                                translation.planning().settings().config(),
                                                OperatorType.ShuffleHashJoin));
        NodeLabel label =
                FlinkTerms.label(condition.hasKeys() ? "GpuHashJoin" : "GpuNestedLoopJoin", join)
                        .only("joinType", "where");
        return new JoinNode(
                translation.header(label),
                translation.inputs().get(0),
                translation.inputs().get(1),
                FlinkNodes.joinType(join),
                condition,
                ColumnNumbers.all(join.getRowType().getFieldCount()),
                strategy,
                ordered
                        ? MatchOrder.of(join, strategy.build())
                                .orElse(JoinOutputOrder.EARLIEST_PARTNER_FIRST)
                        : JoinOutputOrder.ANY,
                new JoinNode.FlinkChoice(join instanceof BatchPhysicalHashJoin, binding));
    }
}

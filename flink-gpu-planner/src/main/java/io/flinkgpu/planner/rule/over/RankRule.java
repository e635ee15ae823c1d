package io.flinkgpu.planner.rule.over;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.StepChain;
import io.flinkgpu.planner.rule.base.Translation;
import io.flinkgpu.runtime.window.WindowStep;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalRank;
import org.apache.flink.table.types.logical.BigIntType;

/**
 * Translates Flink's Rank, which keeps the rows whose RANK lies in a range, among the rows of each
 * task or among all rows.
 */
@Internal
public final class RankRule implements Rule<BatchPhysicalRank> {
    private static final double GAIN_PER_ROW = 5;

    @Override
    public String name() {
        return "rank";
    }

    @Override
    public Class<BatchPhysicalRank> nodeClass() {
        return BatchPhysicalRank.class;
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalRank rank, Planning planning) {
        return order(rank).fallbackReason(rank.getInput(), true);
    }

    private static WindowOrder order(BatchPhysicalRank rank) {
        return WindowOrder.of(rank.partitionKey().toArray(), FlinkTraits.sortKeys(rank.orderKey()));
    }

    @Override
    public double gain(BatchPhysicalRank rank, Planning planning) {
        return GAIN_PER_ROW * planning.rows(rank.getInput());
    }

    @Override
    public PlanNode translate(BatchPhysicalRank rank, Translation translation) {
        WindowOrder order = order(rank);
        StepChain steps = new StepChain(rank.getInput());
        List<RexNode> outputs = steps.columns();
        int width = outputs.size();
        steps.add(
                new WindowStep.Factory(order.partition(), width, List.of(order.rowsBeforePeers())),
                width,
                List.of(new BigIntType()));

        RexFactory terms = new RexFactory(rank);
        RexNode number = terms.plus(steps.column(width), terms.bigint(1));
        if (rank.outputRankNumber()) {
            outputs.add(number);
        }
        steps.calc(
                terms.call(
                        FlinkSqlOperatorTable.AND,
                        terms.call(
                                FlinkSqlOperatorTable.GREATER_THAN_OR_EQUAL,
                                number,
                                terms.bigint(rank.rankStart())),
                        terms.call(
                                FlinkSqlOperatorTable.LESS_THAN_OR_EQUAL,
                                number,
                                terms.bigint(rank.rankEnd()))),
                outputs,
                rank.getRowType().getFieldNames());
        SortOrder sorted = SortOrder.binary(order.sortKeys());
        Requirement needs =
                rank.isGlobal()
                        ? order.requirement(rank.getInput(), translation.planning().settings())
                        : Requirement.NONE.sortedBy(sorted);
        return new WindowNode(
                translation.header(FlinkTerms.label("GpuRank", rank)),
                translation.input(),
                needs,
                steps.steps(),
                sorted.columns());
    }
}

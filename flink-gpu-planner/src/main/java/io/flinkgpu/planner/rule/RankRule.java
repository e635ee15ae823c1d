package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.FlinkTraits;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.runtime.window.WindowStep;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalRank;
import org.apache.flink.table.types.logical.BigIntType;

/** Keeps the rows whose RANK lies in a range: in each task, or in all. */
final class RankRule implements Rule<BatchPhysicalRank> {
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
    public Optional<String> fallbackReason(BatchPhysicalRank rank, Planning planning) {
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
    public GpuNode convert(BatchPhysicalRank rank, Conversion conversion) {
        WindowOrder order = order(rank);
        GpuNode input = conversion.input(rank, 0);
        StepChain steps =
                new StepChain(
                        rank.isGlobal()
                                ? order.arrange(input, conversion)
                                : input.sortedInEachTask(order.sortKeys()),
                        conversion);
        List<RexNode> outputs = steps.columns();
        int width = outputs.size();
        steps.add(
                new WindowStep.Factory(order.partition(), width, List.of(order.rowsBeforePeers())),
                width,
                List.of(new BigIntType()));

        Terms terms = new Terms(rank);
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
        return steps.replace(rank, GpuNode.Label.like("GpuRank", rank));
    }
}

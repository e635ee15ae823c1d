package io.flinkgpu.planner.rule;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.FlinkSorts;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;

/** Translates a sort of all rows in one task. */
final class SortRule implements Rule<BatchPhysicalSort> {
    private static final double GAIN_PER_ROW = 5;

    @Override
    public String name() {
        return "sort";
    }

    @Override
    public Class<BatchPhysicalSort> nodeClass() {
        return BatchPhysicalSort.class;
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalSort sort, Planning planning) {
        return FlinkTraits.promised(sort).isSingle()
                ? Optional.empty()
                : Optional.of(FlinkOperator.SERVES_FLINK);
    }

    @Override
    public double gain(BatchPhysicalSort sort, Planning planning) {
        return GAIN_PER_ROW * planning.rows(sort);
    }

    @Override
    public PlanNode translate(BatchPhysicalSort sort, Translation translation) {
        List<SortKey> keys = FlinkTraits.sortKeys(sort.getCollation());
        return new SortNode(
                translation.header(
                        SortNode.label("GpuSort", keys, sort.getRowType().getFieldNames())),
                translation.input(),
                FlinkSorts.order(sort, keys, translation.planning().settings()),
                true);
    }
}

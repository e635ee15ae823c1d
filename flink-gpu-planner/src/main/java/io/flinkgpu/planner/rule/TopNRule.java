package io.flinkgpu.planner.rule;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.FlinkSorts;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.physical.KeyTypes;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.TopNNode;
import io.flinkgpu.planner.plan.spec.RowRange;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortLimit;

/** Translates an ORDER BY with a LIMIT, over the rows of each task or over all rows. */
final class TopNRule implements Rule<BatchPhysicalSortLimit> {
    @Override
    public String name() {
        return "top-n";
    }

    @Override
    public Class<BatchPhysicalSortLimit> nodeClass() {
        return BatchPhysicalSortLimit.class;
    }

    /** Flink shows whether it is global nowhere but in the node's description. */
    private static RowRange range(BatchPhysicalSortLimit top) {
        return FlinkSorts.range(top, Boolean.TRUE.equals(FlinkTerms.of(top).get("global")));
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalSortLimit top, Planning planning) {
        return range(top).end() == Long.MAX_VALUE
                ? Optional.of(Reason.of("Flink refuses an OFFSET without a LIMIT", "add a LIMIT"))
                : KeyTypes.fallbackReason(top, top.getCollation().getKeys().toIntArray());
    }

    @Override
    public double gain(BatchPhysicalSortLimit top, Planning planning) {
        return planning.rows(top.getInput());
    }

    @Override
    public PlanNode translate(BatchPhysicalSortLimit top, Translation translation) {
        return new TopNNode(
                translation.header(FlinkTerms.label("GpuTopN", top)),
                translation.input(),
                FlinkTraits.sortKeys(top.getCollation()),
                range(top));
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.FlinkSorts;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.LimitNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLimit;

/** Translates a LIMIT without ORDER BY, over the rows of each task or over all rows. */
final class LimitRule implements Rule<BatchPhysicalLimit> {
    @Override
    public String name() {
        return "limit";
    }

    @Override
    public Class<BatchPhysicalLimit> nodeClass() {
        return BatchPhysicalLimit.class;
    }

    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalLimit limit, Planning planning) {
        return Optional.empty();
    }

    @Override
    public double gain(BatchPhysicalLimit limit, Planning planning) {
        return 0;
    }

    @Override
    public PlanNode translate(BatchPhysicalLimit limit, Translation translation) {
        return new LimitNode(
                translation.header(FlinkTerms.label("GpuLimit", limit)),
                translation.input(),
                FlinkSorts.range(limit, limit.isGlobal()));
    }
}

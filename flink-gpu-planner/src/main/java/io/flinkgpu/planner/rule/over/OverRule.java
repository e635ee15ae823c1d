package io.flinkgpu.planner.rule.over;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;

/** Translates OVER windows into reductions over the frames of sorted rows. */
@Internal
public final class OverRule implements Rule<BatchPhysicalOverAggregate> {
    private static final double GAIN_PER_ROW = 6;

    @Override
    public String name() {
        return "over";
    }

    @Override
    public Class<BatchPhysicalOverAggregate> nodeClass() {
        return BatchPhysicalOverAggregate.class;
    }

    /** The input's order decides among the rows that tie in the window's. */
    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalOverAggregate over, Planning planning) {
        try {
            OverFunctions functions = new OverFunctions(over, planning.settings());
            return functions.order().fallbackReason(over.getInput(), functions.comparesPeers());
        } catch (StaysOnFlinkException e) {
            return Optional.of(e.reason());
        }
    }

    @Override
    public double gain(BatchPhysicalOverAggregate over, Planning planning) {
        return GAIN_PER_ROW * planning.rows(over);
    }

    @Override
    public PlanNode translate(BatchPhysicalOverAggregate over, Translation translation) {
        PlanSettings settings = translation.planning().settings();
        OverFunctions functions = new OverFunctions(over, settings);
        return new WindowNode(
                translation.header(FlinkTerms.label("GpuOverAggregate", over)),
                translation.input(),
                functions.order().requirement(over.getInput(), settings),
                functions.steps(),
                functions.readColumns());
    }
}

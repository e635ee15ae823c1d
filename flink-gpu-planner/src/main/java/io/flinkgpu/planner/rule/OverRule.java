package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.GpuNode;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;

/** Runs OVER windows as reductions over the frames of sorted rows. */
final class OverRule implements Rule<BatchPhysicalOverAggregate> {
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
    public Optional<String> fallbackReason(BatchPhysicalOverAggregate over, Planning planning) {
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
    public GpuNode convert(BatchPhysicalOverAggregate over, Conversion conversion) {
        OverFunctions functions = new OverFunctions(over, conversion.settings());
        StepChain steps =
                new StepChain(
                        functions.order().arrange(conversion.input(over, 0), conversion),
                        conversion);
        functions.addTo(steps);
        return steps.replace(over, GpuNode.Label.like("GpuOverAggregate", over));
    }
}

package io.flinkgpu.planner.rule.timewindow;

import io.flinkgpu.compat.ChangedAnswers;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.StepChain;
import io.flinkgpu.planner.rule.base.Translation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.logical.CumulativeWindowSpec;
import org.apache.flink.table.planner.plan.logical.HoppingWindowSpec;
import org.apache.flink.table.planner.plan.logical.TumblingWindowSpec;
import org.apache.flink.table.planner.plan.logical.WindowSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowTableFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Translates the table functions TUMBLE, HOP and CUMULATE. An aggregate over one is an ordinary
 * aggregate.
 */
@Internal
public final class WindowFunctionRule implements Rule<BatchPhysicalWindowTableFunction> {
    @Override
    public String name() {
        return "window-function";
    }

    @Override
    public Class<BatchPhysicalWindowTableFunction> nodeClass() {
        return BatchPhysicalWindowTableFunction.class;
    }

    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public Optional<Reason> fallbackReason(
            BatchPhysicalWindowTableFunction function, Planning planning) {
        Optional<TimeWindows> windows = windows(function);
        if (windows.isEmpty() || function.windowing().isProctime()) {
            return Optional.of(
                    Reason.of(
                            "Flink refuses such windows in batch mode",
                            "use TUMBLE, HOP or CUMULATE over a column of timestamps"));
        }
        LogicalType time = function.windowing().getTimeAttributeType();
        return windows.get()
                .fallbackReason(time)
                .or(() -> ChangedAnswers.ofWindowTime(time).map(Reason::of));
    }

    private static Optional<TimeWindows> windows(BatchPhysicalWindowTableFunction function) {
        WindowSpec spec = function.windowing().getWindow();
        if (spec instanceof TumblingWindowSpec tumble) {
            return Optional.of(
                    windows(tumble.getSize(), tumble.getSize(), tumble.getOffset(), false));
        }
        if (spec instanceof HoppingWindowSpec hop) {
            return Optional.of(windows(hop.getSize(), hop.getSlide(), hop.getOffset(), false));
        }
        if (spec instanceof CumulativeWindowSpec cumulate) {
            return Optional.of(
                    windows(cumulate.getMaxSize(), cumulate.getStep(), cumulate.getOffset(), true));
        }
        return Optional.empty();
    }

    private static TimeWindows windows(
            Duration size, Duration step, @Nullable Duration offset, boolean cumulative) {
        return new TimeWindows(
                size.toMillis(),
                step.toMillis(),
                offset == null ? 0 : offset.toMillis(),
                cumulative);
    }

    @Override
    public double gain(BatchPhysicalWindowTableFunction function, Planning planning) {
        return planning.rows(function.getInput());
    }

    @Override
    public PlanNode translate(BatchPhysicalWindowTableFunction function, Translation translation) {
        StepChain steps = new StepChain(function.getInput());
        RexFactory factory = new RexFactory(function);
        List<RexNode> outputs = steps.columns();
        windows(function)
                .orElseThrow()
                .assign(steps, function.windowing().getTimeAttributeIndex(), factory);
        RexNode start = steps.column(outputs.size());
        RexNode end = steps.column(outputs.size() + 1);
        outputs.addAll(
                List.of(
                        factory.timestamp(start),
                        factory.timestamp(end),
                        TimeWindows.lastTimestamp(end, factory)));
        steps.calc(null, outputs, function.getRowType().getFieldNames());
        return new WindowNode(
                translation.header(FlinkTerms.label("GpuWindowTableFunction", function)),
                translation.input(),
                Requirement.NONE,
                steps.steps(),
                new int[] {function.windowing().getTimeAttributeIndex()});
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortAggregateBase;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import scala.Tuple2;

/** Runs Flink's hash and sort aggregates, in any phase, as hash aggregates. */
final class AggregateRule implements Rule<BatchPhysicalGroupAggregateBase> {
    private static final double GAIN_PER_ROW = 3;
    private static final double FEW_GROUPS = 10_000;

    @Override
    public String name() {
        return "aggregate";
    }

    @Override
    public Class<BatchPhysicalGroupAggregateBase> nodeClass() {
        return BatchPhysicalGroupAggregateBase.class;
    }

    @Override
    public Optional<String> fallbackReason(
            BatchPhysicalGroupAggregateBase aggregate, Planning planning) {
        boolean sorts = aggregate instanceof BatchPhysicalSortAggregateBase;
        if (!sorts && !(aggregate instanceof BatchPhysicalHashAggregateBase)) {
            return Optional.of("it calls Python functions");
        }
        if (sorts
                && ColumnTypes.anyFloat(
                        ColumnTypes.of(aggregate.getInput()), aggregate.grouping())) {
            return Optional.of("Flink's sort aggregate has its own rule for NaN and -0.0 keys");
        }
        return KeyTypes.fallbackReason(aggregate.getInput(), aggregate.grouping())
                .or(() -> AggregateFunctions.fallbackReason(calls(aggregate), planning.settings()));
    }

    private static List<Tuple2<AggregateCall, UserDefinedFunction>> calls(
            BatchPhysicalGroupAggregateBase aggregate) {
        return JavaScalaConversionUtil.toJava(aggregate.getAggCallToAggFunction());
    }

    @Override
    public boolean goesWithItsInput(BatchPhysicalGroupAggregateBase aggregate) {
        return aggregate.isMerge()
                && calls(aggregate).stream().map(Tuple2::_2).anyMatch(AggregateFunctions::pools);
    }

    @Override
    public double gain(BatchPhysicalGroupAggregateBase aggregate, Planning planning) {
        return GAIN_PER_ROW * planning.rows(aggregate.getInput());
    }

    /**
     * One task merges these at once, and a sort or a limit after it then needs no further stage.
     */
    private static boolean mergesFewGroups(
            BatchPhysicalGroupAggregateBase aggregate, Planning planning) {
        return aggregate.isMerge()
                && planning.estimates().isKnown(aggregate)
                && planning.rows(aggregate) <= FEW_GROUPS
                && planning.bytes(aggregate) <= planning.settings().broadcastBytes();
    }

    @Override
    public GpuNode convert(BatchPhysicalGroupAggregateBase aggregate, Conversion conversion) {
        int[] keys = aggregate.grouping();
        GpuNode input = conversion.input(aggregate, 0);
        if (aggregate.isFinal() && !input.layout().distribution().groups(keys)) {
            boolean oneTask = keys.length == 0 || mergesFewGroups(aggregate, conversion);
            input = input.exchange(oneTask ? Distribution.SINGLE : Distribution.hash(keys));
        }
        AggregateStep.Phase phase = AggregateSteps.phase(aggregate.isMerge(), aggregate.isFinal());
        AggregateSteps steps =
                new AggregateSteps(
                        input, keys, aggregate.auxGrouping(), phase, conversion.compiler());
        calls(aggregate).forEach(call -> steps.addCall(call._1(), call._2()));
        RelDataType rowType = steps.rowType(aggregate.getRowType());
        StagePart part = new StagePart.Steps(steps.build(rowType.getFieldNames()));
        GpuNode.Label label =
                GpuNode.Label.like("GpuAggregate", aggregate)
                        .only("groupBy", "auxGrouping", "select")
                        .with("phase", phase.name().toLowerCase(Locale.ROOT))
                        .onHost(steps.hostExpressions());
        return new GpuNode(
                aggregate.getCluster(),
                label,
                part,
                List.of(input),
                rowType,
                Layout.unordered(input.layout().distribution().project(keys)),
                conversion.rows(aggregate));
    }
}

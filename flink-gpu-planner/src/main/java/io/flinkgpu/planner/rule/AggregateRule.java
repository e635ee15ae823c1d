package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortAggregateBase;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import scala.Tuple2;

/** Runs Flink's hash and sort aggregates, in any phase, as hash aggregates. */
@Internal
public final class AggregateRule implements Rule<BatchPhysicalGroupAggregateBase> {
    private static final double GAIN_PER_ROW = 3;
    private static final double FEW_GROUPS = 10_000;
    private static final double MOST_REGISTER_BYTES = 100_000;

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
        RelNode input = aggregate.getInput();
        // Flink groups by the percentage of a PERCENTILE(DISTINCT ...) too.
        IntStream floatKeys =
                Arrays.stream(aggregate.grouping())
                        .filter(key -> ColumnTypes.anyFloat(ColumnTypes.of(input), new int[] {key}))
                        .filter(key -> Percentages.ofColumn(input, key).isEmpty());
        if (sorts && floatKeys.findAny().isPresent()) {
            return Optional.of("Flink's sort aggregate has its own rule for NaN and -0.0 keys");
        }
        BatchPhysicalGroupAggregateBase first = phaseOfCalls(aggregate);
        return KeyTypes.fallbackReason(input, aggregate.grouping())
                .or(
                        () ->
                                AggregateFunctions.fallbackReason(
                                        calls(first), first.getInput(), planning.settings()));
    }

    /**
     * Whether an engine can reduce all the calls, and lays their partial results out its own way.
     */
    public static boolean hasOwnBuffers(BatchPhysicalGroupAggregateBase aggregate) {
        List<UserDefinedFunction> functions = calls(aggregate).stream().map(Tuple2::_2).toList();
        return functions.stream().allMatch(AggregateFunctions::isReduced)
                && functions.stream().anyMatch(AggregateFunctions::hasOwnBuffer);
    }

    /**
     * Phases that go together are both built from the first one's calls, since only those have
     * their filters and refer to the input.
     */
    private static BatchPhysicalGroupAggregateBase phaseOfCalls(
            BatchPhysicalGroupAggregateBase aggregate) {
        if (!aggregate.isMerge()
                || calls(aggregate).stream()
                        .map(Tuple2::_2)
                        .noneMatch(AggregateFunctions::hasOwnBuffer)) {
            return aggregate;
        }
        RelNode node = aggregate.getInput();
        while (!(node instanceof BatchPhysicalGroupAggregateBase first)) {
            // A runtime filter has the rows as its second input.
            node = node.getInput(node.getInputs().size() - 1);
        }
        return first;
    }

    private static List<Tuple2<AggregateCall, UserDefinedFunction>> calls(
            BatchPhysicalGroupAggregateBase aggregate) {
        return JavaScalaConversionUtil.toJava(aggregate.getAggCallToAggFunction());
    }

    @Override
    public boolean goesWithItsInput(BatchPhysicalGroupAggregateBase aggregate) {
        return aggregate.isMerge() && hasOwnBuffers(aggregate);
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
                && stateBytes(aggregate, planning) <= planning.settings().broadcastBytes();
    }

    /** Lists and tallies may grow as large as the input, and registers to a fixed size. */
    private static double stateBytes(BatchPhysicalGroupAggregateBase aggregate, Planning planning) {
        double input = planning.bytes(phaseOfCalls(aggregate).getInput());
        double registers = Math.min(input, planning.rows(aggregate) * MOST_REGISTER_BYTES);
        return calls(aggregate).stream()
                .flatMap(call -> Collected.of(call._2()).stream())
                .mapToDouble(function -> function == Collected.DISTINCT_COUNT ? registers : input)
                .reduce(planning.bytes(aggregate), Math::max);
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
        BatchPhysicalGroupAggregateBase first = phaseOfCalls(aggregate);
        steps.addCalls(calls(first), first.getInput());
        RelDataType rowType =
                !aggregate.isFinal() && hasOwnBuffers(aggregate)
                        ? steps.rowType()
                        : aggregate.getRowType();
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

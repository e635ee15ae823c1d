package io.flinkgpu.planner.rule.aggregate;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.KeyTypes;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.NodeHeader;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortAggregateBase;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import scala.Tuple2;

/** Translates Flink's hash and sort aggregates, in any phase, into hash aggregates. */
@Internal
public final class AggregateRule implements Rule<BatchPhysicalGroupAggregateBase> {
    private static final double GAIN_PER_ROW = 3;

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
    public Optional<Reason> fallbackReason(
            BatchPhysicalGroupAggregateBase aggregate, Planning planning) {
        boolean sorts = aggregate instanceof BatchPhysicalSortAggregateBase;
        if (!sorts && !(aggregate instanceof BatchPhysicalHashAggregateBase)) {
            return Optional.of(
                    Reason.of("it calls Python functions", "use built-in aggregate functions"));
        }
        RelNode input = aggregate.getInput();
        // Flink groups by the percentage of a PERCENTILE(DISTINCT ...) too.
        IntStream floatKeys =
                Arrays.stream(aggregate.grouping())
                        .filter(key -> TypeChecks.anyFloat(ColumnTypes.of(input), new int[] {key}))
                        .filter(key -> PercentileArguments.ofColumn(input, key).isEmpty());
        if (sorts && floatKeys.findAny().isPresent()) {
            return Optional.of(
                    Reason.of(
                            "Flink's sort aggregate has its own rule for NaN and -0.0 keys",
                            "cast the float key to DECIMAL"));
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
     * The phase whose calls describe this one. If the phases have buffers of their own, that is the
     * partial one, since only its calls have their filters and refer to the input.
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
    public boolean mergesOwnBuffers(BatchPhysicalGroupAggregateBase aggregate) {
        return aggregate.isMerge() && hasOwnBuffers(aggregate);
    }

    @Override
    public double gain(BatchPhysicalGroupAggregateBase aggregate, Planning planning) {
        return GAIN_PER_ROW * planning.rows(aggregate.getInput());
    }

    /** Lists and histograms may grow as large as the input, and registers to a fixed size. */
    private static double stateBytes(BatchPhysicalGroupAggregateBase aggregate, Planning planning) {
        double input = planning.bytes(phaseOfCalls(aggregate).getInput());
        double registers = Math.min(input, planning.rows(aggregate) * MOST_REGISTER_BYTES);
        return calls(aggregate).stream()
                .flatMap(call -> CollectingFunction.of(call._2()).stream())
                .mapToDouble(
                        function ->
                                function == CollectingFunction.DISTINCT_COUNT ? registers : input)
                .reduce(planning.bytes(aggregate), Math::max);
    }

    @Override
    public PlanNode translate(BatchPhysicalGroupAggregateBase aggregate, Translation translation) {
        AggregateSteps steps = steps(aggregate);
        NodeHeader header = translation.header(steps.label(aggregate));
        if (!aggregate.isFinal() && hasOwnBuffers(aggregate)) {
            header = header.withRowType(FlinkTypeFactory.toLogicalRowType(steps.rowType()));
        }
        boolean checksRowCount =
                calls(aggregate).stream()
                        .anyMatch(
                                call ->
                                        call._1().getAggregation().getKind()
                                                == SqlKind.SINGLE_VALUE);
        return new AggregateNode(
                header,
                translation.input(),
                aggregate.grouping(),
                AggregateSteps.phase(aggregate.isMerge(), aggregate.isFinal()),
                steps.steps(header.rowType().getFieldNames()),
                !checksRowCount,
                stateBytes(aggregate, translation.planning()),
                false);
    }

    private static AggregateSteps steps(BatchPhysicalGroupAggregateBase aggregate) {
        BatchPhysicalGroupAggregateBase first = phaseOfCalls(aggregate);
        return new AggregateSteps(
                first == aggregate ? aggregate.getInput().getRowType() : steps(first).rowType(),
                aggregate.grouping(),
                aggregate.auxGrouping(),
                AggregateSteps.phase(aggregate.isMerge(), aggregate.isFinal()),
                calls(first),
                first.getInput());
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.plan.logical.SlidingGroupWindow;
import org.apache.flink.table.planner.plan.logical.TumblingGroupWindow;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.runtime.groupwindow.NamedWindowProperty;
import org.apache.flink.table.runtime.groupwindow.ProctimeAttribute;
import org.apache.flink.table.runtime.groupwindow.RowtimeAttribute;
import org.apache.flink.table.runtime.groupwindow.WindowProperty;
import org.apache.flink.table.runtime.groupwindow.WindowStart;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import scala.Tuple2;

/**
 * Runs GROUP BY TUMBLE and GROUP BY HOP as aggregates with the window's start for a further key.
 * Partial results are not laid out as Flink's are, so both phases are judged by the first, and are
 * converted together.
 */
final class GroupWindowRule implements Rule<BatchPhysicalWindowAggregateBase> {
    private static final double GAIN_PER_ROW = 4;
    private static final int MILLISECOND_DIGITS = 3;

    @Override
    public String name() {
        return "group-window";
    }

    @Override
    public Class<BatchPhysicalWindowAggregateBase> nodeClass() {
        return BatchPhysicalWindowAggregateBase.class;
    }

    @Override
    public Optional<String> fallbackReason(
            BatchPhysicalWindowAggregateBase aggregate, Planning planning) {
        BatchPhysicalWindowAggregateBase first = firstPhase(aggregate);
        List<LogicalType> types = ColumnTypes.of(first.getInput());
        if (!(first instanceof BatchPhysicalHashWindowAggregateBase
                || first instanceof BatchPhysicalSortWindowAggregateBase)) {
            return Optional.of("it calls Python functions");
        }
        if (ColumnTypes.anyFloat(types, first.grouping())) {
            return Optional.of("Flink's group windows have their own rule for NaN and -0.0 keys");
        }
        if (calls(first).stream().map(Tuple2::_2).anyMatch(AggregateFunctions::heedsOrder)) {
            return Optional.of("its result depends on the order of its rows in time");
        }
        if (JavaScalaConversionUtil.toJava(first.namedWindowProperties()).stream()
                .anyMatch(named -> named.getProperty() instanceof ProctimeAttribute)) {
            return Optional.of("it gives the processing time");
        }
        LogicalType time = types.get(first.window().timeAttribute().getFieldIndex());
        if (time instanceof TimestampType timestamp
                && timestamp.getPrecision() > MILLISECOND_DIGITS) {
            return Optional.of("its windows are over times finer than milliseconds");
        }
        return windows(first)
                .fallbackReason(time)
                .or(() -> KeyTypes.fallbackReason(first.getInput(), first.grouping()))
                .or(
                        () ->
                                AggregateFunctions.fallbackReason(
                                        calls(first), first.getInput(), planning.settings()));
    }

    private static BatchPhysicalWindowAggregateBase firstPhase(RelNode node) {
        return node instanceof BatchPhysicalWindowAggregateBase aggregate && !aggregate.isMerge()
                ? aggregate
                : firstPhase(node.getInput(0));
    }

    private static List<Tuple2<AggregateCall, UserDefinedFunction>> calls(
            BatchPhysicalWindowAggregateBase first) {
        return JavaScalaConversionUtil.toJava(first.getAggCallList()).stream()
                .map(
                        call ->
                                new Tuple2<>(
                                        call,
                                        AggregateFunctions.function(
                                                call, ColumnTypes.of(first.getInput()))))
                .toList();
    }

    /** Flink plans no other kinds in batch mode. */
    private static TimeWindows windows(BatchPhysicalWindowAggregateBase aggregate) {
        if (aggregate.window() instanceof SlidingGroupWindow hop) {
            return new TimeWindows(millis(hop.size()), millis(hop.slide()), 0, false);
        }
        long size = millis(((TumblingGroupWindow) aggregate.window()).size());
        return new TimeWindows(size, size, 0, false);
    }

    private static long millis(ValueLiteralExpression interval) {
        return interval.getValueAs(Long.class).orElseThrow();
    }

    @Override
    public boolean goesWithItsInput(BatchPhysicalWindowAggregateBase aggregate) {
        return aggregate.isMerge();
    }

    @Override
    public double gain(BatchPhysicalWindowAggregateBase aggregate, Planning planning) {
        return GAIN_PER_ROW * planning.rows(aggregate.getInput());
    }

    @Override
    public GpuNode convert(BatchPhysicalWindowAggregateBase aggregate, Conversion conversion) {
        GpuNode input = conversion.input(aggregate, 0);
        int keyCount = aggregate.grouping().length;
        int[] keys = Arrays.copyOf(aggregate.grouping(), keyCount + 1);
        keys[keyCount] = aggregate.isMerge() ? keyCount : input.types().size();
        if (!aggregate.isMerge()) {
            StepChain assignment = new StepChain(input, conversion);
            windows(aggregate)
                    .assign(
                            assignment,
                            aggregate.window().timeAttribute().getFieldIndex(),
                            new Terms(aggregate));
            List<String> names =
                    Stream.concat(
                                    input.getRowType().getFieldNames().stream(),
                                    Stream.of("window$start", "window$end"))
                            .toList();
            input =
                    assignment.toNode(
                            GpuNode.Label.like("GpuAssignWindows", aggregate).only("window"),
                            RexUtil.createStructType(
                                    aggregate.getCluster().getTypeFactory(),
                                    assignment.columns(),
                                    names,
                                    null),
                            input.layout(),
                            conversion.rows(aggregate.getInput()));
        }
        if (aggregate.isFinal()) {
            input = input.groupedBy(keys);
        }

        AggregateStep.Phase phase = AggregateSteps.phase(aggregate.isMerge(), aggregate.isFinal());
        AggregateSteps steps =
                new AggregateSteps(
                        input, keys, aggregate.auxGrouping(), phase, conversion.compiler());
        BatchPhysicalWindowAggregateBase first = firstPhase(aggregate);
        steps.addCalls(calls(first), first.getInput());
        RelDataType rowType = steps.rowType();
        GpuNode.Label label =
                GpuNode.Label.like("GpuAggregate", aggregate)
                        .only("groupBy", "auxGrouping", "window", "select")
                        .with("phase", phase.name().toLowerCase(Locale.ROOT));
        StagePart part = new StagePart.Steps(steps.build(rowType.getFieldNames()));
        GpuNode reduced =
                new GpuNode(
                        aggregate.getCluster(),
                        label.onHost(steps.hostExpressions()),
                        part,
                        List.of(input),
                        rowType,
                        Layout.unordered(input.layout().distribution().project(keys)),
                        conversion.rows(aggregate));
        return aggregate.isFinal() ? withProperties(aggregate, reduced, conversion) : reduced;
    }

    /**
     * Drops the window's start from the keys, and appends what the query wants to know of the
     * window.
     */
    private static GpuNode withProperties(
            BatchPhysicalWindowAggregateBase aggregate, GpuNode reduced, Conversion conversion) {
        Terms terms = new Terms(aggregate);
        StepChain steps = new StepChain(reduced, conversion);
        List<RexNode> outputs = steps.columns();
        RexNode start = outputs.remove(aggregate.grouping().length);
        RexNode end = terms.plus(start, terms.bigint(windows(aggregate).size()));
        for (NamedWindowProperty named :
                JavaScalaConversionUtil.toJava(aggregate.namedWindowProperties())) {
            WindowProperty property = named.getProperty();
            outputs.add(
                    property instanceof RowtimeAttribute
                            ? TimeWindows.lastTimestamp(end, terms)
                            : TimeWindows.timestamp(
                                    property instanceof WindowStart ? start : end, terms));
        }
        steps.calc(null, outputs, aggregate.getRowType().getFieldNames());
        return steps.toNode(
                GpuNode.Label.of("GpuCalc")
                        .with("select", String.join(", ", aggregate.getRowType().getFieldNames())),
                aggregate.getRowType(),
                Layout.unordered(reduced.layout().distribution().project(new int[0])),
                conversion.rows(aggregate));
    }
}

package io.flinkgpu.planner.rule.timewindow;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.expression.RexScalar;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.KeyTypes;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.NodeHeader;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SequenceNode;
import io.flinkgpu.planner.plan.UnaryNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.aggregate.AggregateFunctions;
import io.flinkgpu.planner.rule.aggregate.AggregateSteps;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.StepChain;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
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
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import scala.Tuple2;

/**
 * Translates GROUP BY TUMBLE and GROUP BY HOP into aggregates that have the window's start as a
 * further key. Their partial results are not laid out as Flink's are, so both phases run on the GPU
 * or neither does.
 */
@Internal
public final class GroupWindowRule implements Rule<BatchPhysicalWindowAggregateBase> {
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
    public Optional<Reason> fallbackReason(
            BatchPhysicalWindowAggregateBase aggregate, Planning planning) {
        BatchPhysicalWindowAggregateBase first = firstPhase(aggregate);
        List<LogicalType> types = ColumnTypes.of(first.getInput());
        if (!(first instanceof BatchPhysicalHashWindowAggregateBase
                || first instanceof BatchPhysicalSortWindowAggregateBase)) {
            return Optional.of(
                    Reason.of("it calls Python functions", "use built-in aggregate functions"));
        }
        if (TypeChecks.anyFloat(types, first.grouping())) {
            return Optional.of(
                    Reason.of(
                            "Flink's group windows have their own rule for NaN and -0.0 keys",
                            "cast the float key to DECIMAL"));
        }
        if (calls(first).stream().map(Tuple2::_2).anyMatch(AggregateFunctions::heedsOrder)) {
            return Optional.of(Reason.of("its result depends on the order of its rows in time"));
        }
        if (JavaScalaConversionUtil.toJava(first.namedWindowProperties()).stream()
                .anyMatch(named -> named.getProperty() instanceof ProctimeAttribute)) {
            return Optional.of(Reason.of("it gives the processing time", "leave that column out"));
        }
        LogicalType time = types.get(first.window().timeAttribute().getFieldIndex());
        if (time instanceof TimestampType timestamp
                && timestamp.getPrecision() > MILLISECOND_DIGITS) {
            return Optional.of(
                    Reason.of(
                            "its windows are over times finer than milliseconds",
                            "cast the time to TIMESTAMP(3)"));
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
    public boolean mergesOwnBuffers(BatchPhysicalWindowAggregateBase aggregate) {
        return aggregate.isMerge();
    }

    @Override
    public double gain(BatchPhysicalWindowAggregateBase aggregate, Planning planning) {
        return GAIN_PER_ROW * planning.rows(aggregate.getInput());
    }

    @Override
    public PlanNode translate(BatchPhysicalWindowAggregateBase aggregate, Translation translation) {
        List<UnaryNode> parts = new ArrayList<>();
        PlanNode input = translation.input();
        if (!aggregate.isMerge()) {
            StepChain assignment = assignment(aggregate);
            NodeHeader header =
                    new NodeHeader(
                            FlinkTerms.label("GpuAssignWindows", aggregate).only("window"),
                            FlinkTypeFactory.toLogicalRowType(assignedType(aggregate)),
                            input.size(),
                            null);
            parts.add(
                    new WindowNode(
                            header,
                            input,
                            Requirement.NONE,
                            assignment.steps(),
                            new int[] {aggregate.window().timeAttribute().getFieldIndex()}));
        }
        AggregateSteps steps = steps(aggregate);
        RowType reduced = FlinkTypeFactory.toLogicalRowType(steps.rowType());
        NodeHeader header = translation.header(steps.label(aggregate));
        parts.add(
                new AggregateNode(
                        header.withRowType(reduced),
                        input,
                        keys(aggregate),
                        AggregateSteps.phase(aggregate.isMerge(), aggregate.isFinal()),
                        steps.steps(reduced.getFieldNames()),
                        false,
                        Double.POSITIVE_INFINITY,
                        false));
        if (aggregate.isFinal()) {
            NodeLabel label =
                    NodeLabel.of("GpuCalc")
                            .withNames("select", aggregate.getRowType().getFieldNames());
            parts.add(
                    new CalcNode(
                            translation.header(label),
                            input,
                            withProperties(aggregate, steps.rowType())));
        }
        return new SequenceNode(header, input, parts);
    }

    /** The steps that give each row once for each of its windows. */
    private static StepChain assignment(BatchPhysicalWindowAggregateBase first) {
        StepChain steps = new StepChain(first.getInput());
        windows(first)
                .assign(
                        steps,
                        first.window().timeAttribute().getFieldIndex(),
                        new RexFactory(first));
        return steps;
    }

    private static RelDataType assignedType(BatchPhysicalWindowAggregateBase first) {
        List<String> names =
                Stream.concat(
                                first.getInput().getRowType().getFieldNames().stream(),
                                Stream.of("window$start", "window$end"))
                        .toList();
        return RexUtil.createStructType(
                first.getCluster().getTypeFactory(), assignment(first).columns(), names, null);
    }

    /** Those of the query, then the window's start. */
    private static int[] keys(BatchPhysicalWindowAggregateBase aggregate) {
        int count = aggregate.grouping().length;
        int[] keys = Arrays.copyOf(aggregate.grouping(), count + 1);
        keys[count] =
                aggregate.isMerge() ? count : aggregate.getInput().getRowType().getFieldCount();
        return keys;
    }

    private static AggregateSteps steps(BatchPhysicalWindowAggregateBase aggregate) {
        BatchPhysicalWindowAggregateBase first = firstPhase(aggregate);
        return new AggregateSteps(
                first == aggregate ? assignedType(first) : steps(first).rowType(),
                keys(aggregate),
                aggregate.auxGrouping(),
                AggregateSteps.phase(aggregate.isMerge(), aggregate.isFinal()),
                calls(first),
                first.getInput());
    }

    /**
     * Drops the window's start from the keys, and appends what the query wants to know of the
     * window.
     */
    private static Projection withProperties(
            BatchPhysicalWindowAggregateBase aggregate, RelDataType reduced) {
        RexFactory factory = new RexFactory(aggregate);
        List<RexNode> outputs =
                new ArrayList<>(aggregate.getCluster().getRexBuilder().identityProjects(reduced));
        RexNode start = outputs.remove(aggregate.grouping().length);
        RexNode end = factory.plus(start, factory.bigint(windows(aggregate).size()));
        for (NamedWindowProperty named :
                JavaScalaConversionUtil.toJava(aggregate.namedWindowProperties())) {
            WindowProperty property = named.getProperty();
            outputs.add(
                    property instanceof RowtimeAttribute
                            ? TimeWindows.lastTimestamp(end, factory)
                            : factory.timestamp(property instanceof WindowStart ? start : end));
        }
        return RexScalar.projection(outputs, null);
    }
}

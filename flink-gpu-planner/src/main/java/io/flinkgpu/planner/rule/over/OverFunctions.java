package io.flinkgpu.planner.rule.over;

import io.flinkgpu.compat.planner.OverSpecs;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.aggregate.AggregateFunctions;
import io.flinkgpu.planner.rule.base.StepChain;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.window.FrameReduction;
import io.flinkgpu.runtime.window.WindowStep;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Makes the steps of an OVER window: computing the arguments, reducing them over frames, and
 * computing each function's result from the reductions.
 */
final class OverFunctions {
    private static final LogicalType BIGINT = new BigIntType();
    private static final LogicalType DOUBLE = new DoubleType();

    private final BatchPhysicalOverAggregate over;
    private final OverSpec spec;
    private final RexFactory factory;
    private final WindowOrder order;
    private final int width;

    /** What the operands of calls name: the input's columns, then the window's constants. */
    private final List<RexNode> operands;

    /** The columns that the reductions read, which start with the input's. */
    private final List<RexNode> arguments;

    private final List<FrameReduction> reductions = new ArrayList<>();

    /** The output, over the input's columns and the reductions. */
    private final List<RexNode> results;

    private boolean comparesPeers;
    private boolean countsEarlierPeers;

    /**
     * @throws StaysOnFlinkException if a function or a frame has no exact counterpart
     */
    OverFunctions(BatchPhysicalOverAggregate over, PlanSettings settings) {
        this.over = over;
        this.spec = OverSpecs.of(over);
        this.factory = new RexFactory(over);
        this.order =
                WindowOrder.of(
                        spec.getPartition().getFieldIndices(),
                        FlinkTraits.sortKeys(
                                spec.getGroups().get(spec.getGroups().size() - 1).getSort()));
        this.arguments = Columns.references(over.getInput());
        this.width = arguments.size();
        this.results = new ArrayList<>(arguments);
        this.operands = Stream.concat(arguments.stream(), spec.getConstants().stream()).toList();
        for (OverSpec.GroupSpec group : spec.getGroups()) {
            OverFrame frame = OverFrame.of(spec, group, order, ColumnTypes.of(over.getInput()));
            comparesPeers |= frame.comparesPeers();
            for (AggregateCall call : group.getAggCalls()) {
                String name = AggregateFunctions.name(call);
                if (settings.isDisabled(name)) {
                    throw new StaysOnFlinkException(Reason.disabled(name));
                }
                results.add(translate(call, frame));
            }
        }
    }

    WindowOrder order() {
        return order;
    }

    boolean comparesPeers() {
        return comparesPeers;
    }

    /** The input columns that the windows look at. */
    int[] readColumns() {
        IntStream ofGroups =
                spec.getGroups().stream()
                        .flatMapToInt(
                                group ->
                                        IntStream.concat(
                                                Arrays.stream(group.getSort().getFieldIndices()),
                                                group.getAggCalls().stream()
                                                        .flatMap(call -> call.getArgList().stream())
                                                        .mapToInt(column -> column)));
        return IntStream.concat(Arrays.stream(spec.getPartition().getFieldIndices()), ofGroups)
                .filter(column -> column < width)
                .toArray();
    }

    List<StepSpec> steps() {
        StepChain steps = new StepChain(over.getInput());
        if (countsEarlierPeers) {
            FrameReduction earlierPeers =
                    WindowOrder.countRows(order.peerEdge(false), order.row(0, false));
            steps.add(
                    new WindowStep.Factory(order.sortKeys(), width, List.of(earlierPeers)),
                    width,
                    List.of(BIGINT));
        }
        steps.calc(null, arguments, "an argument");
        steps.add(
                new WindowStep.Factory(order.partition(), width, List.copyOf(reductions)),
                width,
                reductions.stream().map(call -> call.reduction().resultType()).toList());
        steps.calc(null, results, over.getRowType().getFieldNames());
        return steps.steps();
    }

    private RexNode translate(AggregateCall call, OverFrame frame) {
        return switch (call.getAggregation().getKind()) {
            case ROW_NUMBER -> rowsIn(frame);
            case RANK -> factory.plus(rowsBeforePeers(frame), factory.bigint(1));
            case DENSE_RANK -> denseRank(frame);
            case PERCENT_RANK ->
                    factory.choose(
                            factory.greater(partitionSize(), factory.bigint(1)),
                            ratio(
                                    rowsBeforePeers(frame),
                                    factory.minus(partitionSize(), factory.bigint(1))),
                            factory.real(0));
            case CUME_DIST -> ratio(rowsIn(frame), partitionSize());
            case NTILE -> tile(call, frame);
            case LEAD -> neighbour(call, 1);
            case LAG -> neighbour(call, -1);
            default -> aggregate(call, frame);
        };
    }

    private RexNode rowsIn(OverFrame frame) {
        return reduce(WindowOrder.countRows(frame.start(), frame.end()));
    }

    private RexNode partitionSize() {
        return reduce(WindowOrder.countRows(order.partitionEdge(false), order.partitionEdge(true)));
    }

    private RexNode ratio(RexNode part, RexNode whole) {
        return factory.divide(factory.cast(part, DOUBLE), factory.cast(whole, DOUBLE));
    }

    private RexNode rowsBeforePeers(OverFrame frame) {
        return ranksPeers(frame)
                ? reduce(order.rowsBeforePeers())
                : factory.minus(rowsIn(frame), factory.bigint(1));
    }

    /** Counts the rows that are the first of their peers, which a step of its own finds. */
    private RexNode denseRank(OverFrame frame) {
        if (!ranksPeers(frame)) {
            return rowsIn(frame);
        }
        countsEarlierPeers = true;
        RexNode earlierPeers = factory.column(width, BIGINT);
        return reduce(
                frame,
                Reduction.Kind.COUNT,
                factory.onlyIf(factory.equal(earlierPeers, factory.bigint(0)), earlierPeers),
                BIGINT);
    }

    /** Without an order, Flink takes no two rows for peers. */
    private boolean ranksPeers(OverFrame frame) {
        if (!frame.isRunning(order)) {
            throw new StaysOnFlinkException(
                    "it ranks the rows of a frame",
                    "give the ranking function a window without a frame");
        }
        comparesPeers = true;
        return !order.order().isEmpty();
    }

    /** The first tiles have one row more than the rest. */
    private RexNode tile(AggregateCall call, OverFrame frame) {
        long count = operand(call, 0) instanceof RexLiteral literal ? number(literal) : 0;
        if (count < 1 || !frame.isRunning(order)) {
            throw new StaysOnFlinkException(
                    "NTILE has a frame, or no positive constant",
                    "give it a positive literal, and a window without a frame");
        }
        RexNode one = factory.bigint(1);
        RexNode before = factory.minus(rowsIn(frame), one);
        RexNode shortTile = factory.divide(partitionSize(), factory.bigint(count));
        RexNode longTile = factory.plus(shortTile, one);
        RexNode longTiles = factory.remainder(partitionSize(), factory.bigint(count));
        return factory.plus(
                factory.choose(
                        factory.greater(factory.times(longTiles, longTile), before),
                        factory.divide(before, longTile),
                        factory.divide(factory.minus(before, longTiles), shortTile)),
                one);
    }

    private RexNode neighbour(AggregateCall call, int direction) {
        long distance = 1;
        if (call.getArgList().size() > 1) {
            // Flink looks the offset up among the constants as if no other window came before.
            int constant = call.getArgList().get(1) - spec.getOriginalInputFields();
            if (constant < 0 || constant >= spec.getConstants().size()) {
                throw new StaysOnFlinkException(
                        "the offset of LEAD or LAG is not a constant", "write it as a literal");
            }
            distance = number(spec.getConstants().get(constant));
        }
        if (Math.abs(distance) > Integer.MAX_VALUE) {
            throw new StaysOnFlinkException(Reason.of("the offset of LEAD or LAG is too large"));
        }
        OverFrame row =
                new OverFrame(
                        order.row(direction * distance, false),
                        order.row(direction * distance, true),
                        false);
        LogicalType type = RexFactory.typeOf(operand(call, 0));
        if (type.isNullable() && !call.getType().isNullable()) {
            throw new StaysOnFlinkException(
                    "Flink has its own rule for a NULL that %s finds when there is a default"
                            .formatted(call.getAggregation().getName()),
                    "write COALESCE(%s(value, offset) OVER (...), default), if a NULL value may become the default too"
                            .formatted(call.getAggregation().getName()));
        }
        checkResult(call, type);
        RexNode value = reduce(row, Reduction.Kind.FIRST, operand(call, 0), type);
        return call.getArgList().size() < 3
                ? value
                : factory.choose(
                        factory.greater(rowsIn(row), factory.bigint(0)),
                        value,
                        factory.cast(operand(call, 2), type));
    }

    private static long number(RexLiteral literal) {
        if (!(literal.getValue() instanceof BigDecimal number)) {
            throw new StaysOnFlinkException(
                    "the constant " + literal + " is not a number", "write a number");
        }
        return OverFrame.exactly(number);
    }

    private RexNode aggregate(AggregateCall call, OverFrame frame) {
        UserDefinedFunction function =
                AggregateFunctions.function(
                        call, operands.stream().map(RexFactory::typeOf).toList());
        List<Reduction.Kind> kinds = AggregateFunctions.reductions(function).orElse(List.of());
        if (AggregateFunctions.isUserCode(call)) {
            throw new StaysOnFlinkException(
                    AggregateFunctions.name(call) + " is a user-defined aggregate function",
                    "use built-in ones");
        }
        if (kinds.isEmpty()
                || AggregateFunctions.pools(function)
                || AggregateFunctions.joins(function)
                || call.getArgList().size() > 1
                || call.hasFilter()) {
            throw new StaysOnFlinkException(
                    "the GPU does not compute "
                            + AggregateFunctions.describe(call)
                            + " in an OVER window",
                    AggregateFunctions.isReduced(function)
                                    && !AggregateFunctions.heedsOrder(function)
                            ? "if the frame is the whole partition, use GROUP BY and join its result"
                            : "");
        }
        List<LogicalType> types = AggregateFunctions.bufferTypes(function);
        boolean extreme = kinds.contains(Reduction.Kind.MIN) || kinds.contains(Reduction.Kind.MAX);
        if (extreme
                && types.get(0).is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
                && !order.order().isEmpty()) {
            return floatExtreme(frame, kinds.get(0), operand(call, 0));
        }
        List<RexNode> buffer =
                IntStream.range(0, kinds.size())
                        .mapToObj(
                                i ->
                                        kinds.get(i) == Reduction.Kind.COUNT_ROWS
                                                ? rowsIn(frame)
                                                : reduce(
                                                        frame,
                                                        kinds.get(i),
                                                        operand(call, 0),
                                                        types.get(i)))
                        .toList();
        RexNode result =
                AggregateFunctions.result(
                        function, buffer, call.getType(), over.getCluster().getRexBuilder());
        checkResult(call, RexFactory.typeOf(result));
        return result;
    }

    /**
     * Flink keeps the first value until one is beyond it. So in an ordered frame a NaN counts if it
     * comes first, and the first zero gives the sign.
     */
    private RexNode floatExtreme(OverFrame frame, Reduction.Kind kind, RexNode value) {
        LogicalType type = RexFactory.typeOf(value);
        RexNode zero = factory.cast(factory.bigint(0), type);
        RexNode first = reduce(frame, Reduction.Kind.FIRST, value, type);
        RexNode extreme = reduce(frame, kind, value, type);
        RexNode firstZero =
                reduce(
                        frame,
                        Reduction.Kind.FIRST,
                        factory.onlyIf(factory.equal(value, zero), value),
                        type);
        return factory.choose(
                factory.equal(first, first),
                factory.choose(factory.equal(extreme, zero), firstZero, extreme),
                first);
    }

    private static void checkResult(AggregateCall call, LogicalType type) {
        if (!TypeChecks.passesFor(type, FlinkTypeFactory.toLogicalType(call.getType()))) {
            throw new StaysOnFlinkException(
                    AggregateFunctions.describe(call) + " gives another type than it declares",
                    "cast its argument to the type of the result");
        }
    }

    private RexNode operand(AggregateCall call, int index) {
        return operands.get(call.getArgList().get(index));
    }

    private RexNode reduce(
            OverFrame frame, Reduction.Kind kind, RexNode argument, LogicalType type) {
        return reduce(
                new FrameReduction(
                        frame.start(),
                        frame.end(),
                        new Reduction(kind, placeIn(arguments, argument), type.copy(true))));
    }

    private RexNode reduce(FrameReduction reduction) {
        return factory.column(
                width + placeIn(reductions, reduction), reduction.reduction().resultType());
    }

    private static <T> int placeIn(List<T> list, T element) {
        if (!list.contains(element)) {
            list.add(element);
        }
        return list.indexOf(element);
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.ExpandNode;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.NodeHeader;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A way for a calc, an expand or a join to give {@link Subtotals} from those of one input. Such a
 * node keeps, drops or repeats two rows alike if they are equal in the columns that it reads. So
 * one row with their totals can stand for both.
 *
 * @param needed what the input has to give
 * @param rebuilt makes the node from its new header and such an input
 */
record SubtotalPassage(
        int input, Subtotals needed, BiFunction<NodeHeader, PlanNode, PlanNode> rebuilt) {
    /** An expression that can fail has to see the same rows as in Flink, so it blocks the way. */
    static Stream<SubtotalPassage> through(PlanNode node, Subtotals wanted) {
        if (node instanceof CalcNode calc && !calc.canFail()) {
            return throughCalc(calc, wanted).stream();
        }
        if (node instanceof ExpandNode expand
                && expand.projections().stream().noneMatch(Projection::canFail)) {
            return throughExpand(expand, wanted).stream();
        }
        if (node instanceof JoinNode join
                && !join.canFail()
                && join.order() == JoinOutputOrder.ANY) {
            boolean showsRight = join.type() != JoinType.SEMI && join.type() != JoinType.ANTI;
            return (showsRight ? Stream.of(0, 1) : Stream.of(0))
                    .flatMap(side -> throughJoin(join, side, wanted).stream());
        }
        return Stream.empty();
    }

    private static Optional<SubtotalPassage> throughCalc(CalcNode calc, Subtotals wanted) {
        Projection all = calc.projection();
        int[] sources = all.sources();
        return wanted.ofInput(
                        readFor(wanted, all),
                        argument ->
                                argument.copiedColumn() >= 0
                                        ? Optional.of(all.outputs().get(argument.copiedColumn()))
                                        : Subtotals.renumbered(argument, column -> sources[column]))
                .map(
                        needed ->
                                new SubtotalPassage(
                                        0,
                                        needed,
                                        (header, input) ->
                                                new CalcNode(
                                                        listingColumns(header),
                                                        input,
                                                        passing(all, wanted, needed, input))));
    }

    private static Optional<SubtotalPassage> throughExpand(ExpandNode expand, Subtotals wanted) {
        int[] sources = expand.sources();
        return wanted.ofInput(
                        expand.projections().stream().flatMapToInt(each -> readFor(wanted, each)),
                        argument -> Subtotals.renumbered(argument, column -> sources[column]))
                .map(
                        needed ->
                                new SubtotalPassage(
                                        0,
                                        needed,
                                        (header, input) ->
                                                new ExpandNode(
                                                        header,
                                                        input,
                                                        expand.projections().stream()
                                                                .map(
                                                                        each ->
                                                                                passing(
                                                                                        each,
                                                                                        wanted,
                                                                                        needed,
                                                                                        input))
                                                                .toList())));
    }

    private static NodeHeader listingColumns(NodeHeader header) {
        return header.withLabel(
                header.label().withNames("select", header.rowType().getFieldNames()));
    }

    private static IntStream readFor(Subtotals wanted, Projection projection) {
        return Arrays.stream(
                ColumnNumbers.readBy(projection.select(wanted.columns()).expressions()));
    }

    private static Projection passing(
            Projection all, Subtotals wanted, Subtotals needed, PlanNode input) {
        Projection kept = all.select(wanted.columns()).mapColumns(needed::position);
        Stream<Scalar> totals =
                needed.positionsOfTotals()
                        .mapToObj(column -> new Scalar.Column(column, input.types().get(column)));
        return new Projection(
                Stream.concat(kept.outputs().stream(), totals).toList(), kept.condition());
    }

    private static Optional<SubtotalPassage> throughJoin(
            JoinNode join, int side, Subtotals wanted) {
        boolean padded = join.type().pads(side);
        if (padded && !wanted.totals().stream().allMatch(Subtotals.Total::allowsPadding)) {
            return Optional.empty();
        }
        PlanNode rows = join.inputs().get(side);
        Scalar rest = join.condition().rest();
        IntStream read =
                IntStream.concat(
                                Arrays.stream(ColumnNumbers.pick(join.output(), wanted.columns())),
                                Arrays.stream(rest == null ? new int[0] : rest.readColumns()))
                        .map(column -> column - side * join.left().width())
                        .filter(column -> column >= 0 && column < rows.width());
        return wanted.ofInput(
                        IntStream.concat(read, Arrays.stream(join.condition().keys(side))),
                        argument ->
                                Subtotals.renumbered(
                                                argument, column -> join.shownFrom(side, column))
                                        // Before the padding, the column's type may rule out NULL.
                                        .map(
                                                moved ->
                                                        padded
                                                                ? Projection.identity(rows.types())
                                                                        .outputs()
                                                                        .get(moved.copiedColumn())
                                                                : moved))
                .map(
                        needed ->
                                new SubtotalPassage(
                                        side,
                                        needed,
                                        (header, input) ->
                                                joining(
                                                        join, side, header, input, wanted,
                                                        needed)));
    }

    private static JoinNode joining(
            JoinNode join,
            int side,
            NodeHeader header,
            PlanNode input,
            Subtotals wanted,
            Subtotals needed) {
        List<PlanNode> inputs =
                side == 0 ? List.of(input, join.right()) : List.of(join.left(), input);
        IntUnaryOperator inLeft = side == 0 ? needed::position : column -> column;
        IntUnaryOperator inRight = side == 1 ? needed::position : column -> column;
        int before = join.left().width();
        int after = inputs.get(0).width();
        IntUnaryOperator inPair =
                column ->
                        column < before
                                ? inLeft.applyAsInt(column)
                                : after + inRight.applyAsInt(column - before);
        JoinCondition condition = join.condition();
        Scalar rest = condition.rest();
        return new JoinNode(
                header,
                inputs.get(0),
                inputs.get(1),
                join.type(),
                new JoinCondition(
                        Arrays.stream(condition.leftKeys()).map(inLeft).toArray(),
                        Arrays.stream(condition.rightKeys()).map(inRight).toArray(),
                        condition.nullsEqual(),
                        condition.nullAware(),
                        rest == null ? null : rest.mapColumns(inPair)),
                IntStream.concat(
                                Arrays.stream(ColumnNumbers.pick(join.output(), wanted.columns()))
                                        .map(inPair),
                                needed.positionsOfTotals().map(column -> column + side * after))
                        .toArray(),
                join.strategy(),
                join.order(),
                join.flinkChoice());
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.BranchesNode;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.CorrelateNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.UnaryNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Leaves out of a node's batches the columns that its only consumer does not read, and tells a scan
 * of the filter above it. Calcs, branches and correlates ask for this, and scans, calcs, joins and
 * correlates can do it.
 */
final class ColumnPruning implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Graph<PlanNode> graph = plan.graph();
        return plan.transformDown(
                node ->
                        node instanceof UnaryNode unary && !graph.isShared(unary.input())
                                ? pruneInput(unary).orElse(node)
                                : node);
    }

    private static Optional<PlanNode> pruneInput(UnaryNode node) {
        if (node instanceof CalcNode calc) {
            int[] read = ColumnNumbers.readBy(calc.projection().expressions());
            Scalar condition = calc.projection().condition();
            return select(calc.input(), read, condition == null ? List.of() : condition.conjuncts())
                    .map(
                            input ->
                                    new CalcNode(
                                            calc.header(),
                                            input,
                                            calc.projection()
                                                    .mapColumns(
                                                            ColumnNumbers.positionAmong(read))));
        }
        if (node instanceof BranchesNode fused) {
            int[] read =
                    ColumnNumbers.readBy(
                            fused.branches().stream()
                                    .flatMap(branch -> branch.projection().expressions().stream())
                                    .toList());
            return select(fused.input(), read, List.of())
                    .map(
                            input ->
                                    new BranchesNode(
                                            fused.header(),
                                            input,
                                            fused.branches().stream()
                                                    .map(
                                                            branch ->
                                                                    new BranchesNode.Branch(
                                                                            branch.projection()
                                                                                    .mapColumns(
                                                                                            ColumnNumbers
                                                                                                    .positionAmong(
                                                                                                            read)),
                                                                            branch.copies()))
                                                    .toList()));
        }
        return node instanceof CorrelateNode correlate ? pruneInputOf(correlate) : Optional.empty();
    }

    private static Optional<PlanNode> pruneInputOf(CorrelateNode correlate) {
        int width = correlate.input().width();
        int[] read =
                IntStream.concat(
                                Arrays.stream(correlate.output()).filter(column -> column < width),
                                Arrays.stream(ColumnNumbers.readBy(correlate.call().operands())))
                        .distinct()
                        .sorted()
                        .toArray();
        IntUnaryOperator position = ColumnNumbers.positionAmong(read);
        int[] output =
                Arrays.stream(correlate.output())
                        .map(
                                column ->
                                        column < width
                                                ? position.applyAsInt(column)
                                                : column - width + read.length)
                        .toArray();
        return select(correlate.input(), read, List.of())
                .map(
                        input ->
                                new CorrelateNode(
                                        correlate.header(),
                                        input,
                                        correlate.call().mapColumns(position),
                                        output));
    }

    /**
     * A node that gives only some of this one's columns, if it can do that.
     *
     * @param kept in ascending order
     * @param filters conjuncts over all the node's columns; rows that fail one may be left out
     */
    static Optional<PlanNode> select(PlanNode node, int[] kept, List<Scalar> filters) {
        if (node instanceof ScanNode scan) {
            List<Scalar> overSource =
                    filters.stream()
                            .map(filter -> filter.mapColumns(column -> scan.columns()[column]))
                            .toList();
            return Optional.of(
                    new ScanNode(
                            scan.header().select(kept),
                            scan.source(),
                            ColumnNumbers.pick(scan.columns(), kept),
                            overSource,
                            scan.usage(),
                            scan.inFileOrder(),
                            scan.sharedColumns()));
        }
        if (node instanceof CalcNode calc) {
            // An error has to come even where nobody wants the value.
            boolean hidesError =
                    IntStream.range(0, calc.width())
                            .anyMatch(
                                    column ->
                                            Arrays.binarySearch(kept, column) < 0
                                                    && calc.projection()
                                                            .outputs()
                                                            .get(column)
                                                            .canFail());
            return hidesError
                    ? Optional.empty()
                    : Optional.of(
                            new CalcNode(
                                    calc.header().select(kept),
                                    calc.input(),
                                    calc.projection().select(kept)));
        }
        if (node instanceof CorrelateNode correlate) {
            return Optional.of(
                    new CorrelateNode(
                            correlate.header().select(kept),
                            correlate.input(),
                            correlate.call(),
                            ColumnNumbers.pick(correlate.output(), kept)));
        }
        return node instanceof JoinNode join ? Optional.of(join.select(kept)) : Optional.empty();
    }
}

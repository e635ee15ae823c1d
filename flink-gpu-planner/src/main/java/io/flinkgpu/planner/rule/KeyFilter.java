package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.statistics.Estimates;
import io.flinkgpu.planner.statistics.JoinEstimate;
import io.flinkgpu.runtime.join.JoinKind;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import io.flinkgpu.runtime.join.JoinPlan;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.jspecify.annotations.Nullable;

/**
 * A run-time filter: a semi join with the keys of a join's small side, which drops rows of its
 * large side before they are aggregated or exchanged. It is exact, and the small side is computed
 * once.
 *
 * @param large the filtered side: 0 for left, 1 for right
 * @param aggregate the aggregate whose input is filtered; null to filter the side itself
 * @param columns the keys, among the columns of the filtered rows
 * @param smallKeys the columns of the small side that they equal
 */
record KeyFilter(
        int large,
        @Nullable RelNode aggregate,
        int[] columns,
        int[] smallKeys,
        boolean nullsEqual) {
    /** A filter costs a probe for every row, and makes the large side wait for the small one. */
    private static final double MOST_KEPT = 0.25;

    private static final double LEAST_SIZE_RATIO = 8;

    /** The filter that is likely to pay, if there is one. */
    static Optional<KeyFilter> choose(Join join, JoinCondition condition, Conversion conversion) {
        if (!PlanSettings.wantsRuntimeFilters(conversion.settings().config())
                || !condition.hasKeys()
                || condition.nullAware()) {
            return Optional.empty();
        }
        return Stream.of(0, 1)
                .filter(side -> needsPartners(join.getJoinType(), side))
                .flatMap(side -> deepest(join, side, condition, conversion).stream())
                .findFirst();
    }

    /** Whether the rows of a side that have no partner play no part in the result. */
    private static boolean needsPartners(JoinRelType type, int side) {
        return switch (type) {
            case INNER, SEMI -> true;
            case LEFT, ANTI -> side == 1;
            case RIGHT -> side == 0;
            case FULL -> false;
        };
    }

    /** Follows the keys down through projections and groupings that nothing else reads. */
    private static Optional<KeyFilter> deepest(
            Join join, int side, JoinCondition condition, Conversion conversion) {
        RelNode small = join.getInput(1 - side);
        RelNode node = conversion.source(join, side);
        int[] columns = condition.keys(side);
        Optional<KeyFilter> best =
                Optional.of(of(side, null, columns, condition))
                        .filter(own -> own.pays(join.getInput(side), small, conversion));
        while (conversion.isPrivate(node)) {
            RelNode consumer = node;
            columns =
                    Arrays.stream(columns)
                            .map(column -> column < 0 ? column : inputColumn(consumer, column))
                            .toArray();
            if (Arrays.stream(columns).allMatch(column -> column < 0)) {
                break;
            }
            node = conversion.source(consumer, 0);
            KeyFilter filter = of(side, consumer, columns, condition);
            if (consumer instanceof BatchPhysicalGroupAggregateBase
                    && filter.pays(node, small, conversion)) {
                best = Optional.of(filter);
            }
        }
        return best;
    }

    /**
     * @param columns for each of the join's keys, its column or -1
     */
    private static KeyFilter of(
            int side, @Nullable RelNode aggregate, int[] columns, JoinCondition condition) {
        int[] known = IntStream.range(0, columns.length).filter(key -> columns[key] >= 0).toArray();
        return new KeyFilter(
                side,
                aggregate,
                Arrays.stream(known).map(key -> columns[key]).toArray(),
                Arrays.stream(known).map(key -> condition.keys(1 - side)[key]).toArray(),
                condition.nullsEqual());
    }

    /**
     * The input column that an output copies, or -1. A node that can fail must see all its rows.
     */
    private static int inputColumn(RelNode node, int column) {
        if (node instanceof BatchPhysicalGroupAggregateBase aggregate) {
            boolean canFail =
                    JavaScalaConversionUtil.toJava(aggregate.getAggCallList()).stream()
                            .anyMatch(
                                    call ->
                                            call.getAggregation().getKind()
                                                    == SqlKind.SINGLE_VALUE);
            return !canFail && column < aggregate.grouping().length
                    ? aggregate.grouping()[column]
                    : -1;
        }
        if (node instanceof Calc calc) {
            return CalcRule.copies(
                            CalcRule.expressions(calc.getProgram()),
                            calc.getRowType().getFieldCount())
                    .source(column);
        }
        return -1;
    }

    /** Rows that are few enough to broadcast cost less to pass on than a further stage does. */
    private boolean pays(RelNode rows, RelNode small, Planning planning) {
        Estimates estimates = planning.estimates();
        long limit = planning.settings().broadcastBytes();
        if (!estimates.isKnown(rows)
                || !estimates.isKnown(small)
                || planning.bytes(small) > limit
                || planning.bytes(rows) <= limit
                || planning.rows(rows) < LEAST_SIZE_RATIO * planning.rows(small)) {
            return false;
        }
        RexBuilder rex = rows.getCluster().getRexBuilder();
        int width = rows.getRowType().getFieldCount();
        List<RexNode> equalities =
                IntStream.range(0, columns.length)
                        .mapToObj(
                                key ->
                                        rex.makeCall(
                                                FlinkSqlOperatorTable.EQUALS,
                                                rex.makeInputRef(rows, columns[key]),
                                                RexUtil.shift(
                                                        rex.makeInputRef(small, smallKeys[key]),
                                                        width)))
                        .toList();
        return new JoinEstimate(
                                estimates.profile(rows),
                                estimates.profile(small),
                                RexUtil.composeConjunction(rex, equalities),
                                rex)
                        .keptShare(JoinRelType.SEMI)
                <= MOST_KEPT;
    }

    /** The join's inputs, with the filter in place if it belongs below an aggregate. */
    List<GpuNode> convertInputs(Join join, Conversion conversion) {
        GpuNode small = conversion.input(join, 1 - large);
        if (aggregate != null) {
            conversion.intercept(aggregate, rows -> apply(rows, small));
        }
        return sides(conversion.input(join, large), small);
    }

    /** The same inputs, with the filter on the large one if it is about to be exchanged. */
    List<GpuNode> beforeExchange(
            List<GpuNode> inputs, JoinStrategy strategy, JoinCondition condition) {
        GpuNode rows = inputs.get(large);
        boolean stays =
                strategy.probe() == large
                        && rows.layout().distribution().groups(condition.keys(large));
        return aggregate != null || strategy.broadcast() || stays
                ? inputs
                : sides(apply(rows, inputs.get(1 - large)), inputs.get(1 - large));
    }

    private List<GpuNode> sides(GpuNode largeSide, GpuNode smallSide) {
        return large == 0 ? List.of(largeSide, smallSide) : List.of(smallSide, largeSide);
    }

    GpuNode apply(GpuNode rows, GpuNode small) {
        GpuNode probe = JoinRule.distributeProbe(rows, columns, true);
        JoinPlan plan =
                new JoinPlan(
                        JoinKind.PROBE_SEMI,
                        probe.types(),
                        small.types(),
                        columns,
                        smallKeys,
                        nullsEqual,
                        null,
                        new int[0],
                        Columns.all(probe),
                        JoinOutputOrder.ANY);
        return new GpuNode(
                probe.getCluster(),
                GpuNode.Label.of("GpuKeyFilter")
                        .with(
                                "keys",
                                Arrays.stream(columns)
                                        .mapToObj(probe.getRowType().getFieldNames()::get)
                                        .collect(Collectors.joining(", "))),
                new StagePart.Join(plan, 0, true, false),
                List.of(probe, small.exchange(Distribution.BROADCAST)),
                probe.getRowType(),
                Layout.unordered(probe.layout().distribution()),
                probe.estimateRowCount(probe.getCluster().getMetadataQuery()) * MOST_KEPT);
    }
}

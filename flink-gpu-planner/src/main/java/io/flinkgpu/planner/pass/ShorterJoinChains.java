package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.estimate.RelationEstimate;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.NodeHeader;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.Stage;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lets fewer stages wait for each other where a modest input is joined with the result of other
 * joins. Starting a stage takes longer than joining millions of rows, so a little more work pays:
 *
 * <ul>
 *   <li>The input is hashed in place of that result, which then need not end its stage.
 *   <li>Or it meets the tables of that result one by one: {@code shops JOIN (cities JOIN
 *       countries)} becomes {@code (shops JOIN cities) JOIN countries}.
 * </ul>
 *
 * <p>Either way, what is newly hashed must have keys that are known to be about unique. A hash
 * table with many rows for one key is slow to build, and might multiply the rows.
 */
final class ShorterJoinChains implements Pass {
    /** An input counts as modest up to this share of the limit on broadcasts. */
    private static final double MODEST = 0.25;

    /**
     * A join that keeps fewer of a scan's rows is a lookup, for which the scan skips most blocks.
     */
    private static final double LOOKUP_SHARE = 0.001;

    /** The scan of a lookup may be only this share of what is modest. */
    private static final double MODEST_FOR_LOOKUP = 1.0 / 16;

    private static final double MOST_ROWS_PER_KEY = 2;

    private static final double FEW_ROWS = 32;

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        if (!options.movesJoins()) {
            return plan;
        }
        Graph<PlanNode> graph = plan.graph();
        Search search = new Search(MODEST * options.broadcastBytes());
        return plan.rebuild(
                (node, inputs) -> {
                    PlanNode result = Plan.over(node, inputs);
                    if (result instanceof JoinNode join) {
                        result = search.shortest(join);
                    }
                    if (graph.isShared(node)) {
                        search.shared.add(result);
                    }
                    return result;
                });
    }

    /** Looks for the shorter forms of the joins of one plan. */
    private static final class Search {
        private final double modestBytes;
        private final StagesInARow stages = new StagesInARow();
        private final Set<PlanNode> shared = Collections.newSetFromMap(new IdentityHashMap<>());

        Search(double modestBytes) {
            this.modestBytes = modestBytes;
        }

        JoinNode shortest(JoinNode join) {
            if (!isFree(join)
                    || stages.upTo(join.build()) <= stages.upTo(join.probe())
                    || !hasModestProbe(join)) {
                return join;
            }
            return Stream.of(Optional.of(join), swapped(join), flattened(join))
                    .flatMap(Optional::stream)
                    .min(Comparator.comparingInt(stages::upTo))
                    .orElseThrow();
        }

        /** Whether the join may get another build side, or trade places with another. */
        private static boolean isFree(JoinNode join) {
            return join.type() == JoinType.INNER
                    && join.condition().hasKeys()
                    && join.strategy().broadcast()
                    && (!join.flinkChoice().isBinding() || loopsOverFewRows(join))
                    && join.order() == JoinOutputOrder.ANY
                    && !join.canFail()
                    && join.size().isKnown();
        }

        /**
         * Flink picks nested loops for so few rows by their cost, so the user has not asked for
         * them. A statement with the hint NEST_LOOP does not get here.
         */
        private static boolean loopsOverFewRows(JoinNode join) {
            return !join.flinkChoice().hashes() && join.build().size().rows() <= FEW_ROWS;
        }

        /**
         * Whether the probe side is small enough to rearrange. So must its scan be, which can then
         * no longer skip blocks by the keys of the build side.
         */
        private boolean hasModestProbe(JoinNode join) {
            int[] keys = join.condition().keys(join.strategy().probe());
            Stage stage = Stage.endingWith(join.probe());
            double skippable =
                    stage.start() instanceof ScanNode scan
                                    && Arrays.stream(keys)
                                            .anyMatch(key -> stage.startColumn(key) >= 0)
                            ? scan.size().bytes()
                            : 0;
            double share =
                    join.probe()
                            .size()
                            .estimate()
                            .matchedShare(
                                    keys,
                                    join.build().size().estimate(),
                                    join.condition().keys(join.strategy().build()));
            return join.probe().size().bytes() <= modestBytes
                    && skippable <= modestBytes * (share < LOOKUP_SHARE ? MODEST_FOR_LOOKUP : 1);
        }

        private static Optional<JoinNode> swapped(JoinNode join) {
            int side = join.strategy().probe();
            return hasUniqueKeys(join.probe(), join.condition().keys(side))
                    ? Optional.of(join.withStrategy(new JoinStrategy(side, true)))
                    : Optional.empty();
        }

        private static boolean hasUniqueKeys(PlanNode node, int[] keys) {
            RelationEstimate rows = node.size().estimate();
            return Arrays.stream(keys)
                    .mapToObj(rows::column)
                    .anyMatch(
                            key ->
                                    key.certainty() == 1
                                            && key.distinct() * MOST_ROWS_PER_KEY >= rows.rows());
        }

        /** The join below any calcs that only pick columns, with those columns. */
        private Optional<JoinNode> asJoin(PlanNode node) {
            if (shared.contains(node)) {
                return Optional.empty();
            }
            if (node instanceof CalcNode calc && calc.projection().condition() == null) {
                int[] sources = calc.projection().sources();
                return Arrays.stream(sources).allMatch(source -> source >= 0)
                        ? asJoin(calc.input()).map(join -> join.select(sources))
                        : Optional.empty();
            }
            return node instanceof JoinNode join ? Optional.of(join) : Optional.empty();
        }

        private Optional<JoinNode> flattened(JoinNode outer) {
            return asJoin(outer.build())
                    .filter(
                            inner ->
                                    isFree(inner)
                                            && inner.condition().rest() == null
                                            && outer.condition().rest() == null)
                    .flatMap(inner -> flattened(outer, inner));
        }

        /**
         * Joins the outer probe side with the inner one first, and then with the inner build side.
         */
        private Optional<JoinNode> flattened(JoinNode outer, JoinNode inner) {
            PlanNode rows = outer.probe();
            PlanNode middle = inner.probe();
            int[] middleKeys =
                    Arrays.stream(outer.condition().keys(outer.strategy().build()))
                            .map(key -> inner.shownFrom(inner.strategy().probe(), key))
                            .toArray();
            if (Arrays.stream(middleKeys).anyMatch(key -> key < 0)
                    || middle.size().bytes() > modestBytes
                    || !hasUniqueKeys(middle, middleKeys)) {
                return Optional.empty();
            }
            // These count the columns of the rows, the middle and the inner build side in turn.
            int[] ofInner = inner.probeFirst(inner.output());
            int[] output =
                    Arrays.stream(outer.probeFirst(outer.output()))
                            .map(
                                    column ->
                                            column < rows.width()
                                                    ? column
                                                    : rows.width() + ofInner[column - rows.width()])
                            .toArray();
            int[] lastKeys =
                    Arrays.stream(inner.condition().keys(inner.strategy().probe()))
                            .map(key -> rows.width() + key)
                            .toArray();
            int both = rows.width() + middle.width();
            int[] kept =
                    IntStream.concat(
                                    Arrays.stream(output).filter(column -> column < both),
                                    Arrays.stream(lastKeys))
                            .distinct()
                            .sorted()
                            .toArray();
            int[] rowKeys = outer.condition().keys(outer.strategy().probe());
            JoinNode first =
                    like(
                                    outer,
                                    pairs(rows, rowKeys, middle, middleKeys),
                                    rows,
                                    rowKeys,
                                    middle,
                                    middleKeys,
                                    ColumnNumbers.all(both))
                            .select(kept);
            IntUnaryOperator position = ColumnNumbers.positionAmong(kept);
            return Optional.of(
                    like(
                            inner,
                            outer.header(),
                            shortest(first),
                            Arrays.stream(lastKeys).map(position).toArray(),
                            inner.build(),
                            inner.condition().keys(inner.strategy().build()),
                            Arrays.stream(output)
                                    .map(
                                            column ->
                                                    column < both
                                                            ? position.applyAsInt(column)
                                                            : column - both + kept.length)
                                    .toArray()));
        }

        private static NodeHeader pairs(
                PlanNode rows, int[] keys, PlanNode unique, int[] uniqueKeys) {
            RelationEstimate partners = unique.size().estimate();
            NodeHeader header =
                    rows.header()
                            .forAdded("")
                            .withRows(
                                    rows.size().rows()
                                            * rows.size()
                                                    .estimate()
                                                    .matchedShare(keys, partners, uniqueKeys));
            for (int column = 0; column < unique.width(); column++) {
                header =
                        header.withColumn(
                                unique.names().get(column),
                                unique.types().get(column),
                                partners.column(column));
            }
            return header;
        }

        /** A join with the condition of another, between other nodes. */
        private static JoinNode like(
                JoinNode model,
                NodeHeader header,
                PlanNode probe,
                int[] probeKeys,
                PlanNode build,
                int[] buildKeys,
                int[] output) {
            return new JoinNode(
                    header.withLabel(model.header().label()),
                    probe,
                    build,
                    JoinType.INNER,
                    new JoinCondition(
                            probeKeys, buildKeys, model.condition().nullsEqual(), false, null),
                    output,
                    new JoinStrategy(1, true),
                    JoinOutputOrder.ANY,
                    model.flinkChoice());
        }
    }
}

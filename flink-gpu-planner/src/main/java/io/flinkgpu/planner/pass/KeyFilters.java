package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.KeyFilterNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ProbingNode;
import io.flinkgpu.planner.plan.UnaryNode;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Filters the large side of a join by the keys of its small side, before the large side is
 * aggregated or exchanged. The small side is computed once, for the filter and for the join.
 *
 * <p>A filter is also planned where the size of the other side is only a guess, as it is after a
 * HAVING. Its tasks then see the real size, and leave the filter out if that is large.
 */
final class KeyFilters implements Pass {
    /** A filter costs a probe for every row, and makes the large side wait for the small one. */
    private static final double LEAST_SIZE_RATIO = 8;

    /**
     * The rows to filter have to exceed the limit on broadcasts, or just this share of it if the
     * filter makes their stage start no later.
     */
    private static final double SHARE_WITHOUT_WAIT = 1.0 / 8;

    /** Starting a stage takes as long as exchanging this share of the limit on broadcasts. */
    private static final double STAGE_COST = 0.5;

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        if (!options.runtimeFilters()) {
            return plan;
        }
        Search search = new Search(plan.graph(), options);
        return plan.transformDown(
                node ->
                        node instanceof JoinNode join && mayFilter(join)
                                ? search.filter(join)
                                : node);
    }

    private static boolean mayFilter(JoinNode join) {
        return join.condition().hasKeys()
                && !join.condition().nullAware()
                && join.order() == JoinOutputOrder.ANY;
    }

    /**
     * Makes a filter over a node's rows, if one pays there. The second argument has the node's
     * column for each of the join's keys, or -1.
     */
    private interface Offer extends BiFunction<PlanNode, int[], Optional<KeyFilterNode>> {}

    /** Picks one of the filters that are possible in one place, which come earliest first. */
    private interface Choice extends Function<Stream<KeyFilterNode>, Optional<KeyFilterNode>> {}

    /** Looks for the places of filters in one plan. */
    private static final class Search {
        private final Graph<PlanNode> graph;
        private final PlanOptions options;
        private final StagesInARow stages = new StagesInARow();

        /** The nodes that filters read, which are shared although the graph does not say so. */
        private final Set<PlanNode> sources = Collections.newSetFromMap(new IdentityHashMap<>());

        Search(Graph<PlanNode> graph, PlanOptions options) {
            this.graph = graph;
            this.options = options;
        }

        PlanNode filter(JoinNode join) {
            // Without the shuffle service, every task would get a copy of a side that is large.
            return filter(join, this::estimated)
                    .or(
                            () ->
                                    options.sharesBroadcasts()
                                            ? filter(join, this::guessed)
                                            : Optional.empty())
                    .orElse(join);
        }

        private Optional<PlanNode> filter(JoinNode join, Choice choice) {
            return filter(join, 0, choice).or(() -> filter(join, 1, choice));
        }

        private Optional<PlanNode> filter(JoinNode join, int large, Choice choice) {
            if (!join.type().ignoresUnmatched(large)) {
                return Optional.empty();
            }
            KeySource small =
                    new KeySource(join.inputs().get(1 - large), join.condition().keys(1 - large));
            return inInput(
                    join,
                    large,
                    join.condition().keys(large),
                    (rows, keys) ->
                            choice.apply(
                                    small.andEarlier(this::isShared)
                                            .flatMap(
                                                    source ->
                                                            filtered(rows, keys, source, join)
                                                                    .stream())));
        }

        /**
         * The node with a filter in one input, before the deepest aggregate or partitioning at
         * which one pays. Where rows pass neither, the join drops them as cheaply.
         */
        private Optional<PlanNode> inInput(PlanNode node, int input, int[] keys, Offer offer) {
            if (Arrays.stream(keys).allMatch(column -> column < 0)) {
                return Optional.empty();
            }
            PlanNode rows = node.inputs().get(input);
            boolean costly =
                    node instanceof AggregateNode
                            || node instanceof JoinNode join
                                    && !join.strategy().broadcast()
                                    && join.exchanges(input);
            return below(rows, keys, offer)
                    .or(
                            () ->
                                    costly
                                            ? offer.apply(rows, keys).map(this::sharingItsSource)
                                            : Optional.empty())
                    .map(
                            filtered ->
                                    Plan.mapInputs(
                                            node,
                                            i -> i == input ? filtered : node.inputs().get(i)));
        }

        private PlanNode sharingItsSource(KeyFilterNode filter) {
            sources.add(filter.small());
            return filter;
        }

        private boolean isShared(PlanNode node) {
            return graph.isShared(node) || sources.contains(node);
        }

        /** Follows the keys down through nodes that nothing else reads. */
        private Optional<PlanNode> below(PlanNode node, int[] keys, Offer offer) {
            if (isShared(node)) {
                return Optional.empty();
            }
            if (node instanceof UnaryNode) {
                return inInput(
                        node,
                        0,
                        Arrays.stream(keys).map(node.copiedColumns()::source).toArray(),
                        offer);
            }
            if (node instanceof ProbingNode probing
                    && !node.canFail()
                    && probing.asJoin().order() == JoinOutputOrder.ANY) {
                JoinNode join = probing.asJoin();
                return inInput(node, 0, inSide(join, 0, keys), offer)
                        .or(() -> inInput(node, 1, inSide(join, 1, keys), offer));
            }
            return Optional.empty();
        }

        private static int[] inSide(JoinNode join, int side, int[] keys) {
            return ColumnNumbers.follow(keys, key -> join.copiedFrom(side, key));
        }

        private Optional<KeyFilterNode> filtered(
                PlanNode rows, int[] keys, KeySource source, JoinNode join) {
            int[] known =
                    IntStream.range(0, keys.length)
                            .filter(key -> keys[key] >= 0 && source.keys()[key] >= 0)
                            .toArray();
            return known.length == 0 || !rows.size().isKnown()
                    ? Optional.empty()
                    : Optional.of(
                            new KeyFilterNode(
                                    rows,
                                    ColumnNumbers.pick(keys, known),
                                    source.node(),
                                    ColumnNumbers.pick(source.keys(), known),
                                    join.condition().nullsEqual(),
                                    options.broadcastBytes()));
        }

        /**
         * Picks the cheapest filter by the estimates. Keys from later in the small side drop more
         * rows, and keys from earlier in it are ready sooner.
         */
        private Optional<KeyFilterNode> estimated(Stream<KeyFilterNode> filters) {
            return filters.filter(this::pays)
                    .min(
                            Comparator.comparingDouble(
                                    filter ->
                                            filter.rows().size().bytes() * keptShare(filter)
                                                    + stages.upTo(filter)
                                                            * STAGE_COST
                                                            * options.broadcastBytes()));
        }

        /**
         * Picks the earliest keys whose number is only a guess. The scans that they filter can then
         * run side by side.
         */
        private Optional<KeyFilterNode> guessed(Stream<KeyFilterNode> filters) {
            return filters.filter(this::mayPay).findFirst();
        }

        /** Rows that are few enough to broadcast cost less to pass on than a further stage does. */
        private boolean pays(KeyFilterNode filter) {
            SizeEstimate rows = filter.rows().size();
            SizeEstimate small = filter.small().size();
            boolean waits = stages.upTo(filter) > stages.upTo(filter.rows());
            return small.isKnown()
                    && small.bytes() <= options.broadcastBytes()
                    && rows.bytes() > options.broadcastBytes() * (waits ? 1 : SHARE_WITHOUT_WAIT)
                    && rows.rows() >= LEAST_SIZE_RATIO * small.rows()
                    && keptShare(filter) <= KeyFilterNode.MOST_KEPT;
        }

        private static double keptShare(KeyFilterNode filter) {
            return filter.rows()
                    .size()
                    .estimate()
                    .matchedShare(
                            filter.condition().leftKeys(),
                            filter.small().size().estimate(),
                            filter.condition().rightKeys());
        }

        private boolean mayPay(KeyFilterNode filter) {
            double bytes = filter.rows().size().bytes();
            SizeEstimate small = filter.small().size();
            return options.broadcastBytes() > 0
                    && bytes > options.broadcastBytes()
                    && (!small.isKnown() || small.bytes() <= bytes)
                    && !(filter.rows() instanceof KeyFilterNode)
                    && GuessedSizes.isGuessed(filter.small());
        }
    }
}

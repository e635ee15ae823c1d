package io.flinkgpu.planner.ordering.search;

import static io.flinkgpu.planner.ordering.search.JoinGraph.covers;

import io.flinkgpu.planner.ordering.search.JoinGraph.Input;
import io.flinkgpu.planner.ordering.search.JoinGraph.PartitionPruning;
import io.flinkgpu.planner.ordering.search.JoinGraph.Residual;
import io.flinkgpu.planner.ordering.search.JoinGraph.SemiJoin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the best order in which to join the inputs of a {@link JoinGraph}. A search finds
 * nothing if the conditions allow no order.
 */
@Internal
public final class OrderSearch {
    /** The exhaustive search looks at three to the power of this many pairs of sets. */
    private static final int MOST_EXHAUSTIVE_INPUTS = 12;

    private static final double PROBE_BYTES = 8;

    /** A build side is copied to every worker and then hashed. */
    private static final double BUILD_WEIGHT = 3;

    private final JoinGraph graph;
    private final boolean nestedLoops;
    private final JoinSizes sizes;

    private final List<JoinTree> leaves = new ArrayList<>();
    private final Map<Long, Double> rowsOfSet = new HashMap<>();
    private final long[] filteredInputs;
    private long filteringInputs;
    private long keylessFilteringInputs;
    private long singleRowInputs;

    /**
     * @param nestedLoops whether Flink may plan a join that has no key
     */
    public OrderSearch(JoinGraph graph, JoinSizes sizes, boolean nestedLoops) {
        this.nestedLoops = nestedLoops;
        this.graph = graph;
        this.sizes = sizes;

        this.filteredInputs = new long[graph.size()];
        for (int position = 0; position < graph.size(); position++) {
            long set = 1L << position;
            Input input = graph.inputs().get(position);
            leaves.add(
                    new JoinTree(
                            set,
                            List.of(),
                            input.rows(),
                            input.rows() * sizes.rowBytes(set),
                            0,
                            0));
            SemiJoin semiJoin = input.semiJoin();
            if (semiJoin != null) {
                filteringInputs |= set;
                filteredInputs[position] = semiJoin.filtered();
                keylessFilteringInputs |= semiJoin.hasKey() ? 0 : set;
            } else if (input.singleRow()) {
                singleRowInputs |= set;
            }
        }
    }

    /** The cheapest tree: the very cheapest for few inputs, a greedy one for many. */
    public Optional<JoinTree> cheapest() {
        return graph.size() > MOST_EXHAUSTIVE_INPUTS
                ? greedy()
                : exhaustive(false).or(() -> exhaustive(true));
    }

    /** The inputs in the order written, except that each waits until it has a key to join on. */
    public Optional<JoinTree> closestToWritten() {
        List<JoinTree> waiting = new ArrayList<>(leaves);
        JoinTree tree = waiting.remove(0);
        while (!waiting.isEmpty()) {
            JoinTree next = null;
            for (JoinTree leaf : waiting) {
                JoinTree joined = join(tree, leaf, true);
                if (joined != null
                        && (next == null || joined.crossProducts() < next.crossProducts())) {
                    next = joined;
                }
            }
            if (next == null) {
                return Optional.empty();
            }
            waiting.removeAll(next.sides());
            tree = next;
        }
        return Optional.of(tree);
    }

    private Optional<JoinTree> exhaustive(boolean allowCrossProducts) {
        @Nullable JoinTree[] best = new JoinTree[1 << graph.size()];
        leaves.forEach(leaf -> best[(int) leaf.inputs()] = leaf);
        for (int set = 3; set < best.length; set++) {
            // The first input always goes left, so that each split is seen once.
            int others = set & (set - 1);
            for (int right = others; right != 0; right = (right - 1) & others) {
                JoinTree leftTree = best[set ^ right];
                JoinTree rightTree = best[right];
                JoinTree joined =
                        leftTree == null || rightTree == null
                                ? null
                                : join(leftTree, rightTree, allowCrossProducts);
                JoinTree rival = best[set];
                if (joined != null && (rival == null || joined.isBetterThan(rival))) {
                    best[set] = joined;
                }
            }
        }
        return Optional.ofNullable(best[best.length - 1]).map(this::largerSideLeft);
    }

    /** Makes the join with the smallest result until one tree is left. */
    private Optional<JoinTree> greedy() {
        List<JoinTree> trees = new ArrayList<>(leaves);
        while (trees.size() > 1) {
            JoinTree next = smallestJoin(trees, false);
            next = next != null ? next : smallestJoin(trees, true);
            if (next == null) {
                return Optional.empty();
            }
            trees.removeAll(next.sides());
            trees.add(next);
        }
        return Optional.of(largerSideLeft(trees.get(0)));
    }

    private @Nullable JoinTree smallestJoin(List<JoinTree> trees, boolean allowCrossProducts) {
        JoinTree smallest = null;
        for (int first = 0; first < trees.size(); first++) {
            for (int second = first + 1; second < trees.size(); second++) {
                JoinTree joined = join(trees.get(first), trees.get(second), allowCrossProducts);
                if (joined != null && (smallest == null || joined.rows() < smallest.rows())) {
                    smallest = joined;
                }
            }
        }
        return smallest;
    }

    private JoinTree largerSideLeft(JoinTree tree) {
        if (tree.sides().isEmpty()) {
            return tree;
        }
        JoinTree left = largerSideLeft(tree.sides().get(0));
        JoinTree right = largerSideLeft(tree.sides().get(1));
        List<JoinTree> sides =
                !filters(right) && right.bytes() > left.bytes()
                        ? List.of(right, left)
                        : List.of(left, right);
        return new JoinTree(
                tree.inputs(), sides, tree.rows(), tree.bytes(), tree.crossProducts(), tree.cost());
    }

    /** Joins two trees if that is allowed, with the input of a semi or anti join on the right. */
    private @Nullable JoinTree join(JoinTree left, JoinTree right, boolean allowCrossProduct) {
        if (filters(left)) {
            return filters(right) ? null : join(right, left, allowCrossProduct);
        }
        boolean filters = filters(right);
        boolean keyed =
                filters
                        ? !covers(keylessFilteringInputs, right.inputs())
                        : graph.hasKey(left.inputs(), right.inputs());
        boolean crossProduct =
                !keyed && !filters && !hasSingleRowSide(left.inputs(), right.inputs());
        if ((crossProduct && !allowCrossProduct)
                || (!keyed && !nestedLoops)
                || (filters
                        && !covers(
                                left.inputs(),
                                filteredInputs[Long.numberOfTrailingZeros(right.inputs())]))
                || !isAllowed(left.inputs(), right.inputs())) {
            return null;
        }
        long set = left.inputs() | right.inputs();
        double rows = rowsOfSet.computeIfAbsent(set, sizes::rows);
        double bytes = rows * sizes.rowBytes(set);
        double probes = keyed ? Math.max(left.rows(), right.rows()) : left.rows() * right.rows();
        double cost =
                probes * PROBE_BYTES + Math.min(left.bytes(), right.bytes()) * BUILD_WEIGHT + bytes;
        return new JoinTree(
                set,
                List.of(left, right),
                rows,
                bytes,
                left.crossProducts() + right.crossProducts() + (crossProduct ? 1 : 0),
                left.cost() + right.cost() + cost);
    }

    /**
     * Flink evaluates a condition in the first join that has its fields. If the condition can fail,
     * that join must see no rows that the query's own order would have removed. Nor may the join
     * spoil a partition pruning.
     */
    private boolean isAllowed(long left, long right) {
        for (Residual residual : graph.residuals()) {
            if (residual.canFail()
                    && residual.isAppliedBetween(left, right)
                    && (!covers(left | right, residual.scope())
                            || meetsItsGuard(residual, left, right))) {
                return false;
            }
        }
        for (PartitionPruning pruning : graph.prunings()) {
            if (pruning.isLostBetween(left, right)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Whether a condition that can fail would share its join with one that the query evaluates
     * earlier. AND goes on after a NULL, so the earlier one would no longer protect it.
     */
    private boolean meetsItsGuard(Residual guarded, long left, long right) {
        return graph.residuals().stream()
                .anyMatch(
                        guard ->
                                guard.scope() != guarded.scope()
                                        && covers(guarded.scope(), guard.scope())
                                        && guard.isAppliedBetween(left, right));
    }

    private boolean filters(JoinTree tree) {
        return covers(filteringInputs, tree.inputs());
    }

    /**
     * A join without a key is harmless, and counts as no cross product, if one side has one row.
     */
    public boolean hasSingleRowSide(long left, long right) {
        return covers(singleRowInputs, left) || covers(singleRowInputs, right);
    }
}

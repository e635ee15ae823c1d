package io.flinkgpu.planner.ordering;

import static io.flinkgpu.planner.ordering.JoinGraph.covers;

import io.flinkgpu.planner.ordering.JoinGraph.Residual;
import io.flinkgpu.planner.ordering.JoinRegion.Input;
import io.flinkgpu.planner.statistics.Estimates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.jspecify.annotations.Nullable;

/**
 * Searches the join trees of a graph. A search finds nothing if the conditions allow it no tree.
 */
final class OrderSearch {
    /** The exhaustive search looks at three to the power of this many pairs of sets. */
    private static final int MOST_EXHAUSTIVE_INPUTS = 12;

    private static final double PROBE_BYTES = 8;

    /** A build side is copied to every worker and then hashed. */
    private static final double BUILD_WEIGHT = 3;

    private final JoinGraph graph;
    private final boolean nestedLoops;
    private final JoinSizes sizes;
    private final List<PartitionPruning> prunings;
    private final List<JoinTree> leaves = new ArrayList<>();
    private final Map<Long, Double> rowsOfSet = new HashMap<>();
    private final long[] filteredInputs;
    private long filteringInputs;
    private long keylessFilteringInputs;
    private long singleRowInputs;

    /**
     * @param nestedLoops whether Flink may plan a join that has no key
     */
    OrderSearch(
            JoinGraph graph,
            JoinSizes sizes,
            Estimates estimates,
            List<PartitionPruning> prunings,
            boolean nestedLoops) {
        this.nestedLoops = nestedLoops;
        this.graph = graph;
        this.sizes = sizes;
        this.prunings = prunings;
        this.filteredInputs = new long[graph.size()];
        for (int position = 0; position < graph.size(); position++) {
            long set = 1L << position;
            Input input = graph.region().inputs().get(position);
            RelNode node = graph.nodes().get(position);
            double rows = estimates.rows(node);
            leaves.add(new JoinTree(set, List.of(), rows, rows * sizes.rowBytes(set), 0, 0));
            if (input.type() != JoinRelType.INNER) {
                filteringInputs |= set;
                filteredInputs[position] = graph.region().inputsOf(input.condition()) & ~set;
                if (RelOptUtil.conjunctions(input.condition()).stream()
                        .noneMatch(MovableExpressions::isEquality)) {
                    keylessFilteringInputs |= set;
                }
            } else if (rows <= 1 && hasOneRowAtMost(node)) {
                singleRowInputs |= set;
            }
        }
    }

    private static boolean hasOneRowAtMost(RelNode node) {
        Double most = node.getCluster().getMetadataQuery().getMaxRowCount(node);
        return most != null && most <= 1;
    }

    /** The number of cross products in the order that the query gives. */
    long writtenCrossProducts() {
        return graph.region().keylessJoins().stream()
                .filter(split -> !hasSingleRowSide(split.left(), split.right()))
                .count();
    }

    /** The cheapest tree: the very cheapest for few inputs, a greedy one for many. */
    Optional<JoinTree> cheapest() {
        return graph.size() > MOST_EXHAUSTIVE_INPUTS
                ? greedy()
                : exhaustive(false).or(() -> exhaustive(true));
    }

    /** The inputs in the order written, except that each waits until it has a key to join on. */
    Optional<JoinTree> closestToWritten() {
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
     * Flink pushes a condition to the first join that has its fields, so that join must be safe for
     * it.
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
        for (PartitionPruning pruning : prunings) {
            if (pruning.isLostBetween(left, right)) {
                return false;
            }
        }
        return true;
    }

    /**
     * In one join, AND goes on after a NULL, so a condition of a lower join would no longer guard.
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

    private boolean hasSingleRowSide(long left, long right) {
        return covers(singleRowInputs, left) || covers(singleRowInputs, right);
    }
}

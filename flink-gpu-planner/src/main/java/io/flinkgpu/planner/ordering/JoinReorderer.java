package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.ordering.search.JoinGraph;
import io.flinkgpu.planner.ordering.search.JoinSizes;
import io.flinkgpu.planner.ordering.search.JoinTree;
import io.flinkgpu.planner.ordering.search.OrderSearch;
import io.flinkgpu.planner.statistics.Estimates;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelDigest;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.utils.OperatorType;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.planner.utils.TableConfigUtils;

/**
 * Walks a logical plan, and replaces each {@link JoinRegion} in it with the same joins in a better
 * order.
 */
final class JoinReorderer {
    private final Estimates estimates = new Estimates();
    private final Map<RelNode, RelNode> rewritten = new IdentityHashMap<>();
    private final Map<RelDigest, Integer> projectionUses = new HashMap<>();

    private JoinReorderer() {}

    static RelNode reorder(RelNode root) {
        JoinReorderer reorderer = new JoinReorderer();
        reorderer.countProjections(root);
        return reorderer.rewrite(root);
    }

    /** What lies inside a repeated subplan counts once, since it is computed once. */
    private void countProjections(RelNode node) {
        boolean repeated =
                node instanceof Project project
                        && project.getInput() instanceof Join
                        && projectionUses.merge(node.getRelDigest(), 1, Integer::sum) > 1;
        if (!repeated) {
            node.getInputs().forEach(this::countProjections);
        }
    }

    /**
     * A view that the plan reads twice is ordered by itself, so that Flink can still compute it
     * once.
     */
    private boolean isSharedView(RelNode node) {
        return projectionUses.getOrDefault(node.getRelDigest(), 0) > 1;
    }

    private RelNode rewrite(RelNode node) {
        RelNode result = rewritten.get(node);
        if (result == null) {
            if (node instanceof Join join) {
                result =
                        rewriteJoin(join, ImmutableBitSet.range(join.getRowType().getFieldCount()));
            } else if (node instanceof Project project && project.getInput() instanceof Join join) {
                result =
                        withInputs(
                                node,
                                List.of(
                                        rewriteJoin(
                                                join,
                                                RelOptUtil.InputFinder.bits(
                                                        project.getProjects(), null))));
            } else if (node instanceof Correlate correlate) {
                result =
                        withInputs(
                                node, List.of(rewrite(correlate.getLeft()), correlate.getRight()));
            } else {
                result = rewriteInputs(node);
            }
            rewritten.put(node, result);
        }
        return result;
    }

    private RelNode rewriteInputs(RelNode node) {
        return withInputs(node, node.getInputs().stream().map(this::rewrite).toList());
    }

    private static RelNode withInputs(RelNode node, List<RelNode> inputs) {
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }

    private RelNode rewriteJoin(Join join, ImmutableBitSet usedFields) {
        Optional<RelNode> reordered =
                JoinRegion.isMovable(join) ? reorder(join, usedFields) : Optional.empty();
        return reordered.orElseGet(() -> rewriteInputs(join));
    }

    /** Gives nothing if the join is to stay as written. */
    private Optional<RelNode> reorder(Join join, ImmutableBitSet usedFields) {
        JoinRegion region = new JoinRegion(join, this::isSharedView);
        boolean byCost = region.inputs().size() > 2 && estimates.isKnown(join);
        if (!RegionConditions.accepts(region) || (!byCost && region.keylessJoins().isEmpty())) {
            return Optional.empty();
        }
        RegionConditions conditions = new RegionConditions(region, this::rewrite);
        JoinGraph graph = new JoinGraphBuilder(conditions, estimates).build(usedFields);
        JoinSizes sizes = new JoinSizes(graph);
        OrderSearch search =
                new OrderSearch(
                        graph,
                        sizes,
                        !TableConfigUtils.isOperatorDisabled(
                                ShortcutUtils.unwrapContext(join).getTableConfig(),
                                OperatorType.NestedLoopJoin));
        long writtenCrossProducts =
                region.keylessJoins().stream()
                        .filter(split -> !search.hasSingleRowSide(split.left(), split.right()))
                        .count();
        Optional<JoinTree> tree =
                byCost
                        ? search.cheapest()
                        : search.closestToWritten()
                                .filter(found -> found.crossProducts() < writtenCrossProducts);
        return tree.map(
                found ->
                        new JoinAssembler(conditions, graph, sizes, byCost)
                                .assemble(found, join.getRowType()));
    }
}

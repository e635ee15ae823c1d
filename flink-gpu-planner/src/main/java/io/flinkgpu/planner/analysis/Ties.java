package io.flinkgpu.planner.analysis;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.compat.planner.OverSpecs;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.physical.UniqueKeys;
import io.flinkgpu.planner.rule.aggregate.AggregateFunctions;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.sql.SqlRankFunction;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLimit;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortLimit;

/**
 * Finds the nodes that choose among rows that tie, where stock Flink makes the same choice on every
 * run. That choice follows from its quicksort or its heap, and from the order of all the input.
 */
final class Ties {
    private static final String REMEDY =
            "set '" + GpuOptions.PLACEMENT.key() + "' to 'always' to accept any choice";

    private final DeterministicOrder fixed;
    private final boolean anyChoiceWillDo;

    /** The nodes whose order of rows is that of a statement's result. */
    private final List<RelNode> results;

    Ties(List<RelNode> roots, Planning planning) {
        this.results = roots.stream().map(Ties::result).toList();
        this.fixed = new DeterministicOrder(planning);
        this.anyChoiceWillDo =
                planning.settings().config().get(GpuOptions.PLACEMENT)
                        == GpuOptions.Placement.ALWAYS;
    }

    /** A query that is only explained has no sink. */
    private static RelNode result(RelNode node) {
        return node instanceof Calc || FlinkNodes.isSink(node) ? result(node.getInput(0)) : node;
    }

    /**
     * @param flinksPlan whether stock Flink runs this very plan. In any other, a join or a grouping
     *     says nothing about Flink's order
     */
    Optional<OrderSensitiveNodes.Need> need(RelNode node, boolean flinksPlan) {
        return chooser(node)
                .filter(unused -> flinksPlan || !followsPlannersChoice(node))
                .filter(
                        unused ->
                                node instanceof BatchPhysicalLimit
                                        ? fixed.isOneStream(node.getInput(0))
                                        : fixed.holdsInEachTask(node.getInput(0)))
                .map(
                        chooser ->
                                new OrderSensitiveNodes.Need(
                                        ImmutableBitSet.of(),
                                        "Flink's choice among the ties of " + chooser,
                                        REMEDY));
    }

    /** Whether only stock Flink's own plan can tell if the node has a {@link #need}. */
    boolean mayDependOnPlan(RelNode node) {
        return chooser(node).isPresent()
                && followsPlannersChoice(node)
                && fixed.mayHoldInAnotherPlan(node.getInput(0));
    }

    private static boolean followsPlannersChoice(RelNode node) {
        return FlinkNodes.graph(List.of(node)).nodes().stream()
                .anyMatch(below -> below instanceof Join || RowOrder.isGrouping(below));
    }

    /** What shows the order of tied rows in this node, for EXPLAIN. */
    private Optional<String> chooser(RelNode node) {
        if (anyChoiceWillDo) {
            return Optional.empty();
        }
        if ((node instanceof BatchPhysicalSortLimit || results.contains(node))
                && isSortedWithTies(node)) {
            return Optional.of("an ORDER BY");
        }
        if (node instanceof BatchPhysicalOverAggregate over) {
            return OverSpecs.of(over).getGroups().stream()
                    .filter(window -> hasTies(over.getInput(), keys(over, window)))
                    .flatMap(
                            window ->
                                    window.getAggCalls().stream()
                                            .filter(call -> tellsPeersApart(call, window)))
                    .map(AggregateFunctions::describe)
                    .findFirst();
        }
        return node instanceof BatchPhysicalLimit ? Optional.of("a LIMIT") : Optional.empty();
    }

    /** The top-N of each task is only a step towards that of all rows, and does not count. */
    private static boolean isSortedWithTies(RelNode node) {
        List<Integer> keys =
                FlinkTraits.promised(node).usable().order().stream().map(SortKey::column).toList();
        return !keys.isEmpty()
                && !node.getInputs().isEmpty()
                && hasTies(node, ImmutableBitSet.of(keys));
    }

    private static ImmutableBitSet keys(
            BatchPhysicalOverAggregate over, OverSpec.GroupSpec window) {
        return ImmutableBitSet.of(over.partitionKeyIndices())
                .union(ImmutableBitSet.of(window.getSort().getFieldIndices()));
    }

    /** Whether two rows may be equal in the keys and differ in another column. */
    private static boolean hasTies(RelNode rows, ImmutableBitSet keys) {
        return keys.cardinality() < rows.getRowType().getFieldCount()
                && !UniqueKeys.hold(rows, keys);
    }

    /** RANK gives peers one value, and so does a sum over a RANGE or over the whole partition. */
    private static boolean tellsPeersApart(AggregateCall call, OverSpec.GroupSpec window) {
        return OrderSensitiveNodes.heedsOrder(call)
                || window.isRows()
                        && !(call.getAggregation() instanceof SqlRankFunction)
                        && !(window.getLowerBound().isUnbounded()
                                && window.getUpperBound().isUnbounded());
    }
}

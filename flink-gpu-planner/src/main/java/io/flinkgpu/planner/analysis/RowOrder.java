package io.flinkgpu.planner.analysis;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.physical.MatchOrder;
import io.flinkgpu.planner.physical.PhysicalPlan;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.physical.UniqueKeys;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.planner.plan.origin.PlacementFacts;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.rule.CorrelateRule;
import io.flinkgpu.planner.workers.MixedCluster;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLimit;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortLimit;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortMergeJoin;

/**
 * Finds the nodes that have to give their rows in stock Flink's order, because one of the {@link
 * OrderSensitiveNodes} or {@link Ties} comes after them. Scans, calcs, UNNEST, limits and most
 * broadcast joins can do that on an engine. The order that any other operator gives follows from
 * Flink's hash functions and its quicksort, so that operator stays on Flink.
 */
@Internal
public final class RowOrder {
    private final Planning planning;
    private final Graph<RelNode> graph;
    private final ElementOrder elements;

    /** For each node that has to keep the order, the reason. */
    private final Map<RelNode, Reason> reasons = new IdentityHashMap<>();

    /** The nodes that keep the order because it costs little, and never go back to Flink for it. */
    private final Set<RelNode> keptIfPossible = new HashSet<>();

    private final Set<Visit> visits = new HashSet<>();

    private record Visit(RelNode node, ImmutableBitSet keys) {}

    public RowOrder(PhysicalPlan plan, Planning planning) {
        this.planning = planning;
        this.graph = FlinkNodes.graph(plan.roots());
        this.elements = new ElementOrder(graph);
        // Where a node has both kinds of need, EXPLAIN gives the one that no option lifts.
        for (RelNode node : graph.nodes()) {
            OrderSensitiveNodes.of(node, elements, planning).ifPresent(need -> meet(node, need));
        }
        Ties ties = new Ties(plan.roots(), planning);
        for (RelNode node : graph.nodes()) {
            ties.need(node, plan.isFlinks()).ifPresent(need -> meet(node, need));
        }
        plan.roots().stream()
                .filter(root -> FlinkNodes.isSink(root) && !FlinkNodes.isQueryResult(root))
                .forEach(sink -> keepIfStreamed(sink.getInput(0)));
        graph.nodes().stream().filter(RowOrder::keepsState).forEach(this::keepIfStreamed);
    }

    /** A function with state, such as a counter or a seeded RAND, shows the order of its rows. */
    private static boolean keepsState(RelNode node) {
        return node instanceof BatchPhysicalCorrelate correlate
                ? RowWiseCalls.heedOrder(CorrelateRule.Invocation.of(correlate).expressions())
                : node instanceof Calc calc
                        && RowWiseCalls.heedOrder(calc.getProgram().getExprList());
    }

    private void meet(RelNode reader, OrderSensitiveNodes.Need need) {
        reasons.putIfAbsent(reader, need.reason());
        require(reader.getInput(0), need.keys(), need.reason());
    }

    /**
     * A later statement may read a table in the order in which it was written, as when a change log
     * is staged. So rows that only stream from a source to that table keep their order.
     *
     * @return whether the node's rows come from a source in this way
     */
    private boolean keepIfStreamed(RelNode node) {
        boolean streams;
        if (node instanceof Join join) {
            Optional<Integer> probe =
                    streamedInput(join).filter(input -> keepIfStreamed(join.getInput(input)));
            probe.ifPresent(input -> keepIfStreamed(join.getInput(1 - input)));
            streams = probe.isPresent();
        } else if (node instanceof Calc
                || node instanceof BatchPhysicalCorrelate
                || node instanceof Exchange && broadcasts(node)) {
            streams = keepIfStreamed(node.getInput(0));
        } else {
            streams = node.getInputs().isEmpty();
        }
        if (streams) {
            keptIfPossible.add(node);
        }
        return streams;
    }

    /** Whether the node is to take and give its rows in the order of Flink's operator. */
    public boolean isKept(RelNode node) {
        return reasons.containsKey(node) || keptIfPossible.contains(node);
    }

    /** Whether the order depends on a choice of Flink's optimizer. */
    boolean dependsOnPlan() {
        return reasons.keySet().stream().anyMatch(node -> node instanceof Join || isGrouping(node));
    }

    /**
     * Whether Flink's operator for the node keeps the order only if it is fused with an input.
     * Otherwise the scheduler may deal that input's rows out to several tasks.
     */
    public boolean dependsOnFusion(RelNode node) {
        return reasons.containsKey(node)
                && node.getInputs().size() > 1
                && !node.getInputs().stream().allMatch(Exchange.class::isInstance);
    }

    static boolean isGrouping(RelNode node) {
        return node instanceof BatchPhysicalGroupAggregateBase aggregate
                && aggregate.grouping().length > 0;
    }

    /**
     * Why an aggregate has to stay on Flink for the order of the elements that it collects, if it
     * does.
     */
    public Optional<Reason> elementOrderReason(RelNode node) {
        return elements.fallbackReason(node, reasons::containsKey);
    }

    /** Empty unless the answer depends on the order of the node's rows. */
    public Optional<PlacementFacts.RowOrderNeed> need(RelNode node) {
        return Optional.ofNullable(reasons.get(node))
                .map(reason -> new PlacementFacts.RowOrderNeed(reason, support(node)));
    }

    private PlacementFacts.OrderSupport support(RelNode node) {
        if (node.getInputs().isEmpty()
                || FlinkNodes.isSink(node)
                || node instanceof BatchPhysicalLimit && gathers(node.getInput(0))) {
            return PlacementFacts.OrderSupport.ALWAYS;
        }
        // An exchange to another kind of worker deals batches out to tasks.
        boolean dealtOut = MixedCluster.of(planning.settings().config()).isPresent();
        // A GPU node does without the exchange or sort that made its input's order.
        boolean dropsEnforcer =
                node.getInputs().stream()
                        .anyMatch(
                                input ->
                                        input instanceof BatchPhysicalSort
                                                || input instanceof Exchange
                                                        && !gathers(input)
                                                        && !broadcasts(input));
        // Flink's own exchange and sort would follow it, to give the layout that Flink's plan
        // promises.
        FlinkLayout promised = FlinkTraits.promised(node);
        boolean addsEnforcer =
                !promised.isSingle()
                        && (promised.distribution() != FlinkLayout.Kind.ANY
                                || !promised.order().isEmpty());
        return dealtOut || dropsEnforcer || addsEnforcer || !streamsInOrder(node)
                ? PlacementFacts.OrderSupport.NEVER
                : PlacementFacts.OrderSupport.WITHIN_A_STAGE;
    }

    private static boolean streamsInOrder(RelNode node) {
        if (node instanceof Join join) {
            return streamedInput(join).flatMap(probe -> MatchOrder.of(join, 1 - probe)).isPresent();
        }
        return node instanceof Calc
                || node instanceof BatchPhysicalCorrelate
                || node instanceof BatchPhysicalLimit
                || node instanceof BatchPhysicalGroupAggregateBase && !isGrouping(node);
    }

    /**
     * @param keys only the order of the node's rows that are equal in these columns counts
     */
    private void require(RelNode node, ImmutableBitSet keys, Reason reason) {
        if (!visits.add(new Visit(node, keys))
                || UniqueKeys.hold(node, keys)
                || setsOwnOrder(node)) {
            return;
        }
        reasons.putIfAbsent(node, reason);
        if (node instanceof Calc calc) {
            require(calc.getInput(), UniqueKeys.inputColumns(calc, keys), reason);
        } else if (node instanceof Join join && !(node instanceof BatchPhysicalSortMergeJoin)) {
            requireOfJoin(join, keys, reason);
        } else {
            // How a sort leaves the rows of one key depends on all the others.
            ImmutableBitSet passed = node instanceof Exchange ? keys : ImmutableBitSet.of();
            node.getInputs().forEach(input -> require(input, passed, reason));
        }
    }

    private void requireOfJoin(Join join, ImmutableBitSet keys, Reason reason) {
        int leftWidth = join.getLeft().getRowType().getFieldCount();
        ImmutableBitSet leftKeys = keys.intersect(ImmutableBitSet.range(leftWidth));
        List<ImmutableBitSet> sideKeys = List.of(leftKeys, keys.except(leftKeys).shift(-leftWidth));
        Optional<Integer> streamed = streamedInput(join);
        for (int side = 0; side < 2; side++) {
            if (streamed.orElse(side) == side) {
                require(join.getInput(side), sideKeys.get(side), reason);
            } else if (join.getJoinType().projectsRight()) {
                // The order of a build side shows only among the partners of one streamed row.
                ImmutableBitSet joinKeys =
                        side == 0
                                ? join.analyzeCondition().leftSet()
                                : join.analyzeCondition().rightSet();
                require(join.getInput(side), sideKeys.get(side).union(joinKeys), reason);
            }
        }
    }

    /**
     * Whether the order of the node's rows does not follow from its input's. That holds for an
     * aggregate that gives one row, and for the top-N of all rows, whose ties {@link Ties} deals
     * with.
     */
    private static boolean setsOwnOrder(RelNode node) {
        return node instanceof BatchPhysicalSortLimit && FlinkTraits.promised(node).isSingle()
                || node instanceof BatchPhysicalGroupAggregateBase && !isGrouping(node);
    }

    /** The input that passes through a join in order, while the other is broadcast. */
    static Optional<Integer> streamedInput(Join join) {
        return FlinkNodes.joinStrategy(join)
                .filter(JoinStrategy::broadcast)
                .map(JoinStrategy::probe);
    }

    /** Whether the node is an exchange to one task. */
    static boolean gathers(RelNode node) {
        return node instanceof Exchange
                && FlinkTraits.distribution(node).getType() == RelDistribution.Type.SINGLETON;
    }

    static boolean broadcasts(RelNode exchange) {
        return FlinkTraits.distribution(exchange).getType()
                == RelDistribution.Type.BROADCAST_DISTRIBUTED;
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.KeyFilterNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.UnaryNode;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Filters the large side of a join by the keys of its small side, before the large side is
 * aggregated or exchanged. The small side is computed once, for the filter and for the join.
 */
final class KeyFilters implements Pass {
    /** A filter costs a probe for every row, and makes the large side wait for the small one. */
    private static final double LEAST_SIZE_RATIO = 8;

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        if (!options.runtimeFilters()) {
            return plan;
        }
        Graph<PlanNode> graph = plan.graph();
        return plan.transformDown(
                node ->
                        node instanceof JoinNode join && mayFilter(join)
                                ? filter(join, graph, options)
                                : node);
    }

    private static boolean mayFilter(JoinNode join) {
        return join.condition().hasKeys()
                && !join.condition().nullAware()
                && join.order() == JoinOutputOrder.ANY;
    }

    private static PlanNode filter(JoinNode join, Graph<PlanNode> graph, PlanOptions options) {
        return Stream.of(0, 1)
                .filter(join.type()::ignoresUnmatched)
                .flatMap(side -> new Search(join, side, graph, options).filteredJoin().stream())
                .findFirst()
                .orElse(join);
    }

    /**
     * Looks for the place of a filter on one side of a join.
     *
     * @param large the side to filter: 0 for the left, 1 for the right
     */
    private record Search(JoinNode join, int large, Graph<PlanNode> graph, PlanOptions options) {
        /** Empty if no filter on this side pays. */
        Optional<PlanNode> filteredJoin() {
            PlanNode rows = join.inputs().get(large);
            int[] keys = join.condition().keys(large);
            // Where the rows reach the join without an exchange, the join drops them as cheaply.
            boolean exchanged =
                    !join.strategy().broadcast()
                            && join.requirement(large).needsExchange(rows.layout());
            return belowAggregate(rows, keys)
                    .or(() -> filtered(rows, keys).map(filter -> exchanged ? filter : rows))
                    .map(side -> Plan.mapInputs(join, input -> input == large ? side : small()));
        }

        private PlanNode small() {
            return join.inputs().get(1 - large);
        }

        /**
         * The node with a filter before the deepest aggregate at which one pays. It follows the
         * keys down through nodes that nothing else reads.
         *
         * @param keys for each of the join's keys, the node's column that holds it, or -1
         */
        private Optional<PlanNode> belowAggregate(PlanNode node, int[] keys) {
            if (!(node instanceof UnaryNode unary) || graph.isShared(node)) {
                return Optional.empty();
            }
            int[] inputKeys = Arrays.stream(keys).map(node.copiedColumns()::source).toArray();
            if (Arrays.stream(inputKeys).allMatch(column -> column < 0)) {
                return Optional.empty();
            }
            return belowAggregate(unary.input(), inputKeys)
                    .or(
                            () ->
                                    node instanceof AggregateNode
                                            ? filtered(unary.input(), inputKeys)
                                            : Optional.empty())
                    .map(unary::withInput);
        }

        private Optional<PlanNode> filtered(PlanNode rows, int[] keys) {
            int[] known = IntStream.range(0, keys.length).filter(key -> keys[key] >= 0).toArray();
            int[] columns = ColumnNumbers.pick(keys, known);
            int[] smallColumns = ColumnNumbers.pick(join.condition().keys(1 - large), known);
            return pays(rows.size(), columns, smallColumns)
                    ? Optional.of(
                            new KeyFilterNode(
                                    rows,
                                    columns,
                                    small(),
                                    smallColumns,
                                    join.condition().nullsEqual()))
                    : Optional.empty();
        }

        /** Rows that are few enough to broadcast cost less to pass on than a further stage does. */
        private boolean pays(SizeEstimate rows, int[] columns, int[] smallColumns) {
            SizeEstimate small = small().size();
            return rows.isKnown()
                    && small.isKnown()
                    && small.bytes() <= options.broadcastBytes()
                    && rows.bytes() > options.broadcastBytes()
                    && rows.rows() >= LEAST_SIZE_RATIO * small.rows()
                    && rows.estimate().matchedShare(columns, small.estimate(), smallColumns)
                            <= KeyFilterNode.MOST_KEPT;
        }
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.SinkNode;
import io.flinkgpu.planner.plan.ToRowsNode;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Inserts a conversion between rows and batches wherever a GPU node and one of Flink's operators
 * meet.
 */
final class RowConversions implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Converter converter = new Converter();
        return new Plan(plan.roots().stream().map(converter::promisedRows).toList());
    }

    /** Remembers its results, so that a shared node stays shared. */
    private static final class Converter {
        private final Map<PlanNode, PlanNode> asRows = new IdentityHashMap<>();
        private final Map<PlanNode, PlanNode> asBatches = new IdentityHashMap<>();

        /** A node as rows, for a consumer that relies on the layout that Flink's plan promised. */
        PlanNode promisedRows(PlanNode node) {
            PlanNode rows = asRows.get(node);
            if (rows == null) {
                if (node instanceof FlinkOperator) {
                    boolean exchanges = node.origin().is(FlinkNode.Kind.EXCHANGE);
                    rows =
                            Plan.over(
                                    node,
                                    node.inputs().stream()
                                            .map(
                                                    input ->
                                                            exchanges
                                                                    ? anyRows(input)
                                                                    : promisedRows(input))
                                            .toList());
                } else {
                    rows =
                            node instanceof SinkNode
                                    ? batches(node)
                                    : new ToRowsNode(batches(node), true);
                }
                asRows.put(node, rows);
            }
            return rows;
        }

        /** A node as rows, for a consumer that relies on no layout. */
        private PlanNode anyRows(PlanNode node) {
            return node instanceof FlinkOperator
                    ? promisedRows(node)
                    : new ToRowsNode(batches(node), false);
        }

        private PlanNode batches(PlanNode node) {
            if (node instanceof FlinkOperator) {
                return new FromRowsNode(eachRowOnce(node));
            }
            PlanNode converted = asBatches.get(node);
            if (converted == null) {
                converted = Plan.over(node, node.inputs().stream().map(this::batches).toList());
                asBatches.put(node, converted);
            }
            return converted;
        }

        /** A node as rows, without a broadcast that Flink has pushed through a union for a join. */
        private PlanNode eachRowOnce(PlanNode node) {
            if (!(node instanceof FlinkOperator operator)
                    || node.origin().promised().distribution() != FlinkLayout.Kind.BROADCAST) {
                return anyRows(node);
            }
            return node.origin().is(FlinkNode.Kind.EXCHANGE)
                    ? anyRows(node.inputs().get(0))
                    : new FlinkOperator(
                            node.header(),
                            node.inputs().stream().map(this::eachRowOnce).toList(),
                            operator.node().withoutBroadcast(),
                            operator.reason());
        }
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.ToRowsNode;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import io.flinkgpu.planner.plan.property.SortOrder;
import java.util.List;
import java.util.OptionalInt;

/**
 * If a Flink operator needs sorted or partitioned input and a GPU node gives it the rows, inserts
 * Flink's own exchange and sort between them. Flink's operators need Flink's hash, which the
 * engines do not compute. Rows that are all in one task are sorted on the GPU instead.
 */
final class FlinkEnforcerInsertion implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformUp(
                node -> {
                    if (node instanceof ToRowsNode rows && rows.keepsPromise()) {
                        return keepPromise(rows);
                    }
                    return node instanceof FlinkOperator operator ? withBinaryRows(operator) : node;
                });
    }

    private static PlanNode keepPromise(ToRowsNode rows) {
        FlinkLayout promised = rows.origin().promised();
        boolean anywhere = promised.distribution() == FlinkLayout.Kind.ANY;
        if (promised.isSingle() || anywhere && rows.layout().isSingle()) {
            return rows.withInput(
                    new SortNode(rows.input(), SortOrder.binary(promised.order()), true));
        }
        FlinkNode replaced = rows.origin().node();
        PlanNode distributed = anywhere ? rows : enforcer(replaced.newExchange(), rows);
        return promised.order().isEmpty() ? distributed : enforcer(replaced.newSort(), distributed);
    }

    /**
     * Flink's group windows read their input as the binary rows that only its sorts and exchanges
     * give.
     */
    private static PlanNode withBinaryRows(FlinkOperator operator) {
        OptionalInt time = operator.node().windowTimeColumn();
        if (time.isEmpty() || !(operator.inputs().get(0) instanceof ToRowsNode rows)) {
            return operator;
        }
        FlinkNode replaced = rows.origin().node();
        FlinkNode sort =
                rows.origin().promised().order().isEmpty()
                        ? replaced.newSort(time.getAsInt())
                        : replaced.newSort();
        return operator.withInputs(List.of(enforcer(sort, rows)));
    }

    private static PlanNode enforcer(FlinkNode node, PlanNode input) {
        return new FlinkOperator(
                input.header().forAdded(node.name()),
                List.of(input),
                node,
                FlinkOperator.SERVES_FLINK);
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Tells the estimates that may be wrong by any factor from those that rest on statistics. */
final class GuessedSizes {
    private GuessedSizes() {}

    /**
     * Whether a table below the node has no row count, or a filter reads a column without
     * statistics, such as a sum.
     */
    static boolean isGuessed(PlanNode node) {
        return !node.size().isKnown()
                || new Graph<>(List.of(node), PlanNode::inputs)
                        .nodes().stream()
                                .flatMap(GuessedSizes::filteredColumns)
                                .anyMatch(
                                        column ->
                                                column.certainty() == 0 && column.range() == null);
    }

    private static Stream<ColumnEstimate> filteredColumns(PlanNode node) {
        Scalar condition = node instanceof CalcNode calc ? calc.projection().condition() : null;
        return condition == null
                ? Stream.empty()
                : Arrays.stream(condition.readColumns())
                        .mapToObj(node.inputs().get(0).size().estimate()::column);
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.SinkNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Inserts a sort wherever a GPU node would not otherwise get the order that it requires, and
 * removes each sort whose input is in order already. It runs after all exchanges are in place,
 * since those lose the order.
 */
final class SortInsertion implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformUp(
                node ->
                        node instanceof SortNode sort
                                        && sort.input().layout().isSortedBy(sort.order().keys())
                                ? sort.input()
                                : Plan.mapInputs(node, input -> sorted(node, input)));
    }

    private static PlanNode sorted(PlanNode node, int index) {
        PlanNode input = node.inputs().get(index);
        SortOrder order = node.requirement(index).order();
        if (order.keys().isEmpty() || input.layout().isSortedBy(order.keys())) {
            return input;
        }
        return node instanceof SinkNode sink
                ? sortedByPartition(sink)
                : new SortNode(input, order, false);
    }

    /**
     * An order that the input has, as from an ORDER BY, stays within each partition of the table.
     */
    private static PlanNode sortedByPartition(SinkNode sink) {
        PlanNode input = sink.input();
        int[] partitions = sink.needs().order().columns();
        List<SortKey> keys =
                Stream.concat(
                                sink.needs().order().keys().stream(),
                                input.layout().order().stream()
                                        .filter(
                                                key ->
                                                        Arrays.stream(partitions)
                                                                .noneMatch(
                                                                        column ->
                                                                                column
                                                                                        == key
                                                                                                .column())))
                        .toList();
        NodeLabel label =
                NodeLabel.of("GpuSort")
                        .withNames("eachTaskBy", ColumnNumbers.pick(sink.names(), partitions));
        return new SortNode(
                input.header().forAdded("").withLabel(label), input, SortOrder.binary(keys), false);
    }
}

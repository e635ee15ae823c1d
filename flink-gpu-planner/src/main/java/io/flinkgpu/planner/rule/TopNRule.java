package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.FlinkTraits;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortLimit;

/** Keeps the first rows of an order: in each task, or in all. */
final class TopNRule implements Rule<BatchPhysicalSortLimit> {
    @Override
    public String name() {
        return "top-n";
    }

    @Override
    public Class<BatchPhysicalSortLimit> nodeClass() {
        return BatchPhysicalSortLimit.class;
    }

    /** Flink shows this field nowhere but in the node's description. */
    private static boolean isGlobal(BatchPhysicalSortLimit top) {
        return Boolean.TRUE.equals(GpuNode.Label.like("", top).terms().get("global"));
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalSortLimit top, Planning planning) {
        return RowRange.of(top).end() == Long.MAX_VALUE
                ? Optional.of("Flink refuses an OFFSET without a LIMIT")
                : KeyTypes.fallbackReason(top, top.getCollation().getKeys().toIntArray());
    }

    @Override
    public double gain(BatchPhysicalSortLimit top, Planning planning) {
        return planning.rows(top.getInput());
    }

    @Override
    public GpuNode convert(BatchPhysicalSortLimit top, Conversion conversion) {
        GpuNode.Label label = GpuNode.Label.like("GpuTopN", top);
        boolean global = isGlobal(top);
        GpuNode input =
                global
                        ? conversion.input(top, 0).single()
                        : LateMaterialization.input(top, conversion);
        List<SortKey> keys = FlinkTraits.sortKeys(top.getCollation());
        RowRange range = RowRange.of(top);
        return Sorts.top(input, keys, global ? range.offset() : 0, range.end(), conversion)
                .toNode(
                        label,
                        top.getRowType(),
                        new Layout(input.layout().distribution(), keys),
                        conversion.rows(top));
    }
}

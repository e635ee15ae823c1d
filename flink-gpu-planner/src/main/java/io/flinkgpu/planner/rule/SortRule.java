package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.FlinkTraits;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;

/** Sorts in one task. */
final class SortRule implements Rule<BatchPhysicalSort> {
    private static final double GAIN_PER_ROW = 5;

    @Override
    public String name() {
        return "sort";
    }

    @Override
    public Class<BatchPhysicalSort> nodeClass() {
        return BatchPhysicalSort.class;
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalSort sort, Planning planning) {
        return Layout.promisedBy(sort).isSingle()
                ? Optional.empty()
                : Optional.of("it orders the partitions of an operator that stays on Flink");
    }

    @Override
    public double gain(BatchPhysicalSort sort, Planning planning) {
        return GAIN_PER_ROW * planning.rows(sort);
    }

    @Override
    public GpuNode convert(BatchPhysicalSort sort, Conversion conversion) {
        return Sorts.inEachTask(
                conversion.input(sort, 0).single(),
                FlinkTraits.sortKeys(sort.getCollation()),
                conversion);
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalValues;

/** Starts a stage from literal rows. */
final class ValuesRule implements Rule<BatchPhysicalValues> {
    @Override
    public String name() {
        return "values";
    }

    @Override
    public Class<BatchPhysicalValues> nodeClass() {
        return BatchPhysicalValues.class;
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalValues values, Planning planning) {
        return Optional.empty();
    }

    /** The literals are rows first, so they cost a conversion each. */
    @Override
    public double gain(BatchPhysicalValues values, Planning planning) {
        return -planning.rows(values);
    }

    @Override
    public GpuNode convert(BatchPhysicalValues values, Conversion conversion) {
        GpuNode.Label label =
                GpuNode.Label.of("GpuValues")
                        .with("rows", values.getTuples().size())
                        .with("fields", String.join(", ", values.getRowType().getFieldNames()));
        return conversion.replace(
                values,
                label,
                new StagePart.FromValues(values),
                List.of(),
                Layout.promisedBy(values));
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ValuesNode;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalValues;

/** Translates the literal rows of a {@code VALUES} clause. */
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
    public Optional<Reason> fallbackReason(BatchPhysicalValues values, Planning planning) {
        return Optional.empty();
    }

    /** The literals are rows first, so they cost a conversion each. */
    @Override
    public double gain(BatchPhysicalValues values, Planning planning) {
        return -planning.rows(values);
    }

    @Override
    public PlanNode translate(BatchPhysicalValues values, Translation translation) {
        return new ValuesNode(
                translation.header(
                        NodeLabel.of("GpuValues")
                                .with("rows", values.getTuples().size())
                                .withNames("fields", values.getRowType().getFieldNames())));
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.UnionNode;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalUnion;
import org.apache.flink.table.types.logical.LogicalType;

/** Translates UNION ALL. */
final class UnionRule implements Rule<BatchPhysicalUnion> {
    @Override
    public String name() {
        return "union";
    }

    @Override
    public Class<BatchPhysicalUnion> nodeClass() {
        return BatchPhysicalUnion.class;
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalUnion union, Planning planning) {
        List<LogicalType> types = ColumnTypes.of(union);
        boolean alike =
                union.getInputs().stream()
                        .map(ColumnTypes::of)
                        .allMatch(
                                input ->
                                        IntStream.range(0, types.size())
                                                .allMatch(
                                                        i ->
                                                                TypeChecks.passesFor(
                                                                        input.get(i),
                                                                        types.get(i))));
        return alike
                ? Optional.empty()
                : Optional.of(
                        Reason.of(
                                "its inputs differ in type",
                                "cast the columns of all branches to the same types"));
    }

    @Override
    public double gain(BatchPhysicalUnion union, Planning planning) {
        return 0;
    }

    @Override
    public PlanNode translate(BatchPhysicalUnion union, Translation translation) {
        return new UnionNode(
                translation.header(FlinkTerms.label("GpuUnion", union)), translation.inputs());
    }
}

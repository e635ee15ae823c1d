package io.flinkgpu.planner.rule;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.expression.RexScalar;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.ExpandNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalExpand;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Translates Flink's Expand, which gives each row once for each grouping set, or for each DISTINCT
 * aggregate.
 */
final class ExpandRule implements Rule<BatchPhysicalExpand> {
    @Override
    public String name() {
        return "expand";
    }

    @Override
    public Class<BatchPhysicalExpand> nodeClass() {
        return BatchPhysicalExpand.class;
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalExpand expand, Planning planning) {
        return Optional.empty();
    }

    /** The copies share their columns, where Flink writes each. */
    @Override
    public double gain(BatchPhysicalExpand expand, Planning planning) {
        return planning.rows(expand.getInput());
    }

    @Override
    public PlanNode translate(BatchPhysicalExpand expand, Translation translation) {
        List<LogicalType> types = ColumnTypes.of(expand);
        RexFactory terms = new RexFactory(expand);
        List<Projection> projections =
                expand.projects().stream()
                        .map(
                                outputs ->
                                        IntStream.range(0, types.size())
                                                .mapToObj(
                                                        i ->
                                                                typed(
                                                                        outputs.get(i),
                                                                        types.get(i),
                                                                        terms))
                                                .toList())
                        .map(outputs -> RexScalar.projection(outputs, null))
                        .toList();
        return new ExpandNode(
                translation.header(FlinkTerms.label("GpuExpand", expand)),
                translation.input(),
                projections);
    }

    private static RexNode typed(RexNode output, LogicalType type, RexFactory terms) {
        return TypeChecks.passesFor(RexFactory.typeOf(output), type)
                ? output
                : terms.cast(output, type);
    }
}

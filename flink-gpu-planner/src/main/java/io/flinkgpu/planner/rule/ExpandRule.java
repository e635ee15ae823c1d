package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.expand.ExpandStep;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalExpand;
import org.apache.flink.table.types.logical.LogicalType;

/** Gives each row once for each grouping set, or for each DISTINCT aggregate. */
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
    public Optional<String> fallbackReason(BatchPhysicalExpand expand, Planning planning) {
        return Optional.empty();
    }

    /** The copies share their columns, where Flink writes each. */
    @Override
    public double gain(BatchPhysicalExpand expand, Planning planning) {
        return planning.rows(expand.getInput());
    }

    @Override
    public GpuNode convert(BatchPhysicalExpand expand, Conversion conversion) {
        GpuNode input = conversion.input(expand, 0);
        ExpressionCompiler compiler = conversion.compiler();
        List<LogicalType> types = ColumnTypes.of(expand);
        Terms terms = new Terms(expand);
        List<ExpandStep.Projection> projections =
                expand.projects().stream()
                        .map(
                                outputs ->
                                        compiler.calc(
                                                null,
                                                IntStream.range(0, types.size())
                                                        .mapToObj(
                                                                i ->
                                                                        typed(
                                                                                outputs.get(i),
                                                                                types.get(i),
                                                                                terms))
                                                        .toList(),
                                                expand.getRowType().getFieldNames(),
                                                input.types()))
                        .map(step -> new ExpandStep.Projection(step, 1))
                        .toList();
        // Only a column that every projection copies keeps the distribution.
        int[] sources =
                IntStream.range(0, types.size())
                        .map(
                                i ->
                                        expand.projects().get(0).get(i)
                                                                instanceof RexInputRef column
                                                        && expand.projects().stream()
                                                                .allMatch(
                                                                        outputs ->
                                                                                outputs.get(i)
                                                                                        .equals(
                                                                                                column))
                                                ? column.getIndex()
                                                : -1)
                        .toArray();
        return conversion.replace(
                expand,
                GpuNode.Label.like("GpuExpand", expand).onHost(compiler.hostExpressions()),
                new StagePart.Steps(List.of(new ExpandStep.Factory(projections))),
                List.of(input),
                Layout.unordered(input.layout().distribution().project(sources)));
    }

    private static RexNode typed(RexNode output, LogicalType type, Terms terms) {
        return ColumnTypes.passesFor(Terms.typeOf(output), type)
                ? output
                : terms.cast(output, type);
    }
}

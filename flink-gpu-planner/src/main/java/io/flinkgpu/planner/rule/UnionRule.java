package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalUnion;
import org.apache.flink.table.types.logical.LogicalType;

/** Reads the blocks of several inputs as one, unless all its {@link Branches} have one source. */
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
    public Optional<String> fallbackReason(BatchPhysicalUnion union, Planning planning) {
        List<LogicalType> types = ColumnTypes.of(union);
        boolean alike =
                union.getInputs().stream()
                        .map(ColumnTypes::of)
                        .allMatch(
                                input ->
                                        IntStream.range(0, types.size())
                                                .allMatch(
                                                        i ->
                                                                ColumnTypes.passesFor(
                                                                        input.get(i),
                                                                        types.get(i))));
        return alike ? Optional.empty() : Optional.of("its inputs differ in type");
    }

    @Override
    public double gain(BatchPhysicalUnion union, Planning planning) {
        return 0;
    }

    @Override
    public GpuNode convert(BatchPhysicalUnion union, Conversion conversion) {
        List<GpuNode> parts = new Branches(union, conversion).convert();
        if (parts.size() == 1) {
            return parts.get(0);
        }
        return conversion.replace(
                union,
                GpuNode.Label.like("GpuUnion", union),
                new StagePart.Union(),
                parts.stream().map(part -> part.exchange(Distribution.ANY)).toList(),
                Layout.unordered(Distribution.ANY));
    }
}

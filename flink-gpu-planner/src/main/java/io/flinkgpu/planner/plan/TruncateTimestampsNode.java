package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.CopiedColumns;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Usage;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/**
 * Drops the digits below a millisecond from some columns, as Flink does when it stores a
 * TIMESTAMP(3) or less.
 *
 * @param sources the input column of each output
 * @param truncated the outputs that lose their finer digits
 */
@Internal
public record TruncateTimestampsNode(
        NodeHeader header, PlanNode input, int[] sources, Set<Integer> truncated)
        implements UnaryNode {
    /** The node has the origin of its input, whose promise it keeps. */
    public TruncateTimestampsNode(PlanNode input, int[] sources, Set<Integer> truncated) {
        this(
                input.header().withLabel(NodeLabel.of("GpuCalc")).select(sources),
                input,
                sources,
                truncated);
    }

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new TruncateTimestampsNode(header, newInput, sources, truncated);
    }

    @Override
    public Layout layout() {
        return input.layout().project(copiedColumns().sources());
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public CopiedColumns copiedColumns() {
        return new CopiedColumns(
                IntStream.range(0, sources.length)
                        .map(output -> truncated.contains(output) ? -1 : sources[output])
                        .toArray());
    }

    @Override
    public Usage inputUsage(int index, Usage output) {
        return output.beforeCopying(sources);
    }
}

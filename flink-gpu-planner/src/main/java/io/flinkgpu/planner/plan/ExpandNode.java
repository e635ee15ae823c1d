package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.spec.Projection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/**
 * Gives each row once for each of several projections, as grouping sets and several DISTINCTs need.
 */
@Internal
public record ExpandNode(NodeHeader header, PlanNode input, List<Projection> projections)
        implements UnaryNode {
    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new ExpandNode(header, newInput, projections);
    }

    /** For each output, the input column that every projection copies into it, or -1. */
    public int[] sources() {
        return projections.stream()
                .map(Projection::sources)
                .reduce(
                        (some, others) ->
                                IntStream.range(0, some.length)
                                        .map(i -> some[i] == others[i] ? some[i] : -1)
                                        .toArray())
                .orElseThrow();
    }

    @Override
    public Layout layout() {
        return Layout.unordered(input.layout().distribution().project(sources()));
    }
}

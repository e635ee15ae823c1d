package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.CopiedColumns;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** The plan node for SELECT and WHERE, which filters rows and computes columns. */
@Internal
public record CalcNode(NodeHeader header, PlanNode input, Projection projection)
        implements UnaryNode {
    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new CalcNode(header, newInput, projection);
    }

    @Override
    public Layout layout() {
        return input.layout().project(projection.sources());
    }

    @Override
    public boolean canFail() {
        return projection.canFail();
    }

    @Override
    public CopiedColumns copiedColumns() {
        return canFail() ? CopiedColumns.NONE : new CopiedColumns(projection.sources());
    }

    @Override
    public Usage inputUsage(int index, Usage output) {
        List<Scalar> expressions = projection.expressions();
        int width = width();
        return IntStream.range(0, expressions.size())
                .mapToObj(i -> expressions.get(i).usage(i < width ? output.part(i) : Usage.WHOLE))
                .reduce(Usage.SHAPE, Usage::and);
    }
}

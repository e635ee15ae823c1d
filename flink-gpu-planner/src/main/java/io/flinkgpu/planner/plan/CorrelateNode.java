package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.TableCall;
import org.apache.flink.annotation.Internal;

/**
 * Joins each row with the results of a table function, such as UNNEST.
 *
 * @param output the columns to give, counting the input's and then the fields of the results
 */
@Internal
public record CorrelateNode(NodeHeader header, PlanNode input, TableCall call, int[] output)
        implements UnaryNode {
    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new CorrelateNode(header, newInput, call, output);
    }

    @Override
    public Layout layout() {
        return input.layout().project(output);
    }

    @Override
    public Usage inputUsage(int index, Usage outputUsage) {
        Usage both = outputUsage.beforeCopying(output);
        return both.columns(0, input.width())
                .and(call.usage(both.columns(input.width(), call.resultTypes().size())));
    }
}

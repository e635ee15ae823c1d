package io.flinkgpu.planner.plan;

import java.util.List;
import org.apache.flink.annotation.Internal;

/** A GPU node with one input. Unless it says otherwise, it runs in that input's stage. */
@Internal
public sealed interface UnaryNode extends PlanNode
        permits AggregateNode,
                BranchesNode,
                CalcNode,
                CorrelateNode,
                ExchangeNode,
                ExpandNode,
                FromRowsNode,
                LimitNode,
                SequenceNode,
                SinkNode,
                SortNode,
                ToRowsNode,
                TopNNode,
                TruncateTimestampsNode,
                WindowNode {
    PlanNode input();

    UnaryNode withInput(PlanNode input);

    @Override
    default List<PlanNode> inputs() {
        return List.of(input());
    }

    @Override
    default PlanNode withInputs(List<PlanNode> inputs) {
        return withInput(inputs.get(0));
    }

    @Override
    default int streamedInput() {
        return 0;
    }
}

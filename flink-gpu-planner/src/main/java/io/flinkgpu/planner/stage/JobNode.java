package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import org.apache.flink.annotation.Internal;

/** A GPU node of a finished plan, with its steps and the id that Flink has given it. */
@Internal
public interface JobNode {
    PlanNode planNode();

    NodeSteps steps();

    NodeLabel label();

    /** The number by which Flink's web UI and EXPLAIN know the node. */
    int getId();

    /** An input that is a GPU node too. */
    JobNode input(int index);
}

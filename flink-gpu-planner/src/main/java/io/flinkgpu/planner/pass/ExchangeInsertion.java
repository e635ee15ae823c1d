package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ProbingNode;
import io.flinkgpu.planner.plan.Stage;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.runtime.stage.JoinStageOperator;

/**
 * Inserts an exchange wherever a GPU node would not otherwise get the distribution that it
 * requires.
 */
final class ExchangeInsertion implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformUp(node -> Plan.mapInputs(node, input -> distributed(node, input)));
    }

    private static PlanNode distributed(PlanNode node, int index) {
        PlanNode input = node.inputs().get(index);
        Requirement requirement = node.requirement(index);
        if (requirement.needsExchange(input.layout())) {
            return new ExchangeNode(input, requirement.target());
        }
        return node instanceof ProbingNode && !hasRoomForJoin(Stage.endingWith(input))
                ? new ExchangeNode(input, input.layout().distribution())
                : input;
    }

    /**
     * Rows from Flink's operators must not wait on a build side that may need the same producer.
     */
    private static boolean hasRoomForJoin(Stage stage) {
        return !(stage.start() instanceof FromRowsNode)
                && stage.joinCount() < JoinStageOperator.MAX_JOINS;
    }
}

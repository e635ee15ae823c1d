package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.TopNNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.runtime.aggregate.AggregateStep;

/**
 * Merges an aggregate that is known to have few groups in one task. That takes no time, and a sort
 * or a limit after it then needs no further stage. If such a node does follow, the same goes for
 * any aggregate whose input is small.
 */
final class SingleTaskAggregates implements Pass {
    private static final double FEW_GROUPS = 10_000;

    /** One task groups this share of the limit on broadcasts faster than a stage starts. */
    private static final double SMALL_INPUT = 1.0 / 8;

    /** An input whose size is only a guess has to look so many times smaller. */
    private static final double MARGIN_OF_GUESS = 16;

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Graph<PlanNode> graph = plan.graph();
        return plan.rebuild(
                (node, inputs) ->
                        Plan.over(
                                node instanceof AggregateNode aggregate
                                                && suitsOneTask(aggregate, graph, options)
                                        ? aggregate.withOneTask()
                                        : node,
                                inputs));
    }

    private static boolean suitsOneTask(
            AggregateNode aggregate, Graph<PlanNode> graph, PlanOptions options) {
        boolean fewGroups =
                aggregate.phase() == AggregateStep.Phase.FINAL
                        && aggregate.size().rows() <= FEW_GROUPS;
        return aggregate.size().isKnown()
                && aggregate.stateBytes() <= options.broadcastBytes()
                && (fewGroups
                        || endsInOneTask(aggregate, graph) && isSmall(aggregate.input(), options));
    }

    private static boolean isSmall(PlanNode input, PlanOptions options) {
        double margin = GuessedSizes.isGuessed(input) ? MARGIN_OF_GUESS : 1;
        return input.size().bytes() * margin <= SMALL_INPUT * options.broadcastBytes();
    }

    /** Whether the rows go to one task anyway, through nodes that do not multiply them. */
    private static boolean endsInOneTask(PlanNode node, Graph<PlanNode> graph) {
        if (graph.consumers(node).size() != 1) {
            return false;
        }
        PlanNode next = graph.consumers(node).get(0);
        if (next.inputs().size() == 1 && next.requirement(0).target().equals(Distribution.SINGLE)) {
            return true;
        }
        return (next instanceof CalcNode
                        || next instanceof AggregateNode
                        || next instanceof WindowNode
                        || next instanceof TopNNode)
                && endsInOneTask(next, graph);
    }
}

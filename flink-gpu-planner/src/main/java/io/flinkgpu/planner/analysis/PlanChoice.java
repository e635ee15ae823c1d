package io.flinkgpu.planner.analysis;

import io.flinkgpu.planner.expression.VariableScaleDecimals;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.PhysicalPlan;
import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.statistics.Estimates;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.flink.annotation.Internal;

/**
 * Chooses between the plan that has the plugin's statistics and join order, and the plan that stock
 * Flink would run. It takes Flink's wherever another plan could give another answer, as when the
 * order of a join's rows shows.
 */
@Internal
public final class PlanChoice {
    private final Planning planning;

    public PlanChoice(PlanSettings settings) {
        this.planning = new Planning(settings, new Estimates());
    }

    /**
     * @param stock optimizes the statement again, which only some statements need
     */
    public PhysicalPlan choose(List<RelNode> reordered, Supplier<List<RelNode>> stock) {
        PhysicalPlan ours = new PhysicalPlan(reordered, false);
        if (decidesTheAnswer(ours)) {
            return new PhysicalPlan(stock.get(), true);
        }
        if (FineTimestamps.mayDependOnFusion(reordered)
                || nodes(reordered).stream().anyMatch(OrderSensitiveNodes::limitsAJoin)
                || nodes(reordered).stream()
                        .anyMatch(new Ties(reordered, planning)::mayDependOnPlan)) {
            PhysicalPlan flinks = new PhysicalPlan(stock.get(), true);
            return decidesTheAnswer(flinks) ? flinks : ours;
        }
        return ours;
    }

    private boolean decidesTheAnswer(PhysicalPlan plan) {
        List<RelNode> nodes = nodes(plan.roots());
        return nodes.stream().anyMatch(VariableScaleDecimals::comeFrom)
                || nodes.stream().anyMatch(AmbiguousTextOrder::showsIn)
                || nodes.stream().anyMatch(PlanChoice::dependsOnJoinKind)
                || new RowOrder(plan, planning).dependsOnPlan()
                || nodes.stream()
                        .anyMatch(
                                new FineTimestamps(plan.roots(), planning.settings())
                                        ::dependsOnFusion);
    }

    /** Flink's hash, merge and nested-loop joins differ on NaN, -0.0 and nested values. */
    private static boolean dependsOnJoinKind(RelNode node) {
        return node instanceof Join join
                && TypeChecks.equalsDiffersFromHash(
                        ColumnTypes.of(join.getLeft()),
                        join.analyzeCondition().leftKeys.toIntArray());
    }

    private static List<RelNode> nodes(List<RelNode> plan) {
        return FlinkNodes.graph(plan).nodes();
    }
}

package io.flinkgpu.planner.physical;

import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.plan.origin.ConversionCost;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.statistics.Estimates;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;

/** What rules and analyses know about the statement that is being planned. */
@Internal
public record Planning(PlanSettings settings, Estimates estimates) {
    public double rows(RelNode node) {
        return estimates.rows(node);
    }

    public double bytes(RelNode node) {
        return size(node).bytes();
    }

    public SizeEstimate size(RelNode node) {
        return new SizeEstimate(estimates.estimate(node), estimates.isKnown(node));
    }

    /**
     * What it costs to turn all the node's rows into batches, or back; see {@link ConversionCost}.
     */
    public double conversionCost(RelNode node) {
        return rows(node) * ConversionCost.ofRow(ColumnTypes.of(node));
    }

    /** A new compiler, for the expressions of one node. */
    public ExpressionCompiler compiler() {
        return new ExpressionCompiler(
                settings.config(), settings.classLoader(), settings.disabled());
    }
}

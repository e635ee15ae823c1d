package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.statistics.Estimates;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;

/** What the rules know about the query that is being planned. */
@Internal
public interface Planning {
    PlanSettings settings();

    Estimates estimates();

    default double rows(RelNode node) {
        return estimates().rows(node);
    }

    default double bytes(RelNode node) {
        return rows(node) * estimates().rowBytes(node);
    }

    /**
     * What it costs to turn all the node's rows into batches, or back, in the unit of {@link
     * Rule#gain}.
     */
    default double conversionCost(RelNode node) {
        return rows(node) * RowCosts.of(node);
    }

    /** A new compiler, for the expressions of one node. */
    default ExpressionCompiler compiler() {
        return new ExpressionCompiler(
                settings().config(), settings().classLoader(), settings().disabled());
    }
}

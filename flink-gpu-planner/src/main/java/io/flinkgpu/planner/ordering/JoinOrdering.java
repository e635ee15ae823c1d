package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.logical.Trees;
import io.flinkgpu.planner.statistics.FooterStatistics;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.tools.RuleSets;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.planner.hint.JoinStrategy;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRuleSetProgram;
import scala.Option;

/** Adds statistics from Parquet footers and cost-based join ordering to Flink's batch optimizer. */
@Internal
public final class JoinOrdering {
    private static final String STATISTICS = "gpu_pushdown_and_statistics";
    private static final String JOIN_ORDER = "gpu_join_order";

    private JoinOrdering() {}

    /**
     * Adds the programs to a chain that {@link FlinkBatchProgram} has just built. Joins are left to
     * Flink if {@code table.optimizer.join-reorder-enabled} is set, to either value.
     */
    public static void install(
            FlinkChainedProgram<BatchOptimizeContext> program, TableConfig config) {
        String afterPushdown = afterPushdown(program);
        if (config.get(OptimizerConfigOptions.TABLE_OPTIMIZER_SOURCE_REPORT_STATISTICS_ENABLED)) {
            String name = FlinkBatchProgram.PREDICATE_PUSHDOWN();
            FlinkOptimizeProgram<BatchOptimizeContext> pushdown = program.get(name).get();
            program.addBefore(
                    name,
                    STATISTICS,
                    (root, context) -> FooterStatistics.addAfter(pushdown, root, context));
            program.remove(name);
        }
        if (isLeftToPlugin(config)
                && program.addBefore(
                        afterPushdown,
                        JOIN_ORDER,
                        (root, context) -> JoinReorderer.reorder(root))) {
            Option<FlinkRuleSetProgram<BatchOptimizeContext>> logical =
                    program.getFlinkRuleSetProgram(FlinkBatchProgram.LOGICAL());
            if (logical.isDefined() && logical.get().contains(UnsettledSemiJoinRule.FLINK_RULE)) {
                logical.get().remove(RuleSets.ofList(UnsettledSemiJoinRule.FLINK_RULE));
                logical.get().add(RuleSets.ofList(new UnsettledSemiJoinRule()));
            }
        }
    }

    private static boolean isLeftToPlugin(TableConfig config) {
        return config.getOptional(OptimizerConfigOptions.TABLE_OPTIMIZER_JOIN_REORDER_ENABLED)
                .isEmpty();
    }

    /**
     * Whether joins may still be moved in a statement's physical plan. Flink's nested-loop join
     * does not tell whether a hint has asked for it, so one NEST_LOOP holds all joins in place.
     */
    public static boolean isOpenAfterOptimizing(List<RelNode> logicalRoots, TableConfig config) {
        return isLeftToPlugin(config)
                && logicalRoots.stream()
                        .flatMap(root -> Trees.nodes(root).stream())
                        .noneMatch(JoinOrdering::asksForNestedLoops);
    }

    private static boolean asksForNestedLoops(RelNode node) {
        return node instanceof Hintable hinted
                && hinted.getHints().stream()
                        .map(hint -> hint.hintName)
                        .anyMatch(JoinStrategy.NEST_LOOP.getJoinHintName()::equalsIgnoreCase);
    }

    /** The name of the program in Flink's chain that follows its predicate pushdown. */
    public static String afterPushdown(FlinkChainedProgram<BatchOptimizeContext> program) {
        return program.get(FlinkBatchProgram.JOIN_REORDER()).isDefined()
                ? FlinkBatchProgram.JOIN_REORDER()
                : FlinkBatchProgram.JOIN_REWRITE();
    }
}

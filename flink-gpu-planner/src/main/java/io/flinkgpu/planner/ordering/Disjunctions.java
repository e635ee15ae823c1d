package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.expression.SafeExpressions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.flink.table.data.TimestampData;

/**
 * Extracts from an OR the conditions that all of its branches require, so that they can become join
 * keys or filters on one input.
 */
final class Disjunctions {
    private Disjunctions() {}

    /** Rewrites {@code (a AND b) OR (a AND c)} to the conjuncts {@code a} and {@code b OR c}. */
    static List<RexNode> factor(RexBuilder rexBuilder, RexNode condition) {
        List<List<RexNode>> branches = branches(condition);
        if (branches.size() < 2) {
            return List.of(condition);
        }
        List<RexNode> common = new ArrayList<>(branches.get(0));
        branches.forEach(common::retainAll);
        common.removeIf(
                conjunct ->
                        !SafeExpressions.cannotFail(conjunct)
                                || MovableExpressions.isPinned(conjunct)
                                || readsMilliseconds(conjunct)
                                || isInexactKey(conjunct));
        if (common.isEmpty()) {
            return List.of(condition);
        }
        common.addAll(
                RelOptUtil.conjunctions(
                        keep(rexBuilder, branches, conjunct -> !common.contains(conjunct))));
        return common;
    }

    /** The weaker condition made of the accepted conjuncts: TRUE if some branch has none. */
    static RexNode implied(RexBuilder rexBuilder, RexNode condition, Predicate<RexNode> accepted) {
        return keep(
                rexBuilder,
                branches(condition),
                accepted.and(SafeExpressions::cannotFail)
                        .and(conjunct -> !readsMilliseconds(conjunct)));
    }

    /**
     * Below a join, a TIMESTAMP(3) may still have finer digits that Flink drops on the way there.
     */
    private static boolean readsMilliseconds(RexNode expression) {
        if (expression instanceof RexCall call) {
            return call.getOperands().stream().anyMatch(Disjunctions::readsMilliseconds);
        }
        return !(expression instanceof RexLiteral)
                && SqlTypeFamily.TIMESTAMP.contains(expression.getType())
                && TimestampData.isCompact(expression.getType().getPrecision());
    }

    private static boolean isInexactKey(RexNode conjunct) {
        return MovableExpressions.isEquality(conjunct)
                && ((RexCall) conjunct).getOperands().stream().noneMatch(RexUtil::isConstant)
                && !MovableExpressions.isExactEquality((RexCall) conjunct);
    }

    private static List<List<RexNode>> branches(RexNode condition) {
        return RelOptUtil.disjunctions(condition).stream().map(RelOptUtil::conjunctions).toList();
    }

    private static RexNode keep(
            RexBuilder rexBuilder, List<List<RexNode>> branches, Predicate<RexNode> accepted) {
        List<RexNode> kept = new ArrayList<>();
        for (List<RexNode> branch : branches) {
            List<RexNode> conjuncts = branch.stream().filter(accepted).toList();
            if (conjuncts.isEmpty()) {
                return rexBuilder.makeLiteral(true);
            }
            kept.add(RexUtil.composeConjunction(rexBuilder, conjuncts));
        }
        return RexUtil.composeDisjunction(rexBuilder, kept);
    }
}

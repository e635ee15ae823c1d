package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.expression.SafeExpressions;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Tells which expressions can be evaluated at another place in a plan without changing its answer.
 */
final class MovableExpressions {
    private MovableExpressions() {}

    /**
     * Whether a conjunct must stay in the join where Flink has put it. Besides non-deterministic
     * ones, these are equalities that mean something else as a hash key than in a nested loop, and
     * those with an operand that can fail, which Flink computes below any join that it is a key of.
     */
    static boolean isPinned(RexNode conjunct) {
        if (!RexUtil.isDeterministic(conjunct) || RexUtil.containsCorrelation(conjunct)) {
            return true;
        }
        for (RexNode branch : RelOptUtil.disjunctions(conjunct)) {
            if (isEquality(branch) && comparesInexactly((RexCall) branch)) {
                return true;
            }
        }
        return isEquality(conjunct) && !SafeExpressions.cannotFail(conjunct);
    }

    static boolean isEquality(RexNode expression) {
        return expression.isA(SqlKind.EQUALS) || expression.isA(SqlKind.IS_NOT_DISTINCT_FROM);
    }

    /** Whether an equality is transitive, and means the same in every kind of join. */
    static boolean isExactEquality(RexCall equality) {
        RelDataType first = equality.getOperands().get(0).getType();
        RelDataType second = equality.getOperands().get(1).getType();
        return !comparesInexactly(equality)
                && first.getSqlTypeName() == second.getSqlTypeName()
                && first.getPrecision() == second.getPrecision()
                && first.getScale() == second.getScale();
    }

    private static boolean comparesInexactly(RexCall equality) {
        return equality.getOperands().stream().noneMatch(RexUtil::isConstant)
                && equality.getOperands().stream()
                        .map(RexNode::getType)
                        .anyMatch(
                                type ->
                                        SqlTypeUtil.isApproximateNumeric(type)
                                                || !SqlTypeUtil.isAtomic(type));
    }
}

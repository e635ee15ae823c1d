package io.flinkgpu.planner.expression;

import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalMatch;

/**
 * Finds the calls that give decimals whose scale is not that of their type: ROUND and TRUNCATE to
 * places that are not a literal. No column can hold such values, and Flink itself misreads them
 * once it has stored the row, so the answer depends on which of its operators follow.
 */
@Internal
public final class VariableScaleDecimals {
    private VariableScaleDecimals() {}

    /** Whether the node makes a column of such values. */
    public static boolean comeFrom(RelNode node) {
        if (node instanceof CommonPhysicalMatch match) {
            return match.getLogicalMatch().measures().values().stream()
                    .anyMatch(VariableScaleDecimals::comeFrom);
        }
        if (node instanceof CommonPhysicalLookupJoin join) {
            return join.calcOnTemporalTable().isDefined()
                    && comeFrom(join.calcOnTemporalTable().get());
        }
        return node instanceof Calc calc && comeFrom(calc.getProgram());
    }

    private static boolean comeFrom(RexProgram program) {
        return program.getProjectList().stream()
                .map(program::expandLocalRef)
                .anyMatch(VariableScaleDecimals::comeFrom);
    }

    static boolean comeFrom(RexNode node) {
        return node instanceof RexCall call
                && call.getType().getSqlTypeName() == SqlTypeName.DECIMAL
                && !rescales(call)
                && (roundsToAnotherScale(call)
                        || call.getOperands().stream().anyMatch(VariableScaleDecimals::comeFrom));
    }

    /** Flink skips a cast to the type that a value is declared to have. */
    private static boolean rescales(RexCall call) {
        return call.isA(SqlKind.CAST)
                && !SqlTypeUtil.equalSansNullability(
                        call.getType(), call.getOperands().get(0).getType());
    }

    private static boolean roundsToAnotherScale(RexCall call) {
        if (call.getOperator() != FlinkSqlOperatorTable.ROUND
                && call.getOperator() != FlinkSqlOperatorTable.TRUNCATE) {
            return false;
        }
        List<RexNode> operands = call.getOperands();
        long places = 0;
        if (operands.size() > 1) {
            if (!(operands.get(1) instanceof RexLiteral literal)) {
                return true;
            }
            places = Objects.requireNonNullElse(literal.getValueAs(Long.class), Long.MAX_VALUE);
        }
        return Math.min(Math.max(0, places), operands.get(0).getType().getScale())
                != call.getType().getScale();
    }
}

package io.flinkgpu.planner.analysis;

import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;

/** Tells whether an expression can show a timestamp's digits below a millisecond. */
final class DigitSensitivity {
    private static final Set<TimeUnitRange> FINE_UNITS =
            Set.of(TimeUnitRange.MICROSECOND, TimeUnitRange.NANOSECOND);

    private DigitSensitivity() {}

    static boolean shows(RexNode expression, int column) {
        if (expression instanceof RexCall call) {
            boolean coarse = isCoarse(call);
            return call.getOperands().stream()
                    .anyMatch(
                            operand ->
                                    !(coarse && operand instanceof RexInputRef)
                                            && shows(operand, column));
        }
        return RelOptUtil.InputFinder.bits(expression).get(column);
    }

    private static boolean isCoarse(RexCall call) {
        return switch (call.getKind()) {
            case IS_NULL, IS_NOT_NULL -> true;
            case CAST -> call.getType().getSqlTypeName() == SqlTypeName.DATE;
            case EXTRACT, FLOOR ->
                    call.getOperands().stream()
                            .noneMatch(
                                    operand ->
                                            operand instanceof RexLiteral unit
                                                    && unit.getValue()
                                                            instanceof TimeUnitRange range
                                                    && FINE_UNITS.contains(range));
            default ->
                    call.getOperator() == FlinkSqlOperatorTable.DATE_FORMAT
                            && call.getOperands().get(1) instanceof RexLiteral format
                            && !format.isNull()
                            && !RexLiteral.stringValue(format).matches("(?s).*(SSSS|[nN]).*");
        };
    }
}

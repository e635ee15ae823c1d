package io.flinkgpu.planner.expression;

import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;

/** Finds how much of its input's columns an expression looks at. */
final class ExpressionUsage {
    private ExpressionUsage() {}

    /**
     * @param result how much of the expression's value is looked at
     * @return that of the input's row, whose parts are its columns
     */
    static Usage of(RexNode expression, Usage result) {
        // An error has to come even where nobody wants the value.
        if (result.isNone() && SafeExpressions.cannotFail(expression)) {
            return Usage.SHAPE;
        }
        if (expression instanceof RexInputRef column) {
            return Usage.ofPart(column.getIndex(), result);
        }
        if (expression instanceof RexFieldAccess access) {
            return of(
                    access.getReferenceExpr(), Usage.ofPart(access.getField().getIndex(), result));
        }
        Usage usage = Usage.SHAPE;
        if (expression instanceof RexCall call) {
            List<RexNode> operands = call.getOperands();
            for (int i = 0; i < operands.size(); i++) {
                usage =
                        usage.and(
                                of(
                                        operands.get(i),
                                        i == 0 ? ofFirstOperand(call, result) : Usage.WHOLE));
            }
        }
        return usage;
    }

    private static Usage ofFirstOperand(RexCall call, Usage result) {
        RexNode operand = call.getOperands().get(0);
        boolean map = operand.getType().getSqlTypeName() == SqlTypeName.MAP;
        boolean array = operand.getType().getSqlTypeName() == SqlTypeName.ARRAY;
        if (!map && !array && !operand.getType().isStruct() || RowWiseCalls.isUserCode(call)) {
            return Usage.WHOLE;
        }
        return switch (call.getOperator().getName().toUpperCase(Locale.ROOT)) {
            case "IS NULL", "IS NOT NULL", "CARDINALITY" -> Usage.SHAPE;
            case "ITEM", "ELEMENT" ->
                    map
                            ? Usage.ofPart(0, Usage.WHOLE).and(Usage.ofPart(1, result))
                            : array ? Usage.ofPart(0, result) : Usage.WHOLE;
            case "MAP_KEYS" -> Usage.ofPart(0, Usage.WHOLE);
            case "MAP_VALUES" -> Usage.ofPart(1, result.part(0));
            case "AS" -> result;
            case "CAST" ->
                    TypeChecks.passesFor(RexFactory.typeOf(operand), RexFactory.typeOf(call))
                            ? result.and(Usage.SHAPE)
                            : Usage.WHOLE;
            default -> Usage.WHOLE;
        };
    }
}

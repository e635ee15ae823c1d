package io.flinkgpu.planner.expression;

import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.annotation.Internal;

/**
 * Reads and replaces the operands of a Calcite expression, whether it is a call or a field access.
 */
@Internal
public final class Operands {
    private Operands() {}

    static List<RexNode> of(RexNode node) {
        if (node instanceof RexFieldAccess access) {
            return List.of(access.getReferenceExpr());
        }
        return node instanceof RexCall call ? call.getOperands() : List.of();
    }

    static RexNode replace(RexNode node, List<RexNode> operands, RexBuilder rex) {
        if (operands.equals(of(node))) {
            return node;
        }
        return node instanceof RexFieldAccess access
                ? rex.makeFieldAccess(operands.get(0), access.getField().getIndex())
                : ((RexCall) node).clone(node.getType(), operands);
    }

    /** The Table API leaves its names in expressions as calls of AS, which compute nothing. */
    public static RexNode withoutAliases(RexNode expression) {
        return expression.accept(
                new RexShuttle() {
                    @Override
                    public RexNode visitCall(RexCall call) {
                        return call.isA(SqlKind.AS)
                                        && call.getType()
                                                .equals(call.getOperands().get(0).getType())
                                ? call.getOperands().get(0).accept(this)
                                : super.visitCall(call);
                    }
                });
    }
}

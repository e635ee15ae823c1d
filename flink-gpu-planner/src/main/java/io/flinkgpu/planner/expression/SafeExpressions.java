package io.flinkgpu.planner.expression;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.RandomSignature;
import io.flinkgpu.runtime.signature.Signatures;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;

/** Tells from the signatures of its calls whether an expression can raise an error. */
@Internal
public final class SafeExpressions {
    /** No option makes a call fail that its signature says cannot. */
    private static final KernelTranslator TREES =
            new KernelTranslator(Set.of(), new Configuration());

    private SafeExpressions() {}

    /** Whether the expression is deterministic and raises no error, whatever row it is given. */
    public static boolean cannotFail(RexNode expression) {
        if (expression instanceof RexCall call) {
            return (comparesLikeValues(call) || isDeclaredSafe(call))
                    && call.getOperands().stream().allMatch(SafeExpressions::cannotFail);
        }
        if (expression instanceof RexFieldAccess access) {
            return cannotFail(access.getReferenceExpr());
        }
        return expression instanceof RexInputRef || expression instanceof RexLiteral;
    }

    /** These are no functions, and so have no signature. */
    private static boolean comparesLikeValues(RexCall call) {
        List<RexNode> operands = call.getOperands();
        return call.isA(List.of(SqlKind.SEARCH, SqlKind.AS))
                || call.isA(List.of(SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM))
                        && SqlTypeUtil.isAtomic(operands.get(0).getType())
                        && operands.get(0).getType().getFamily()
                                == operands.get(1).getType().getFamily();
    }

    private static boolean isDeclaredSafe(RexCall call) {
        try {
            Expression alone = TREES.translateAlone(call);
            return !Signatures.canFail(alone) && !RandomSignature.isCalled(alone);
        } catch (NoKernelException e) {
            return false;
        }
    }
}

package io.flinkgpu.planner.rule;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.expression.Operands;
import io.flinkgpu.planner.expression.RexScalar;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.ComparisonSignature;
import io.flinkgpu.runtime.signature.LogicSignature;
import io.flinkgpu.runtime.signature.Signatures;
import io.flinkgpu.runtime.signature.Types;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;

/**
 * Translates Flink's Calc, which filters and projects. An expression without kernels runs as
 * Flink's code inside the stage.
 */
final class CalcRule implements Rule<BatchPhysicalCalc> {
    private static final double GAIN_PER_EXPRESSION = 0.25;

    @Override
    public String name() {
        return "calc";
    }

    @Override
    public Class<BatchPhysicalCalc> nodeClass() {
        return BatchPhysicalCalc.class;
    }

    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public List<RexNode> evaluated(BatchPhysicalCalc calc) {
        return expressions(calc.getProgram());
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalCalc calc, Planning planning) {
        return RowWiseCalls.operatorReason(evaluated(calc));
    }

    @Override
    public double gain(BatchPhysicalCalc calc, Planning planning) {
        ExpressionCompiler compiler = planning.compiler();
        double perRow =
                expressions(calc.getProgram()).stream()
                        .filter(RexCall.class::isInstance)
                        .mapToDouble(
                                call ->
                                        compiler.kernels(call)
                                                .map(CalcRule::gain)
                                                .orElse(-GAIN_PER_EXPRESSION))
                        .sum();
        return perRow * planning.rows(calc.getInput());
    }

    /** Flink takes about as long over a function of text as over converting a row. */
    private static double gain(Expression kernels) {
        return Math.max(GAIN_PER_EXPRESSION, countTextFunctions(kernels));
    }

    private static int countTextFunctions(Expression tree) {
        if (!(tree instanceof Expression.Call call)) {
            return 0;
        }
        boolean readsText =
                call.arguments().stream()
                                .anyMatch(
                                        argument ->
                                                !(argument instanceof Expression.Literal)
                                                        && Types.isText(argument.type()))
                        && Signatures.find(call)
                                .filter(
                                        signature ->
                                                signature instanceof ComparisonSignature
                                                        || signature instanceof LogicSignature)
                                .isEmpty();
        return (readsText ? 1 : 0)
                + call.arguments().stream().mapToInt(CalcRule::countTextFunctions).sum();
    }

    /** The outputs, then the condition if there is one. */
    private static List<RexNode> expressions(RexProgram program) {
        return Stream.concat(
                        program.getProjectList().stream(),
                        Stream.ofNullable(program.getCondition()))
                .map(program::expandLocalRef)
                .map(Operands::withoutAliases)
                .toList();
    }

    @Override
    public PlanNode translate(BatchPhysicalCalc calc, Translation translation) {
        List<RexNode> all = evaluated(calc);
        int width = calc.getRowType().getFieldCount();
        return new CalcNode(
                translation.header(FlinkTerms.label("GpuCalc", calc)),
                translation.input(),
                RexScalar.projection(
                        all.subList(0, width), all.size() > width ? all.get(width) : null));
    }
}

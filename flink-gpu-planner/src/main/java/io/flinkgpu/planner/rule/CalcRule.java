package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.expression.Operands;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.expression.Totality;
import io.flinkgpu.planner.node.CopiedColumns;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.ComparisonSignature;
import io.flinkgpu.runtime.signature.LogicSignature;
import io.flinkgpu.runtime.signature.Signatures;
import io.flinkgpu.runtime.signature.Types;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;

/** Filters and projects. An expression without kernels runs as Flink's code inside the stage. */
final class CalcRule implements Rule.Narrowing<BatchPhysicalCalc> {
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
    public Optional<String> fallbackReason(BatchPhysicalCalc calc, Planning planning) {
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
    static List<RexNode> expressions(RexProgram program) {
        return Stream.concat(
                        program.getProjectList().stream(),
                        Stream.ofNullable(program.getCondition()))
                .map(program::expandLocalRef)
                .map(Operands::withoutAliases)
                .toList();
    }

    /** An error has to come even where nobody wants the value. */
    @Override
    public boolean canNarrow(BatchPhysicalCalc calc, int[] columns) {
        List<RexNode> all = expressions(calc.getProgram());
        return ImmutableBitSet.range(calc.getRowType().getFieldCount())
                .except(ImmutableBitSet.of(columns))
                .asList()
                .stream()
                .map(all::get)
                .allMatch(Totality::isTotal);
    }

    @Override
    public GpuNode convert(
            BatchPhysicalCalc calc, int[] columns, List<RexNode> hints, Conversion conversion) {
        List<RexNode> all = expressions(calc.getProgram());
        int fullWidth = calc.getRowType().getFieldCount();
        List<RexNode> expressions =
                Stream.concat(
                                Arrays.stream(columns).mapToObj(all::get),
                                all.stream().skip(fullWidth))
                        .toList();
        int width = columns.length;
        boolean filters = expressions.size() > width;
        int[] read = Columns.readBy(expressions);
        Optional<GpuNode> narrowed =
                conversion.narrowedInput(
                        calc,
                        read,
                        RelOptUtil.conjunctions(filters ? expressions.get(width) : null));
        if (narrowed.isPresent()) {
            expressions = Columns.renumber(expressions, read);
        }
        GpuNode input = narrowed.orElseGet(() -> conversion.input(calc, 0));
        ExpressionCompiler compiler = conversion.compiler();
        RelDataType rowType = Columns.select(calc, columns);
        StepFactory<Batch> step = step(compiler, expressions, rowType.getFieldNames(), input);
        GpuNode.Label label = GpuNode.Label.like("GpuCalc", calc);
        if (width < fullWidth) {
            label = label.with("select", String.join(", ", rowType.getFieldNames()));
        }
        return new GpuNode(
                calc.getCluster(),
                label.onHost(compiler.hostExpressions()),
                new StagePart.Steps(List.of(step), copies(expressions, width)),
                List.of(input),
                rowType,
                input.layout().project(sources(expressions.subList(0, width))),
                conversion.rows(calc));
    }

    /**
     * @param expressions one for each name, then any condition
     */
    static StepFactory<Batch> step(
            ExpressionCompiler compiler,
            List<RexNode> expressions,
            List<String> names,
            GpuNode input) {
        return compiler.calc(
                expressions.size() > names.size() ? expressions.get(names.size()) : null,
                expressions.subList(0, names.size()),
                names,
                input.types());
    }

    /**
     * @param expressions the outputs, then any condition
     */
    static CopiedColumns copies(List<RexNode> expressions, int width) {
        return expressions.stream().allMatch(Totality::isTotal)
                ? new CopiedColumns(sources(expressions.subList(0, width)))
                : CopiedColumns.NONE;
    }

    private static int[] sources(List<RexNode> outputs) {
        return outputs.stream()
                .mapToInt(output -> output instanceof RexInputRef column ? column.getIndex() : -1)
                .toArray();
    }
}

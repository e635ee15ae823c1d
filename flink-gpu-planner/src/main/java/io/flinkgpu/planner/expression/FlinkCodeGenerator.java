package io.flinkgpu.planner.expression;

import io.flinkgpu.runtime.expression.LazilySplitFunction;
import io.flinkgpu.runtime.expression.StringArguments;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.data.BoxedWrapperRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.FunctionCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import scala.Option;

/**
 * Uses Flink's code generator to make a function that evaluates some expressions for one row. The
 * host runs it for whatever kernels cannot do.
 */
final class FlinkCodeGenerator {
    private final ReadableConfig config;
    private final RowType input;
    private final CodeGeneratorContext context;
    private final ExprCodeGenerator generator;
    private final List<GeneratedExpression> results = new ArrayList<>();
    private final List<LogicalType> types = new ArrayList<>();

    FlinkCodeGenerator(
            List<LogicalType> inputTypes, ReadableConfig config, ClassLoader classLoader) {
        this.config = config;
        this.input = RowType.of(inputTypes.toArray(LogicalType[]::new));
        this.context =
                new CodeGeneratorContext(
                        LazilySplitFunction.withoutSplitting(config.toMap()), classLoader);
        this.generator =
                new ExprCodeGenerator(context, false)
                        .bindInput(input, CodeGenUtils.DEFAULT_INPUT1_TERM(), Option.empty());
    }

    /** Adds a result as Flink's calc writes it: a NULL that its type denies becomes a default. */
    void addOutput(RexNode expression) {
        results.add(generate(expression));
        types.add(FlinkTypeFactory.toLogicalType(expression.getType()));
    }

    /**
     * Adds a result that further code will read, and that keeps every NULL.
     *
     * @param guard a term of {@link #isTrue} or {@link #resultIsTrue}. Where it is false, the
     *     expression is not evaluated and the result is NULL.
     * @return the type that Flink's code around the expression would see
     */
    LogicalType addPart(RexNode expression, String guard) {
        GeneratedExpression value = generate(expression);
        LogicalType type = value.resultType();
        String result =
                context.addReusableLocalVariable(
                        CodeGenUtils.primitiveTypeTermForType(type), "part");
        String isNull = context.addReusableLocalVariable("boolean", "isNull");
        String code =
                String.join(
                        "\n",
                        result + " = " + CodeGenUtils.primitiveDefaultValue(type) + ";",
                        isNull + " = true;",
                        "if (" + guard + ") {",
                        value.code(),
                        result + " = " + value.resultTerm() + ";",
                        isNull + " = " + value.nullTerm() + ";",
                        "}");
        results.add(new GeneratedExpression(result, isNull, code, type.copy(true), Option.empty()));
        types.add(FlinkTypeFactory.toLogicalType(expression.getType()));
        return type;
    }

    private GeneratedExpression generate(RexNode expression) {
        RowWiseCalls.calls(List.of(expression))
                .filter(RowWiseCalls::isUserCode)
                .flatMap(call -> call.getOperands().stream())
                .filter(RexInputRef.class::isInstance)
                .forEach(operand -> decodeIfString(((RexInputRef) operand).getIndex()));
        return generator.generateExpression(expression);
    }

    /** Reads the column through {@link StringArguments}. A batch's row gives a string's bytes. */
    private void decodeIfString(int column) {
        String row = CodeGenUtils.DEFAULT_INPUT1_TERM();
        LogicalType type = input.getTypeAt(column);
        if (!type.is(LogicalTypeFamily.CHARACTER_STRING)
                || context.getReusableInputUnboxingExprs(row, column).isDefined()) {
            return;
        }
        String text =
                context.addReusableLocalVariable(
                        CodeGenUtils.primitiveTypeTermForType(type), "field");
        String isNull = context.addReusableLocalVariable("boolean", "isNull");
        String code =
                "%1$s = %3$s.isNullAt(%4$s);\n%2$s = %1$s ? %5$s : %6$s.decode(%3$s.getBinary(%4$s));"
                        .formatted(
                                isNull,
                                text,
                                row,
                                column,
                                CodeGenUtils.primitiveDefaultValue(type),
                                StringArguments.class.getName());
        context.addReusableInputUnboxingExprs(
                row, column, new GeneratedExpression(text, isNull, code, type, Option.empty()));
    }

    /** A term for a BOOLEAN column of the input. */
    String isTrue(RexNode column) {
        return generator.generateExpression(column).resultTerm();
    }

    /** A term for an earlier result. */
    String resultIsTrue(int result) {
        return results.get(result).resultTerm();
    }

    /** The types that the results declare. */
    List<LogicalType> types() {
        return List.copyOf(types);
    }

    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    GeneratedFunction<MapFunction<RowData, RowData>> generate() {
        RowType resultType = RowType.of(types.toArray(LogicalType[]::new));
        GeneratedExpression result =
                generator.generateResultExpression(
                        JavaScalaConversionUtil.toScala(results),
                        resultType,
                        BoxedWrapperRowData.class,
                        CodeGenUtils.DEFAULT_OUT_RECORD_TERM(),
                        Option.empty(),
                        true,
                        false);
        GeneratedFunction<MapFunction<RowData, RowData>> whole =
                FunctionCodeGenerator.generateFunction(
                        context,
                        "GpuHostExpression",
                        (Class<MapFunction<RowData, RowData>>) (Class<?>) MapFunction.class,
                        result.code() + "\nreturn " + result.resultTerm() + ";",
                        resultType,
                        input,
                        CodeGenUtils.DEFAULT_INPUT1_TERM(),
                        Option.empty(),
                        Option.empty(),
                        CodeGenUtils.DEFAULT_COLLECTOR_TERM(),
                        CodeGenUtils.DEFAULT_CONTEXT_TERM());
        return new LazilySplitFunction<>(whole, config);
    }
}

package io.flinkgpu.planner.expression;

import io.flinkgpu.runtime.expression.LateSplitFunction;
import java.util.List;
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
import org.apache.flink.table.types.logical.RowType;
import scala.Option;

/** Has Flink generate its own code for one expression. */
final class FlinkCode {
    private FlinkCode() {}

    /**
     * A function from a row of the input to a reused row whose only field is the result.
     *
     * @param isPart whether it gives null in place of the row for a NULL that its type denies
     */
    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    static GeneratedFunction<MapFunction<RowData, RowData>> generate(
            RexNode expression,
            boolean isPart,
            RowType input,
            ReadableConfig config,
            ClassLoader classLoader) {
        CodeGeneratorContext context =
                new CodeGeneratorContext(
                        LateSplitFunction.withoutSplitting(config.toMap()), classLoader);
        String inputTerm = CodeGenUtils.DEFAULT_INPUT1_TERM();
        ExprCodeGenerator generator =
                new ExprCodeGenerator(context, false).bindInput(input, inputTerm, Option.empty());
        RowType resultType = RowType.of(FlinkTypeFactory.toLogicalType(expression.getType()));
        GeneratedExpression value = generator.generateExpression(expression);
        boolean deniesNull = !value.resultType().isNullable() || !expression.getType().isNullable();
        String refusal = isPart && deniesNull ? "(" + value.nullTerm() + ") ? null : " : "";
        GeneratedExpression result =
                generator.generateResultExpression(
                        JavaScalaConversionUtil.toScala(List.of(value)),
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
                        result.code() + "\nreturn " + refusal + result.resultTerm() + ";",
                        resultType,
                        input,
                        inputTerm,
                        Option.empty(),
                        Option.empty(),
                        CodeGenUtils.DEFAULT_COLLECTOR_TERM(),
                        CodeGenUtils.DEFAULT_CONTEXT_TERM());
        return new LateSplitFunction<>(whole, config);
    }
}

package io.flinkgpu.planner.expression;

import io.flinkgpu.runtime.expression.LazilySplitFunction;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.CollectorCodeGenerator;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.FunctionCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Has Flink generate its own code for the call of a table function. */
final class TableFunctionCode {
    private TableFunctionCode() {}

    /** A function that makes the call for a row of the input, and finishes it for null. */
    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    static GeneratedFunction<FlatMapFunction<RowData, RowData>> generate(
            RexCall invocation,
            @Nullable RexNode condition,
            RowType input,
            ReadableConfig config,
            ClassLoader classLoader) {
        CodeGeneratorContext context =
                new CodeGeneratorContext(
                        LazilySplitFunction.withoutSplitting(config.toMap()), classLoader);
        String row = CodeGenUtils.DEFAULT_INPUT1_TERM();
        String collector = CodeGenUtils.DEFAULT_COLLECTOR_TERM();
        RowType result = FlinkTypeFactory.toLogicalRowType(invocation.getType());
        String filter = addFilter(context, condition, result);
        GeneratedExpression call =
                new ExprCodeGenerator(context, false)
                        .bindInput(input, row, Option.empty())
                        .generateExpression(invocation);
        String body =
                """
                %1$s.setCollector(%2$s);
                %2$s.setCollector(%3$s);
                if (%4$s == null) {
                  %5$s
                } else {
                  %6$s
                  %7$s
                }
                """
                        .formatted(
                                call.resultTerm(),
                                filter,
                                collector,
                                row,
                                context.reuseFinishCode(),
                                context.reuseInputUnboxingCode(),
                                call.code());
        // Flink would read the row's fields ahead of the body.
        context.reusableInputUnboxingExprs().clear();
        return new LazilySplitFunction<>(
                FunctionCodeGenerator.generateFunction(
                        context,
                        "GpuTableFunction",
                        (Class<FlatMapFunction<RowData, RowData>>) (Class<?>) FlatMapFunction.class,
                        body,
                        result,
                        input,
                        row,
                        Option.empty(),
                        Option.empty(),
                        collector,
                        CodeGenUtils.DEFAULT_CONTEXT_TERM()),
                config);
    }

    /**
     * Gives the name of a collector that passes on the rows that meet the condition. Call it before
     * the outer class has any code: the collector takes its functions from the start of that
     * class's references.
     */
    private static String addFilter(
            CodeGeneratorContext outer, @Nullable RexNode condition, RowType result) {
        CodeGeneratorContext context =
                new CodeGeneratorContext(outer.tableConfig(), outer.classLoader(), outer);
        outer.addReusableMember("private Object[] references;");
        outer.addReusableInitStatement("this.references = references;");

        String collected = CodeGenUtils.DEFAULT_INPUT2_TERM();
        String body = "outputResult(" + collected + ");";
        if (condition != null) {
            GeneratedExpression test =
                    new ExprCodeGenerator(context, false)
                            .bindInput(result, collected, Option.empty())
                            .generateExpression(condition);
            body = test.code() + "\nif (" + test.resultTerm() + ") " + body;
        }
        String name = CodeGenUtils.newName(outer, "filter");
        CollectorCodeGenerator.addToContext(
                outer,
                name,
                CollectorCodeGenerator.generateTableFunctionCollector(
                        context,
                        "GpuTableFilter",
                        body,
                        RowType.of(),
                        result,
                        CodeGenUtils.DEFAULT_INPUT1_TERM(),
                        collected));
        return name;
    }
}

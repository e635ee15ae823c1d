package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;

/** Divides the call of a table function into the values that go to the host, and the code there. */
final class TableFunctionCall {
    private final List<RexNode> arguments = new ArrayList<>();
    private final GeneratedFunction<FlatMapFunction<RowData, RowData>> code;

    /**
     * @param operands over the input's columns
     */
    TableFunctionCall(
            CorrelateRule.Invocation invocation,
            List<RexNode> operands,
            ExpressionCompiler compiler) {
        RexShuttle sendingColumns =
                new RexShuttle() {
                    @Override
                    public RexNode visitInputRef(RexInputRef column) {
                        return send(column);
                    }
                };
        // A constant stays in the call, since the function may infer its types from it.
        List<RexNode> remote =
                operands.stream()
                        .map(
                                operand ->
                                        Columns.readBy(List.of(operand)).length > 0
                                                        && compiler.kernels(operand).isPresent()
                                                ? send(operand)
                                                : operand.accept(sendingColumns))
                        .toList();
        RexCall call = invocation.call();
        code =
                compiler.tableFunction(
                        call.clone(call.getType(), remote),
                        invocation.condition(),
                        arguments.stream().map(Terms::typeOf).toList());
    }

    /** Over the input's columns. */
    List<RexNode> arguments() {
        return arguments;
    }

    GeneratedFunction<FlatMapFunction<RowData, RowData>> code() {
        return code;
    }

    /** Makes a value an argument, and refers to that. Two random values are never the same one. */
    private RexNode send(RexNode value) {
        if (!arguments.contains(value) || !RexUtil.isDeterministic(value)) {
            arguments.add(value);
        }
        return new RexInputRef(arguments.lastIndexOf(value), value.getType());
    }
}

package io.flinkgpu.planner.expression;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.TableCall;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.stage.ScalarCompiler;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Compiles the expressions of a plan node when its steps are built. It turns them back into
 * Calcite's form, which is what the {@link ExpressionCompiler} takes.
 */
@Internal
public final class RexScalarCompiler implements ScalarCompiler {
    private final ExpressionCompiler compiler;
    private final RexFactory rex;

    public RexScalarCompiler(ExpressionCompiler compiler, RexFactory rex) {
        this.compiler = compiler;
        this.rex = rex;
    }

    @Override
    public StepFactory<Batch> calc(
            Projection projection, List<String> names, List<LogicalType> inputTypes) {
        Scalar condition = projection.condition();
        return compiler.calc(
                condition == null ? null : rex.of(condition),
                projection.outputs().stream().map(rex::of).toList(),
                names,
                inputTypes);
    }

    @Override
    public Condition condition(Scalar condition, List<LogicalType> inputTypes) {
        return compiler.condition(rex.of(condition), inputTypes);
    }

    /**
     * Kernels compute the operands where they can. Of any other operand, the columns that it reads
     * are sent.
     */
    @Override
    public HostTableCall tableFunction(TableCall call) {
        List<RexNode> arguments = new ArrayList<>();
        RexShuttle sendingColumns =
                new RexShuttle() {
                    @Override
                    public RexNode visitInputRef(RexInputRef column) {
                        return send(column, arguments);
                    }
                };
        // A constant stays in the call, since the function may infer its types from it.
        List<RexNode> operands =
                call.operands().stream()
                        .map(rex::of)
                        .map(
                                operand ->
                                        Columns.readBy(List.of(operand)).length > 0
                                                        && compiler.kernels(operand).isPresent()
                                                ? send(operand, arguments)
                                                : operand.accept(sendingColumns))
                        .toList();
        RexCall function = (RexCall) rex.of(call.function());
        Scalar condition = call.condition();
        return new HostTableCall(
                RexScalar.of(arguments),
                compiler.tableFunction(
                        function.clone(function.getType(), operands),
                        condition == null ? null : rex.of(condition),
                        arguments.stream().map(RexFactory::typeOf).toList()));
    }

    /** Makes a value an argument, and refers to that. Two random values are never the same one. */
    private static RexNode send(RexNode value, List<RexNode> arguments) {
        if (!arguments.contains(value) || !RexUtil.isDeterministic(value)) {
            arguments.add(value);
        }
        return new RexInputRef(arguments.lastIndexOf(value), value.getType());
    }

    /** Both -0.0 + 0.0 and 0.0 - -0.0 are 0.0, and NaN stays last. */
    @Override
    public Scalar floatSortKey(Scalar value, boolean ascending) {
        RexNode number = rex.cast(rex.of(value), new DoubleType());
        return RexScalar.of(
                ascending ? rex.plus(number, rex.real(0)) : rex.minus(rex.real(0), number));
    }

    @Override
    public Scalar toMilliseconds(Scalar value) {
        if (TypeChecks.isStoredAsMilliseconds(value.type())) {
            return RexScalar.of(rex.timestamp(rex.milliseconds(rex.of(value))));
        }
        // Flink's constructor stores a nested value, and so cuts every timestamp in it.
        return RexScalar.of(rex.field(rex.call(FlinkSqlOperatorTable.ROW, rex.of(value)), 0));
    }

    @Override
    public Scalar isPositive(Scalar number) {
        return RexScalar.of(rex.greater(rex.of(number), rex.bigint(0)));
    }

    @Override
    public List<Reason> hostExpressions() {
        return compiler.hostExpressions();
    }
}

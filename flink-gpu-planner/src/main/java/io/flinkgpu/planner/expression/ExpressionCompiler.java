package io.flinkgpu.planner.expression;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Computation;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.CalcStep;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Compiles the expressions of one node, and remembers those that have no kernel. */
@Internal
public final class ExpressionCompiler {
    private final ReadableConfig config;
    private final ClassLoader classLoader;
    private final KernelTrees trees;
    private final List<String> hostExpressions = new ArrayList<>();

    /**
     * @param disabled function names in upper case
     */
    public ExpressionCompiler(
            ReadableConfig config, ClassLoader classLoader, Set<String> disabled) {
        this.config = config;
        this.classLoader = classLoader;
        this.trees = new KernelTrees(disabled, config);
    }

    /** The kernel tree, if every call has a kernel. */
    public Optional<Expression> kernels(RexNode expression) {
        try {
            return Optional.of(trees.translate(expression));
        } catch (NoKernelException e) {
            return Optional.empty();
        }
    }

    /**
     * @param role what EXPLAIN calls the expression
     */
    public Computation compile(RexNode expression, List<LogicalType> inputTypes, String role) {
        LogicalType type = FlinkTypeFactory.toLogicalType(expression.getType());
        if (PhysicalType.isComposite(type) && expression instanceof RexInputRef column) {
            return Computation.column(column.getIndex(), type);
        }
        if (PhysicalType.isComposite(type) && RexLiteral.isNullLiteral(expression)) {
            return new Computation.Plain(new Expression.Literal(null, type));
        }
        try {
            KernelTrees.Split split = trees.split(expression, inputTypes.size());
            if (!(split.kernels() instanceof Expression.Call)) {
                return new Computation.Plain(split.kernels());
            }
            List<Computation.Calculated> parts = new ArrayList<>();
            for (KernelTrees.HostPart part : split.hostParts()) {
                hostExpressions.add("a part of " + role + ": " + part.reason());
                parts.add(calculated(null, List.of(), part.expression(), true, inputTypes));
            }
            return calculated(split.kernels(), parts, expression, false, inputTypes);
        } catch (NoKernelException e) {
            hostExpressions.add(role + ": " + e.reason());
            return calculated(null, List.of(), expression, false, inputTypes);
        }
    }

    private Computation.Calculated calculated(
            @Nullable Expression kernels,
            List<Computation.Calculated> hostParts,
            RexNode expression,
            boolean isPart,
            List<LogicalType> inputTypes) {
        int[] inputs = Columns.readBy(List.of(expression));
        RowType input =
                RowType.of(
                        Arrays.stream(inputs)
                                .mapToObj(inputTypes::get)
                                .toArray(LogicalType[]::new));
        return new Computation.Calculated(
                kernels,
                hostParts,
                FlinkCode.generate(
                        Columns.renumber(expression, inputs), isPart, input, config, classLoader),
                inputs,
                FlinkTypeFactory.toLogicalType(expression.getType()));
    }

    /** A step that keeps the rows that meet a condition, if there is one, and computes outputs. */
    public StepFactory<Batch> calc(
            @Nullable RexNode condition,
            List<RexNode> outputs,
            List<String> names,
            List<LogicalType> inputTypes) {
        Computation filter =
                condition == null ? null : compile(condition, inputTypes, "the condition");
        int[] kept = Columns.readBy(outputs);
        List<LogicalType> keptTypes = Arrays.stream(kept).mapToObj(inputTypes::get).toList();
        return new CalcStep.Factory(
                filter,
                kept,
                IntStream.range(0, outputs.size())
                        .mapToObj(
                                i ->
                                        compile(
                                                Columns.renumber(outputs.get(i), kept),
                                                keptTypes,
                                                names.get(i)))
                        .toList());
    }

    /** The expressions compiled so far that Flink's code will evaluate, each with its reason. */
    public List<String> hostExpressions() {
        return hostExpressions;
    }
}

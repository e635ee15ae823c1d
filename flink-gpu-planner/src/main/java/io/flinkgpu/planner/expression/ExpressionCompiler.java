package io.flinkgpu.planner.expression;

import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.calc.CalcStep;
import io.flinkgpu.runtime.calc.HostCallStep;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.signature.LikelyDeclines;
import io.flinkgpu.runtime.step.StepFactory;
import io.flinkgpu.runtime.step.StepSequence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.calcite.FlinkTypeSystem;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Compiles the expressions of one node, and remembers those that have no kernel. */
@Internal
public final class ExpressionCompiler {
    private final ReadableConfig config;
    private final ClassLoader classLoader;
    private final KernelTranslator trees;
    private final RexBuilder rex;
    private final List<Reason> hostExpressions = new ArrayList<>();
    private final List<RexNode> compiled = new ArrayList<>();

    /**
     * @param disabled function names in upper case
     */
    public ExpressionCompiler(
            ReadableConfig config, ClassLoader classLoader, Set<String> disabled) {
        this.config = config;
        this.classLoader = classLoader;
        this.trees = new KernelTranslator(disabled, config);
        this.rex = new RexBuilder(new FlinkTypeFactory(classLoader, FlinkTypeSystem.INSTANCE));
    }

    /** The kernel tree, if every call has a kernel. */
    public Optional<Expression> kernels(RexNode expression) {
        try {
            return Optional.of(trees.translate(Operands.withoutAliases(expression)));
        } catch (NoKernelException e) {
            return Optional.empty();
        }
    }

    /** A condition for a step that may evaluate it again for the same rows. */
    public Condition condition(RexNode condition, List<LogicalType> inputTypes) {
        HostCallExtractor parts = new HostCallExtractor(trees, rex, inputTypes.size());
        RexNode test = parts.rewriteCondition(Operands.withoutAliases(condition), List.of());
        compiled.add(condition);
        hostExpressions.addAll(parts.explanations());
        BatchColumns layout = new BatchColumns(inputTypes, config, classLoader);
        return new Condition(layout.extend(parts.definitions()), layout.output(test));
    }

    /** A step that keeps the rows that meet a condition, if there is one, and computes outputs. */
    public StepFactory<Batch> calc(
            @Nullable RexNode condition,
            List<RexNode> outputs,
            List<String> names,
            List<LogicalType> inputTypes) {
        HostCallExtractor parts = new HostCallExtractor(trees, rex, inputTypes.size());
        List<RexNode> results =
                new ArrayList<>(outputs.stream().map(Operands::withoutAliases).toList());
        RexNode test =
                condition == null
                        ? null
                        : rewriteCondition(
                                Operands.withoutAliases(condition), results, names, parts);
        Stream.ofNullable(condition).forEach(compiled::add);
        compiled.addAll(outputs);
        int beforeFilter = parts.definitions().size();
        for (int i = 0; i < results.size(); i++) {
            results.set(i, parts.rewriteOutput(results.get(i), names.get(i)));
        }
        hostExpressions.addAll(parts.explanations());
        List<ComputedColumn> all = parts.definitions();
        List<ComputedColumn> afterFilter = all.subList(beforeFilter, all.size());

        BatchColumns layout = new BatchColumns(inputTypes, config, classLoader);
        List<StepFactory<Batch>> steps =
                new ArrayList<>(steps(all.subList(0, beforeFilter), layout));
        PlannedExpression filter = test == null ? null : layout.output(test);
        int[] kept =
                layout.keepReadBy(
                        Stream.concat(
                                        results.stream(),
                                        afterFilter.stream().flatMap(each -> each.reads().stream()))
                                .toList());
        if (!afterFilter.isEmpty()) {
            steps.add(new CalcStep.Factory(filter, kept, layout.copies()));
            steps.addAll(steps(afterFilter, layout));
            filter = null;
            kept = layout.keepReadBy(results);
        }
        steps.add(
                new CalcStep.Factory(filter, kept, results.stream().map(layout::output).toList()));
        return steps.size() == 1 ? steps.get(0) : new StepSequence.Factory(List.copyOf(steps));
    }

    /**
     * Flink's calc has one instance of each function, and evaluates a row's outputs before the next
     * row's condition. Where both heed that order, those outputs are replaced by columns that are
     * computed with the condition.
     */
    private static RexNode rewriteCondition(
            RexNode condition, List<RexNode> outputs, List<String> names, HostCallExtractor parts) {
        if (!RowWiseCalls.heedOrder(List.of(condition)) || !RowWiseCalls.heedOrder(outputs)) {
            return parts.rewriteCondition(condition, outputs);
        }
        RexInputRef test = parts.whole(condition, null, "the condition");
        for (int i = 0; i < outputs.size(); i++) {
            if (RowWiseCalls.heedOrder(outputs.subList(i, i + 1))) {
                outputs.set(i, parts.whole(outputs.get(i), test, names.get(i)));
            }
        }
        return test;
    }

    private static List<StepFactory<Batch>> steps(
            List<ComputedColumn> definitions, BatchColumns layout) {
        int width = layout.copies().size();
        List<StepFactory<Batch>> steps = new ArrayList<>();
        for (AppendedColumns extension : layout.extend(definitions)) {
            if (extension instanceof AppendedColumns.HostCall call) {
                steps.add(new HostCallStep.Factory(call));
                width += call.types().size();
            } else {
                List<PlannedExpression> outputs =
                        new ArrayList<>(layout.copies().subList(0, width));
                outputs.addAll(((AppendedColumns.Computed) extension).columns());
                steps.add(new CalcStep.Factory(null, IntStream.range(0, width).toArray(), outputs));
                width = outputs.size();
            }
        }
        return steps;
    }

    /**
     * Flink's code for a call of a table function, whose operands read a row of these types.
     *
     * @param condition for the rows to give, over their fields
     */
    public GeneratedFunction<FlatMapFunction<RowData, RowData>> tableFunction(
            RexCall invocation, @Nullable RexNode condition, List<LogicalType> inputTypes) {
        hostExpressions.add(
                Reason.of(
                        "the rows: " + invocation.getOperator().getName() + " is a table function",
                        "use UNNEST of a built-in function such as SPLIT, if that can do its work"));
        return TableFunctionCode.generate(
                invocation,
                condition,
                RowType.of(inputTypes.toArray(LogicalType[]::new)),
                config,
                classLoader);
    }

    /** The expressions compiled so far that Flink's code will evaluate, each with its reason. */
    public List<Reason> hostExpressions() {
        return hostExpressions;
    }

    /** The values that the kernels of the expressions compiled so far are likely to decline. */
    public List<Forecast.Decline> declines() {
        return RowWiseCalls.calls(compiled.stream().map(Operands::withoutAliases).toList())
                .flatMap(this::declines)
                .distinct()
                .toList();
    }

    private Stream<Forecast.Decline> declines(RexCall call) {
        try {
            return trees.translateAlone(call) instanceof Expression.Call kernel
                    ? LikelyDeclines.of(kernel).stream()
                            .map(values -> new Forecast.Decline(kernel.function(), values))
                    : Stream.empty();
        } catch (NoKernelException amongTheHostExpressions) {
            return Stream.empty();
        }
    }
}

package io.flinkgpu.planner.rule.aggregate;

import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.expression.RexScalar;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import io.flinkgpu.runtime.engine.Reduction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import scala.Tuple2;

/**
 * Makes the three steps of one aggregate: computing the arguments, reducing them, and computing the
 * results from the reductions.
 */
@Internal
public final class AggregateSteps {
    private final RelDataType inputType;
    private final RexFactory factory;
    private final int[] keys;
    private final AggregateStep.Phase phase;

    private final RexBuilder rex;
    private final FlinkTypeFactory typeFactory;

    /**
     * The input's columns, then the arguments that are computed, such as those that a FILTER clause
     * blanks out.
     */
    private final List<RexNode> arguments;

    private final List<Reduction> reductions = new ArrayList<>();

    /** The output, over the keys and the reductions. */
    private final List<RexNode> results = new ArrayList<>();

    private final List<LogicalType> reducedTypes = new ArrayList<>();

    /** The buffers of {@link CollectingFunction}s, by their keys. */
    private final Map<Object, RexInputRef> collections = new HashMap<>();

    private final CollectedResults summaries;

    /**
     * @param inputType that of the rows as this phase gets them on the GPU
     * @param rows the input of the first phase, to which the calls refer
     */
    public AggregateSteps(
            RelDataType inputType,
            int[] keys,
            int[] dependentColumns,
            AggregateStep.Phase phase,
            List<Tuple2<AggregateCall, UserDefinedFunction>> calls,
            RelNode rows) {
        this.inputType = inputType;
        this.factory = new RexFactory(rows);
        this.keys = keys;
        this.phase = phase;

        this.rex = rows.getCluster().getRexBuilder();
        this.typeFactory = (FlinkTypeFactory) rex.getTypeFactory();
        this.arguments = new ArrayList<>(rex.identityProjects(inputType));
        this.summaries = new CollectedResults(factory);
        List<LogicalType> inputTypes = FlinkTypeFactory.toLogicalRowType(inputType).getChildren();
        for (int key : keys) {
            results.add(nextColumn(inputTypes.get(key)));
        }
        // These columns depend on the keys, so any row's value will do.
        for (int column : dependentColumns) {
            results.add(reduce(Reduction.Kind.ANY, column, inputTypes.get(column)));
        }
        addCalls(calls, rows);
    }

    public static AggregateStep.Phase phase(boolean merges, boolean isFinal) {
        return !isFinal
                ? AggregateStep.Phase.PARTIAL
                : merges ? AggregateStep.Phase.FINAL : AggregateStep.Phase.COMPLETE;
    }

    /**
     * Adds all the calls at once, since the columns of summaries follow those of all reductions.
     *
     * @param rows the input that the calls refer to
     */
    private void addCalls(List<Tuple2<AggregateCall, UserDefinedFunction>> calls, RelNode rows) {
        List<Supplier<RexNode>> outputs = new ArrayList<>();
        for (Tuple2<AggregateCall, UserDefinedFunction> call : calls) {
            Optional<CollectingFunction> collected = CollectingFunction.of(call._2());
            if (collected.isEmpty()) {
                reduce(call._1(), call._2()).forEach(output -> outputs.add(() -> output));
                continue;
            }
            int known = collections.size();
            RexInputRef buffer =
                    collections.computeIfAbsent(
                            collected.get().bufferKey(call._1()),
                            key -> collect(call._1(), collected.get()));
            if (phase != AggregateStep.Phase.PARTIAL) {
                outputs.add(summaries.result(collected.get(), call._1(), buffer, rows));
            } else if (collections.size() > known) {
                outputs.add(() -> buffer);
            }
        }
        summaries.placeColumns(this::nextColumn);
        outputs.forEach(output -> results.add(output.get()));
    }

    private RexInputRef collect(AggregateCall call, CollectingFunction function) {
        if (phase != AggregateStep.Phase.FINAL) {
            arguments.addAll(function.arguments(call, arguments, factory));
        }
        return (RexInputRef)
                reduce(function.kind(), arguments.size() - 1, function.bufferType(call));
    }

    /** Gives the columns of the buffer in the partial phase, and else the result. */
    private List<RexNode> reduce(AggregateCall call, UserDefinedFunction function) {
        List<Reduction.Kind> kinds = AggregateFunctions.reductions(function).orElseThrow();
        List<LogicalType> types = AggregateFunctions.bufferTypes(function);
        int argument = phase == AggregateStep.Phase.FINAL ? -1 : argument(call);
        // These functions read a column for each of their buffer's.
        boolean several =
                argument >= 0
                        && (AggregateFunctions.pools(function)
                                || AggregateFunctions.joins(function));
        if (several) {
            RexNode value = arguments.get(argument);
            argument = arguments.size();
            arguments.addAll(
                    AggregateFunctions.pools(function)
                            ? asSample(value)
                            : List.of(separator(call), value));
        }
        List<RexNode> buffer = new ArrayList<>();
        for (int i = 0; i < kinds.size(); i++) {
            Reduction.Kind kind =
                    kinds.get(i) == Reduction.Kind.COUNT_ROWS && argument >= 0 && call.hasFilter()
                            ? Reduction.Kind.COUNT
                            : kinds.get(i);
            buffer.add(
                    reduce(
                            kind,
                            kind == Reduction.Kind.COUNT_ROWS ? -1 : argument + (several ? i : 0),
                            types.get(i).copy(true)));
        }
        return phase == AggregateStep.Phase.PARTIAL
                ? buffer
                : List.of(AggregateFunctions.result(function, buffer, call.getType(), rex));
    }

    /** The column that a call reads, or -1 for a plain COUNT(*). */
    private int argument(AggregateCall call) {
        int column = call.getArgList().isEmpty() ? -1 : call.getArgList().get(0);
        if (!call.hasFilter()) {
            return column;
        }
        RexNode value = column < 0 ? rex.makeLiteral(true) : arguments.get(column);
        RelDataType type = typeFactory.createTypeWithNullability(value.getType(), true);
        arguments.add(
                rex.makeCall(
                        type,
                        FlinkSqlOperatorTable.CASE,
                        List.of(arguments.get(call.filterArg), value, rex.makeNullLiteral(type))));
        return arguments.size() - 1;
    }

    private RexNode reduce(Reduction.Kind kind, int column, LogicalType type) {
        Reduction reduction = new Reduction(kind, column, type);
        if (phase == AggregateStep.Phase.FINAL) {
            reductions.add(reduction.merging(reducedTypes.size()));
        } else if (kind == Reduction.Kind.COUNT_ROWS && !type.is(LogicalTypeRoot.BIGINT)) {
            // The engines count in BIGINT, and SINGLE_VALUE's buffer has an INT.
            reductions.add(new Reduction(kind, column, new BigIntType()));
            return rex.makeCast(
                    typeFactory.createFieldTypeFromLogicalType(type), nextColumn(new BigIntType()));
        } else {
            reductions.add(reduction);
        }
        return nextColumn(type);
    }

    private RexNode nextColumn(LogicalType type) {
        reducedTypes.add(type);
        return rex.makeInputRef(
                typeFactory.createFieldTypeFromLogicalType(type), reducedTypes.size() - 1);
    }

    private RexNode separator(AggregateCall call) {
        return call.getArgList().size() > 1
                ? arguments.get(call.getArgList().get(1))
                : rex.makeLiteral(",");
    }

    /** The size, mean and squared deviations of a sample that has just this value. */
    private List<RexNode> asSample(RexNode value) {

        RexNode present = factory.call(FlinkSqlOperatorTable.IS_NOT_NULL, value);
        return List.of(
                factory.choose(present, factory.bigint(1), factory.bigint(0)),
                factory.cast(value, new DoubleType()),
                factory.real(0));
    }

    public RelDataType rowType() {
        List<String> names = inputType.getFieldNames();
        return RexUtil.createStructType(
                typeFactory,
                results,
                IntStream.range(0, results.size())
                        .mapToObj(i -> i < keys.length ? names.get(keys[i]) : "reduced$" + i)
                        .toList(),
                SqlValidatorUtil.F_SUGGESTER);
    }

    /**
     * @param names those of the output's columns
     */
    public List<StepSpec> steps(List<String> names) {
        List<LogicalType> argumentTypes = arguments.stream().map(RexFactory::typeOf).toList();
        return List.of(
                new StepSpec.Project(
                        RexScalar.projection(arguments, null),
                        "an argument",
                        List.copyOf(argumentTypes.subList(0, inputType.getFieldCount()))),
                new StepSpec.Run(
                        new AggregateStep.Factory(
                                phase,
                                argumentTypes,
                                keys,
                                List.copyOf(reductions),
                                summaries.list())),
                new StepSpec.Project(RexScalar.projection(results, null), names, reducedTypes));
    }

    /** Adds the phase to the terms that the label keeps of Flink's aggregate. */
    public NodeLabel label(RelNode aggregate) {
        return FlinkTerms.label("GpuAggregate", aggregate)
                .only("groupBy", "auxGrouping", "window", "select")
                .with("phase", phase.name().toLowerCase(Locale.ROOT));
    }
}

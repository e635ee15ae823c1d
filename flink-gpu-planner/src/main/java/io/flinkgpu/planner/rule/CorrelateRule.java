package io.flinkgpu.planner.rule;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.expand.ReplicateStep;
import io.flinkgpu.runtime.expand.TableFunctionStep;
import io.flinkgpu.runtime.expand.UnnestStep;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.utils.TableSqlFunction;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Joins rows with those of a table function. The engine does the work of the built-in ones behind
 * UNNEST, EXCEPT ALL and INTERSECT ALL, and Flink's code calls any other inside the stage.
 */
@Internal
public final class CorrelateRule implements Rule.Narrowing<BatchPhysicalCorrelate> {
    private static final double GAIN_PER_ROW = 0.5;

    /** What Flink shows nowhere but in the node's description. */
    public record Invocation(RexCall call, boolean outer, @Nullable RexNode condition) {
        public static Invocation of(BatchPhysicalCorrelate correlate) {
            Map<String, Object> terms = GpuNode.Label.like("", correlate).terms();
            return new Invocation(
                    (RexCall) requireNonNull(terms.get("invocation")),
                    terms.get("joinType") == JoinRelType.LEFT,
                    (RexNode) terms.get("condition"));
        }

        /** The call, then the condition if there is one. */
        public List<RexNode> expressions() {
            return Stream.concat(Stream.of(call), Stream.ofNullable(condition)).toList();
        }

        boolean calls(BuiltInFunctionDefinition definition) {
            return call.getOperator() instanceof BridgingSqlFunction function
                    && function.getDefinition() == definition;
        }

        boolean replicates() {
            return calls(BuiltInFunctionDefinitions.INTERNAL_REPLICATE_ROWS);
        }

        public boolean withOrdinality() {
            return calls(BuiltInFunctionDefinitions.INTERNAL_UNNEST_ROWS_WITH_ORDINALITY);
        }

        /** Only Flink's code can look into the elements of a structured type. */
        boolean unnests() {
            if (!withOrdinality() && !calls(BuiltInFunctionDefinitions.INTERNAL_UNNEST_ROWS)) {
                return false;
            }
            List<LogicalType> parts = Terms.typeOf(call.getOperands().get(0)).getChildren();
            return parts.size() > 1 || !parts.get(0).is(LogicalTypeRoot.STRUCTURED_TYPE);
        }

        /** An outer join has to apply its condition before it knows whether a row has a partner. */
        boolean runsOnHost() {
            return unnests() ? outer && condition != null : outer || !replicates();
        }

        boolean isPlainTableFunction() {
            return call.getOperator() instanceof BridgingSqlFunction function
                    ? function.getDefinition().getKind() == FunctionKind.TABLE
                    : call.getOperator() instanceof TableSqlFunction;
        }
    }

    @Override
    public String name() {
        return "correlate";
    }

    @Override
    public Class<BatchPhysicalCorrelate> nodeClass() {
        return BatchPhysicalCorrelate.class;
    }

    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public List<RexNode> evaluated(BatchPhysicalCorrelate correlate) {
        return Invocation.of(correlate).call().getOperands().stream()
                .map(operand -> overColumns(operand, correlate))
                .toList();
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalCorrelate correlate, Planning planning) {
        Invocation invocation = Invocation.of(correlate);
        if (!invocation.isPlainTableFunction()) {
            return Optional.of(
                    invocation.call().getOperator().getName() + " is not a plain table function");
        }
        return RowWiseCalls.operatorReason(
                Stream.concat(
                                invocation.call().getOperands().stream(),
                                Stream.ofNullable(invocation.condition()))
                        .toList());
    }

    @Override
    public double gain(BatchPhysicalCorrelate correlate, Planning planning) {
        return Invocation.of(correlate).runsOnHost()
                ? 0
                : GAIN_PER_ROW * planning.rows(correlate.getInput());
    }

    @Override
    public GpuNode convert(
            BatchPhysicalCorrelate correlate,
            int[] columns,
            List<RexNode> filters,
            Conversion conversion) {
        Invocation invocation = Invocation.of(correlate);
        int width = correlate.getInput().getRowType().getFieldCount();
        List<RexNode> all = Columns.references(correlate);
        List<RexNode> wanted = Arrays.stream(columns).mapToObj(all::get).toList();
        RexNode condition =
                invocation.condition() == null || invocation.runsOnHost()
                        ? null
                        : RexUtil.shift(invocation.condition(), width);

        // Only the columns that are read later are copied, which an unnested array seldom is.
        int[] given =
                Columns.readBy(
                        Stream.concat(wanted.stream(), Stream.ofNullable(condition)).toList());
        List<RexNode> copied =
                Arrays.stream(given).filter(column -> column < width).mapToObj(all::get).toList();
        List<Integer> fields =
                Arrays.stream(given)
                        .filter(column -> column >= width)
                        .mapToObj(column -> column - width)
                        .toList();
        int[] needed = Columns.readBy(joined(copied, evaluated(correlate)));
        Optional<GpuNode> narrowed = conversion.narrowedInput(correlate, needed, List.of());
        GpuNode input = narrowed.orElseGet(() -> conversion.input(correlate, 0));
        int[] read = narrowed.isPresent() ? needed : Columns.all(input);
        StepChain steps = new StepChain(input, conversion);
        List<RexNode> outer = Columns.renumber(copied, read);
        List<RexNode> operands = Columns.renumber(evaluated(correlate), read);
        List<LogicalType> types = List.copyOf(ColumnTypes.of(correlate).subList(width, all.size()));
        List<LogicalType> fieldTypes = fields.stream().map(types::get).toList();
        String name;
        if (invocation.runsOnHost()) {
            name = "GpuTableFunction";
            TableFunctionCall call = new TableFunctionCall(invocation, operands, steps.compiler());
            steps.calc(null, joined(outer, call.arguments()), "an argument");
            steps.add(
                    new TableFunctionStep.Factory(
                            outer.size(), call.code(), fields, fieldTypes, invocation.outer()),
                    outer.size(),
                    fieldTypes);
        } else if (invocation.unnests()) {
            name = "GpuUnnest";
            UnnestSpec unnesting =
                    new UnnestSpec(
                            Terms.typeOf(operands.get(0)),
                            types,
                            fields,
                            invocation.withOrdinality(),
                            invocation.outer());
            steps.calc(null, joined(outer, operands), "the collection");
            steps.add(new UnnestStep.Factory(outer.size(), unnesting), outer.size(), fieldTypes);
        } else {
            name = "GpuReplicate";
            List<RexNode> values = fields.stream().map(field -> operands.get(field + 1)).toList();
            replicate(steps, joined(outer, values), operands.get(0), new Terms(correlate));
        }

        RelDataType rowType = Columns.select(correlate, columns);
        steps.calc(
                condition == null ? null : Columns.renumber(condition, given),
                Columns.renumber(wanted, given),
                rowType.getFieldNames());
        GpuNode.Label label =
                GpuNode.Label.like(name, correlate)
                        .only("invocation", "joinType", "condition")
                        .with("select", String.join(", ", rowType.getFieldNames()));
        return steps.toNode(
                label,
                rowType,
                input.layout()
                        .project(
                                Arrays.stream(columns)
                                        .map(
                                                column ->
                                                        Math.max(
                                                                -1,
                                                                Arrays.binarySearch(read, column)))
                                        .toArray()),
                conversion.rows(correlate));
    }

    private static void replicate(
            StepChain steps, List<RexNode> values, RexNode count, Terms terms) {
        List<RexNode> columns = joined(values, List.of(count));
        steps.calc(terms.greater(count, terms.bigint(0)), columns, "an argument");
        steps.add(
                new ReplicateStep.Factory(columns.size() - 1),
                columns.size(),
                List.of(new BigIntType(), new BigIntType()));
    }

    private static List<RexNode> joined(List<RexNode> first, List<RexNode> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /**
     * Replaces the fields of the correlation variable, which stands for the input's row, with
     * columns.
     */
    private static RexNode overColumns(RexNode expression, BatchPhysicalCorrelate correlate) {
        return expression.accept(
                new RexShuttle() {
                    @Override
                    public RexNode visitFieldAccess(RexFieldAccess access) {
                        return access.getReferenceExpr() instanceof RexCorrelVariable
                                ? RexInputRef.of(
                                        access.getField().getIndex(),
                                        correlate.getInput().getRowType())
                                : super.visitFieldAccess(access);
                    }
                });
    }
}

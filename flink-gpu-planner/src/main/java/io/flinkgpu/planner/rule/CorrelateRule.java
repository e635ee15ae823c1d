package io.flinkgpu.planner.rule;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.runtime.engine.Unnesting;
import io.flinkgpu.runtime.expand.ReplicateStep;
import io.flinkgpu.runtime.expand.UnnestStep;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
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
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Runs the built-in table functions behind UNNEST, EXCEPT ALL and INTERSECT ALL. */
final class CorrelateRule implements Rule.Narrowing<BatchPhysicalCorrelate> {
    private static final double GAIN_PER_ROW = 0.5;

    /** What Flink shows nowhere but in the node's description. */
    record Invocation(RexCall call, boolean outer, @Nullable RexNode condition) {
        static Invocation of(BatchPhysicalCorrelate correlate) {
            Map<String, Object> terms = GpuNode.Label.like("", correlate).terms();
            return new Invocation(
                    (RexCall) requireNonNull(terms.get("invocation")),
                    terms.get("joinType") == JoinRelType.LEFT,
                    (RexNode) terms.get("condition"));
        }

        boolean calls(BuiltInFunctionDefinition definition) {
            return call.getOperator() instanceof BridgingSqlFunction function
                    && function.getDefinition() == definition;
        }

        boolean replicates() {
            return calls(BuiltInFunctionDefinitions.INTERNAL_REPLICATE_ROWS);
        }

        boolean withOrdinality() {
            return calls(BuiltInFunctionDefinitions.INTERNAL_UNNEST_ROWS_WITH_ORDINALITY);
        }

        boolean unnests() {
            return withOrdinality() || calls(BuiltInFunctionDefinitions.INTERNAL_UNNEST_ROWS);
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
        if (!invocation.unnests() && !invocation.replicates()) {
            return Optional.of(
                    invocation.call().getOperator().getName()
                            + " is a table function that only Flink can call");
        }
        if (invocation.outer() && (invocation.condition() != null || invocation.replicates())) {
            return Optional.of("it is an outer join with a condition");
        }
        if (invocation.unnests()) {
            List<LogicalType> parts =
                    Terms.typeOf(invocation.call().getOperands().get(0)).getChildren();
            LogicalType element = parts.get(0);
            if (parts.size() == 1
                    && (element.is(LogicalTypeRoot.STRUCTURED_TYPE)
                            || element.is(LogicalTypeRoot.ROW)
                                    && element.isNullable()
                                    && invocation.withOrdinality())) {
                return Optional.of(
                        "Flink has its own rule for elements of type " + element.asSummaryString());
            }
        }
        return RowWiseCalls.fallbackReason(
                Stream.concat(
                                invocation.call().getOperands().stream(),
                                Stream.ofNullable(invocation.condition()))
                        .toList());
    }

    @Override
    public double gain(BatchPhysicalCorrelate correlate, Planning planning) {
        return GAIN_PER_ROW * planning.rows(correlate.getInput());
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
                invocation.condition() == null
                        ? null
                        : RexUtil.shift(invocation.condition(), width);
        List<RexNode> operands = evaluated(correlate);

        // Only the columns that are read later are copied, which an unnested array seldom is.
        int[] kept =
                Arrays.stream(
                                Columns.readBy(
                                        Stream.concat(wanted.stream(), Stream.ofNullable(condition))
                                                .toList()))
                        .filter(column -> column < width)
                        .toArray();
        List<RexNode> copied = Arrays.stream(kept).mapToObj(all::get).toList();
        int[] needed = Columns.readBy(Stream.concat(copied.stream(), operands.stream()).toList());
        Optional<GpuNode> narrowed = conversion.narrowedInput(correlate, needed, List.of());
        GpuNode input = narrowed.orElseGet(() -> conversion.input(correlate, 0));
        int[] read = narrowed.isPresent() ? needed : Columns.all(input);
        operands = Columns.renumber(operands, read);
        StepChain steps = new StepChain(input, conversion);
        List<RexNode> arguments =
                new ArrayList<>(
                        Arrays.stream(kept)
                                .mapToObj(column -> steps.column(Arrays.binarySearch(read, column)))
                                .toList());
        if (invocation.replicates()) {
            Terms terms = new Terms(correlate);
            RexNode count = operands.get(0);
            arguments.addAll(operands.subList(1, operands.size()));
            arguments.add(count);
            steps.calc(terms.greater(count, terms.bigint(0)), arguments, "an argument");
            steps.add(
                    new ReplicateStep.Factory(arguments.size() - 1),
                    arguments.size(),
                    List.of(new BigIntType(), new BigIntType()));
        } else {
            List<LogicalType> elementTypes =
                    List.copyOf(ColumnTypes.of(correlate).subList(width, all.size()));
            arguments.add(operands.get(0));
            steps.calc(null, arguments, "the collection");
            Unnesting unnesting =
                    new Unnesting(
                            Terms.typeOf(operands.get(0)),
                            elementTypes,
                            invocation.withOrdinality(),
                            invocation.outer());
            steps.add(new UnnestStep.Factory(kept.length, unnesting), kept.length, elementTypes);
            unnesting.hostReason().ifPresent(reason -> steps.onHost("the elements: " + reason));
        }

        int[] given =
                IntStream.concat(Arrays.stream(kept), IntStream.range(width, all.size())).toArray();
        RelDataType rowType = Columns.select(correlate, columns);
        steps.calc(
                condition == null ? null : Columns.renumber(condition, given),
                Columns.renumber(wanted, given),
                rowType.getFieldNames());
        GpuNode.Label label =
                GpuNode.Label.like(
                                invocation.replicates() ? "GpuReplicate" : "GpuUnnest", correlate)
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

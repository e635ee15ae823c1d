package io.flinkgpu.planner.rule;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.expression.RexScalar;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkTerms;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.CorrelateNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.TableCall;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.utils.TableSqlFunction;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Translates Flink's Correlate, which joins each row with the results of a table function. The
 * engine does the work of the built-in functions behind UNNEST, EXCEPT ALL and INTERSECT ALL, and
 * Flink's code calls any other inside the stage.
 */
@Internal
public final class CorrelateRule implements Rule<BatchPhysicalCorrelate> {
    private static final double GAIN_PER_ROW = 0.5;

    /** The call of a correlate, which Flink shows nowhere but in the node's description. */
    public record Invocation(RexCall call, boolean outer, @Nullable RexNode condition) {
        public static Invocation of(BatchPhysicalCorrelate correlate) {
            Map<String, Object> terms = FlinkTerms.of(correlate);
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

        public boolean withOrdinality() {
            return calls(BuiltInFunctionDefinitions.INTERNAL_UNNEST_ROWS_WITH_ORDINALITY);
        }

        /** Only Flink's code can look into the elements of a structured type. */
        boolean unnests() {
            if (!withOrdinality() && !calls(BuiltInFunctionDefinitions.INTERNAL_UNNEST_ROWS)) {
                return false;
            }
            List<LogicalType> parts = RexFactory.typeOf(call.getOperands().get(0)).getChildren();
            return parts.size() > 1 || !parts.get(0).is(LogicalTypeRoot.STRUCTURED_TYPE);
        }

        TableCall.Kind kind() {
            if (unnests()) {
                return withOrdinality()
                        ? TableCall.Kind.UNNEST_WITH_ORDINALITY
                        : TableCall.Kind.UNNEST;
            }
            return calls(BuiltInFunctionDefinitions.INTERNAL_REPLICATE_ROWS)
                    ? TableCall.Kind.REPLICATE
                    : TableCall.Kind.OTHER;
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
    public Optional<Reason> fallbackReason(BatchPhysicalCorrelate correlate, Planning planning) {
        Invocation invocation = Invocation.of(correlate);
        if (!invocation.isPlainTableFunction()) {
            return Optional.of(
                    Reason.of(
                            invocation.call().getOperator().getName()
                                    + " is not a plain table function",
                            "make it a synchronous TableFunction"));
        }
        return RowWiseCalls.operatorReason(
                Stream.concat(
                                invocation.call().getOperands().stream(),
                                Stream.ofNullable(invocation.condition()))
                        .toList());
    }

    @Override
    public double gain(BatchPhysicalCorrelate correlate, Planning planning) {
        return call(correlate).runsOnHost()
                ? 0
                : GAIN_PER_ROW * planning.rows(correlate.getInput());
    }

    @Override
    public PlanNode translate(BatchPhysicalCorrelate correlate, Translation translation) {
        TableCall call = call(correlate);
        String name =
                call.runsOnHost()
                        ? "GpuTableFunction"
                        : call.unnests() ? "GpuUnnest" : "GpuReplicate";
        return new CorrelateNode(
                translation.header(
                        FlinkTerms.label(name, correlate)
                                .only("invocation", "joinType", "condition")),
                translation.input(),
                call,
                ColumnNumbers.all(correlate.getRowType().getFieldCount()));
    }

    private TableCall call(BatchPhysicalCorrelate correlate) {
        Invocation invocation = Invocation.of(correlate);
        List<LogicalType> types = ColumnTypes.of(correlate);
        return new TableCall(
                invocation.kind(),
                RexScalar.of(invocation.call()),
                RexScalar.of(evaluated(correlate)),
                RexScalar.ofNullable(invocation.condition()),
                invocation.outer(),
                List.copyOf(
                        types.subList(
                                correlate.getInput().getRowType().getFieldCount(), types.size())));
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

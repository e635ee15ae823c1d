package io.flinkgpu.planner.expression;

import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** One of Calcite's expressions, as the plugin's own plan holds it. */
@Internal
public final class RexScalar implements Scalar {
    private final RexNode node;

    /** Found on first use, since that translates every call. */
    private @Nullable Boolean canFail;

    private RexScalar(RexNode node, @Nullable Boolean canFail) {
        this.node = node;
        this.canFail = canFail;
    }

    public static Scalar of(RexNode node) {
        return new RexScalar(node, null);
    }

    public static List<Scalar> of(List<RexNode> nodes) {
        return nodes.stream().map(RexScalar::of).toList();
    }

    public static @Nullable Scalar ofNullable(@Nullable RexNode node) {
        return node == null ? null : of(node);
    }

    public static Projection projection(List<RexNode> outputs, @Nullable RexNode condition) {
        return new Projection(of(outputs), ofNullable(condition));
    }

    RexNode node() {
        return node;
    }

    @Override
    public LogicalType type() {
        return RexFactory.typeOf(node);
    }

    @Override
    public int copiedColumn() {
        return node instanceof RexInputRef column ? column.getIndex() : -1;
    }

    @Override
    public int[] readColumns() {
        return Columns.readBy(List.of(node));
    }

    @Override
    public boolean canFail() {
        if (canFail == null) {
            canFail = !SafeExpressions.cannotFail(node);
        }
        return canFail;
    }

    @Override
    public boolean canRepeat() {
        return RowWiseCalls.fallbackReason(List.of(node)).isEmpty();
    }

    @Override
    public Scalar mapColumns(IntUnaryOperator newNumber) {
        return new RexScalar(Columns.renumber(node, newNumber), canFail);
    }

    @Override
    public List<Scalar> conjuncts() {
        return of(RelOptUtil.conjunctions(node));
    }

    @Override
    public Usage usage(Usage result) {
        return ExpressionUsage.of(node, result);
    }

    @Override
    public String toString() {
        return node.toString();
    }
}

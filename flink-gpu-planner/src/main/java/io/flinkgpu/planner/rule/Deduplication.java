package io.flinkgpu.planner.rule;

import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;

/**
 * Recognizes a filter on {@code ROW_NUMBER() OVER (PARTITION BY ...) = 1}. Flink's batch planner
 * does not know that it leaves one row of each partition.
 */
@Internal
public final class Deduplication {
    private Deduplication() {}

    /** The partition's columns in the calc's input, if the calc is such a filter. */
    public static Optional<ImmutableBitSet> keys(Calc calc) {
        RexProgram program = calc.getProgram();
        if (program.getCondition() == null
                || !(calc.getInput() instanceof BatchPhysicalOverAggregate over)) {
            return Optional.empty();
        }
        OverSpec spec = OverFunctions.specOf(over);
        List<AggregateCall> calls =
                spec.getGroups().stream().flatMap(group -> group.getAggCalls().stream()).toList();
        int width = over.getInput().getRowType().getFieldCount();
        boolean keepsFirstRow =
                RelOptUtil.conjunctions(program.expandLocalRef(program.getCondition())).stream()
                        .mapToInt(Deduplication::columnUpToOne)
                        .anyMatch(
                                column ->
                                        column >= width
                                                && calls.get(column - width)
                                                                .getAggregation()
                                                                .getKind()
                                                        == SqlKind.ROW_NUMBER);
        return keepsFirstRow
                ? Optional.of(ImmutableBitSet.of(over.partitionKeyIndices()))
                : Optional.empty();
    }

    /** The column of {@code column = 1} or {@code column <= 1}, and otherwise -1. */
    private static int columnUpToOne(RexNode term) {
        if (!term.isA(List.of(SqlKind.EQUALS, SqlKind.LESS_THAN_OR_EQUAL))) {
            return -1;
        }
        List<RexNode> sides = ((RexCall) term).getOperands();
        return sides.get(0) instanceof RexInputRef column
                        && sides.get(1) instanceof RexLiteral bound
                        && bound.getValue() instanceof Number value
                        && value.doubleValue() == 1
                ? column.getIndex()
                : -1;
    }
}

package io.flinkgpu.planner.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.flink.annotation.Internal;

/**
 * Finds the input columns that Calcite's expressions read, and renumbers them when other columns
 * are dropped.
 */
@Internal
public final class Columns {
    private Columns() {}

    /** In ascending order. */
    public static int[] readBy(List<RexNode> expressions) {
        return RelOptUtil.InputFinder.bits(expressions, null).toArray();
    }

    /** The expression over an input that has only the given columns, in their order. */
    public static RexNode renumber(RexNode expression, int[] columns) {
        return renumber(expression, Arrays.stream(columns).boxed().toList()::indexOf);
    }

    static RexNode renumber(RexNode expression, IntUnaryOperator newNumber) {
        return expression.accept(
                new RexShuttle() {
                    @Override
                    public RexNode visitInputRef(RexInputRef column) {
                        return new RexInputRef(
                                newNumber.applyAsInt(column.getIndex()), column.getType());
                    }
                });
    }

    /** A reference to each of a node's columns, in a list that the caller may change. */
    public static List<RexNode> references(RelNode node) {
        return new ArrayList<>(
                node.getCluster().getRexBuilder().identityProjects(node.getRowType()));
    }
}

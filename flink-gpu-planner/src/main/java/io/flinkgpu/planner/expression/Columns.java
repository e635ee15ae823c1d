package io.flinkgpu.planner.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.flink.annotation.Internal;

/**
 * The input columns that expressions read, and how to renumber them when the others are dropped.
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
        List<Integer> kept = Arrays.stream(columns).boxed().toList();
        return expression.accept(
                new RexShuttle() {
                    @Override
                    public RexNode visitInputRef(RexInputRef column) {
                        return new RexInputRef(kept.indexOf(column.getIndex()), column.getType());
                    }
                });
    }

    public static List<RexNode> renumber(List<RexNode> expressions, int[] columns) {
        return expressions.stream().map(expression -> renumber(expression, columns)).toList();
    }

    public static RelDataType select(RelNode node, int[] columns) {
        List<RelDataTypeField> fields = node.getRowType().getFieldList();
        RelDataTypeFactory.Builder builder = node.getCluster().getTypeFactory().builder();
        Arrays.stream(columns)
                .mapToObj(fields::get)
                .forEach(field -> builder.add(field.getName(), field.getType()));
        return builder.build();
    }

    /** A reference to each of a node's columns, in a list that the caller may change. */
    public static List<RexNode> references(RelNode node) {
        return new ArrayList<>(
                node.getCluster().getRexBuilder().identityProjects(node.getRowType()));
    }

    public static int[] all(RelNode node) {
        return IntStream.range(0, node.getRowType().getFieldCount()).toArray();
    }
}

package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.ordering.JoinRegion.Input;
import io.flinkgpu.planner.ordering.search.JoinGraph;
import io.flinkgpu.planner.ordering.search.JoinSizes;
import io.flinkgpu.planner.ordering.search.JoinTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/** Builds Calcite's logical joins in the order that a {@link JoinTree} gives. */
final class JoinAssembler {
    private final RegionConditions conditions;
    private final JoinGraph graph;
    private final JoinSizes sizes;
    private final boolean settled;

    /** A node, and the region's number for each of its fields. */
    private record Built(RelNode node, List<Integer> fields) {}

    /**
     * @param settled whether the order was chosen by cost. The joins are then marked, so that
     *     {@link UnsettledSemiJoinRule} does not change it.
     */
    JoinAssembler(RegionConditions conditions, JoinGraph graph, JoinSizes sizes, boolean settled) {
        this.conditions = conditions;
        this.graph = graph;
        this.sizes = sizes;
        this.settled = settled;
    }

    /** The tree under a projection that restores the row type of the region's root. */
    RelNode assemble(JoinTree tree, RelDataType rowType) {
        Built built = build(tree);
        List<RexNode> outputs =
                conditions.region().outputs().stream()
                        .map(output -> renumber(output, built.fields))
                        .toList();
        return LogicalProject.create(built.node, List.of(), outputs, rowType, Set.of());
    }

    private Built build(JoinTree tree) {
        if (tree.sides().isEmpty()) {
            Input input = input(tree);
            return new Built(
                    conditions.nodes().get(Long.numberOfTrailingZeros(tree.inputs())),
                    IntStream.range(input.offset(), input.offset() + input.fieldCount())
                            .boxed()
                            .toList());
        }
        JoinTree leftTree = tree.sides().get(0);
        JoinTree rightTree = tree.sides().get(1);
        Built left = build(leftTree);
        Built right = build(rightTree);
        List<Integer> fields = new ArrayList<>(left.fields);
        fields.addAll(right.fields);
        JoinRelType type = conditions.joinType(rightTree.inputs());
        RexNode condition =
                type == JoinRelType.INNER
                        ? condition(leftTree.inputs(), rightTree.inputs())
                        : input(rightTree).condition();
        LogicalJoin join =
                LogicalJoin.create(
                        left.node,
                        right.node,
                        List.of(),
                        renumber(condition, fields),
                        Set.of(),
                        type);
        return new Built(
                join.copy(
                        join.getTraitSet(),
                        join.getCondition(),
                        left.node,
                        right.node,
                        type,
                        settled),
                type == JoinRelType.INNER ? fields : left.fields);
    }

    /** Keys come first, then the other conditions in the order that Flink would evaluate them. */
    private RexNode condition(long left, long right) {
        List<RexNode> conjuncts = new ArrayList<>();
        for (JoinSizes.Key key : sizes.keysBetween(left, right)) {
            conjuncts.add(conditions.equality(key.leftField(), key.rightField()));
        }
        for (int i = 0; i < graph.residuals().size(); i++) {
            if (graph.residuals().get(i).isAppliedBetween(left, right)) {
                conjuncts.add(conditions.residuals().get(i).expression());
            }
        }
        return RexUtil.composeConjunction(conditions.region().rexBuilder(), conjuncts);
    }

    private Input input(JoinTree leaf) {
        return conditions.region().inputs().get(Long.numberOfTrailingZeros(leaf.inputs()));
    }

    private RexNode renumber(RexNode expression, List<Integer> fields) {
        return JoinRegion.substitute(
                expression,
                field ->
                        new RexInputRef(
                                fields.indexOf(field),
                                conditions.region().reference(field).getType()));
    }
}

package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.estimate.JoinKey;
import io.flinkgpu.planner.estimate.RelationEstimate;
import io.flinkgpu.planner.expression.SafeExpressions;
import io.flinkgpu.planner.ordering.JoinRegion.Condition;
import io.flinkgpu.planner.ordering.search.JoinGraph;
import io.flinkgpu.planner.ordering.search.JoinGraph.KeyClass;
import io.flinkgpu.planner.ordering.search.JoinGraph.Residual;
import io.flinkgpu.planner.ordering.search.JoinGraph.SemiJoin;
import io.flinkgpu.planner.statistics.Estimates;
import io.flinkgpu.planner.statistics.JoinEstimate;
import io.flinkgpu.planner.statistics.Selectivity;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** Estimates the inputs and conditions of a region, and describes them as a {@link JoinGraph}. */
final class JoinGraphBuilder {
    private final RegionConditions conditions;
    private final JoinRegion region;
    private final List<RelationEstimate> inputEstimates;

    /** The cross product of all inputs, in which fields have the region's numbers. */
    private final RelationEstimate all;

    JoinGraphBuilder(RegionConditions conditions, Estimates estimates) {
        this.conditions = conditions;
        this.region = conditions.region();
        this.inputEstimates = conditions.nodes().stream().map(estimates::estimate).toList();
        this.all = RelationEstimate.product(inputEstimates);
    }

    /**
     * @param usedFields the fields of the region's root that are read afterwards
     */
    JoinGraph build(ImmutableBitSet usedFields) {
        double[] outputBytes = new double[inputEstimates.size()];
        List<RexNode> used = usedFields.asList().stream().map(region.outputs()::get).toList();
        for (int field : RelOptUtil.InputFinder.bits(used, null)) {
            outputBytes[region.inputOf(field)] += all.column(field).bytes();
        }
        return new JoinGraph(
                IntStream.range(0, inputEstimates.size())
                        .mapToObj(position -> input(position, outputBytes[position]))
                        .toList(),
                conditions.keyClasses(),
                conditions.residuals().stream().map(this::residual).toList(),
                PartitionPruningFinder.in(region),
                this::keySelectivity);
    }

    private JoinGraph.Input input(int position, double outputBytes) {
        double rows = inputEstimates.get(position).rows();
        return region.inputs().get(position).type() == JoinRelType.INNER
                ? new JoinGraph.Input(
                        rows,
                        outputBytes,
                        rows <= 1 && hasOneRowAtMost(conditions.nodes().get(position)),
                        null)
                : new JoinGraph.Input(rows, outputBytes, false, semiJoin(position));
    }

    private static boolean hasOneRowAtMost(RelNode node) {
        Double most = node.getCluster().getMetadataQuery().getMaxRowCount(node);
        return most != null && most <= 1;
    }

    private SemiJoin semiJoin(int position) {
        JoinRegion.Input input = region.inputs().get(position);
        RexNode afterAll =
                RexUtil.shift(
                        input.condition(), input.offset(), region.fieldCount() - input.offset());
        return new SemiJoin(
                region.inputsOf(input.condition()) & ~(1L << position),
                RelOptUtil.conjunctions(input.condition()).stream()
                        .anyMatch(MovableExpressions::isEquality),
                new JoinEstimate(all, inputEstimates.get(position), afterAll, region.rexBuilder())
                        .keptShare(input.type()));
    }

    private Residual residual(Condition condition) {
        RexNode expression = condition.expression();
        long leftOperand = 0;
        long rightOperand = 0;
        if (expression instanceof RexCall call) {
            RexCall collapsed =
                    RelOptUtil.collapseExpandedIsNotDistinctFromExpr(call, region.rexBuilder());
            if (MovableExpressions.isEquality(collapsed)) {
                leftOperand = region.inputsOf(collapsed.getOperands().get(0));
                rightOperand = region.inputsOf(collapsed.getOperands().get(1));
            }
        }
        return new Residual(
                region.inputsOf(expression),
                condition.scope(),
                !SafeExpressions.cannotFail(expression),
                leftOperand,
                rightOperand,
                new Selectivity(region.rexBuilder()).of(all, expression));
    }

    private double keySelectivity(int first, int second, List<KeyClass> classes) {
        return new JoinKey(
                        classes.stream().map(part -> all.column(part.field(first))).toList(),
                        classes.stream().map(part -> all.column(part.field(second))).toList())
                .selectivity();
    }
}

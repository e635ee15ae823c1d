package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.ColumnEstimate.Origin;
import io.flinkgpu.planner.estimate.JoinKey;
import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;

/**
 * Estimates the rows and columns that a join of any kind produces, from those of its two inputs.
 */
@Internal
public final class JoinEstimate {
    /** Nobody writes an anti join that is certain to remove every row. */
    private static final double LEAST_UNMATCHED = 0.1;

    /** A further condition fails for some rows, however many partners they have. */
    private static final double MOST_PASSING = 0.9;

    private final RelationEstimate left;
    private final RelationEstimate right;
    private final RelationEstimate pairs;
    private final Map<List<Origin>, JoinKey> keys = new LinkedHashMap<>();
    private final Map<Integer, Integer> equalFields = new LinkedHashMap<>();
    private final double residual;

    /**
     * Analyses a condition over the fields of the left relation, followed by those of the right.
     */
    public JoinEstimate(
            RelationEstimate left,
            RelationEstimate right,
            RexNode condition,
            RexBuilder rexBuilder) {
        this.left = left;
        this.right = right;
        this.pairs = RelationEstimate.product(List.of(left, right));
        List<RexNode> others = new ArrayList<>();
        for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
            if (!(conjunct instanceof RexCall call && addKey(equalityIn(call, rexBuilder)))) {
                others.add(conjunct);
            }
        }
        this.residual =
                new Selectivity(rexBuilder)
                        .of(pairs, RexUtil.composeConjunction(rexBuilder, others));
    }

    /** The equality in {@code a = b OR a IS NULL OR ...}, which is how NOT IN is planned. */
    private static RexCall equalityIn(RexCall call, RexBuilder rexBuilder) {
        if (call.isA(SqlKind.OR)) {
            List<RexNode> branches =
                    call.getOperands().stream()
                            .filter(branch -> !branch.isA(SqlKind.IS_NULL))
                            .toList();
            if (branches.size() == 1 && branches.get(0) instanceof RexCall only) {
                return only;
            }
        }
        return RelOptUtil.collapseExpandedIsNotDistinctFromExpr(call, rexBuilder);
    }

    private boolean addKey(RexCall call) {
        if (!call.isA(SqlKind.EQUALS) && !call.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
            return false;
        }
        RexNode first = call.getOperands().get(0);
        RexNode second = call.getOperands().get(1);
        return addKey(first, second) || addKey(second, first);
    }

    private boolean addKey(RexNode leftKey, RexNode rightKey) {
        ImmutableBitSet leftFields = RelOptUtil.InputFinder.bits(leftKey);
        int width = left.columns().size();
        if (leftFields.isEmpty()
                || leftFields.length() > width
                || RelOptUtil.InputFinder.bits(rightKey).nextSetBit(0) < width) {
            return false;
        }
        JoinKey.add(
                ProjectionEstimates.column(pairs, leftKey),
                ProjectionEstimates.column(pairs, rightKey),
                keys);
        if (leftKey instanceof RexInputRef first && rightKey instanceof RexInputRef second) {
            equalFields.put(first.getIndex(), second.getIndex());
        }
        return true;
    }

    /** The share of the left rows that a semi or anti join keeps. */
    public double keptShare(JoinRelType type) {
        double matched = matchedShare(keys.values(), right.rows());
        return type == JoinRelType.ANTI ? Math.max(LEAST_UNMATCHED, 1 - matched) : matched;
    }

    RelationEstimate result(JoinRelType type) {
        if (!type.projectsRight()) {
            RelationEstimate kept = left.sampled(keptShare(type));
            if (type == JoinRelType.SEMI) {
                for (Map.Entry<Integer, Integer> equal : equalFields.entrySet()) {
                    kept =
                            kept.with(
                                    equal.getKey(),
                                    common(
                                            kept.column(equal.getKey()),
                                            pairs.column(equal.getValue())));
                }
            }
            return kept;
        }
        double inner = pairs.rows() * keySelectivity() * residual;
        List<JoinKey> reversed =
                keys.values().stream().map(key -> new JoinKey(key.right(), key.left())).toList();
        double leftMatched =
                Math.min(inner, left.rows() * matchedShare(keys.values(), right.rows()));
        double rightMatched = Math.min(inner, right.rows() * matchedShare(reversed, left.rows()));
        double leftAlone = type.generatesNullsOnRight() ? left.rows() - leftMatched : 0;
        double rightAlone = type.generatesNullsOnLeft() ? right.rows() - rightMatched : 0;
        double rows = Math.max(1, inner + leftAlone + rightAlone);

        List<ColumnEstimate> columns = new ArrayList<>();
        columns.addAll(survivors(left, leftMatched + leftAlone, rightAlone / rows));
        columns.addAll(survivors(right, rightMatched + rightAlone, leftAlone / rows));
        if (type == JoinRelType.INNER) {
            equalFields.forEach(
                    (first, second) -> {
                        columns.set(first, common(columns.get(first), columns.get(second)));
                        columns.set(second, common(columns.get(second), columns.get(first)));
                    });
        }
        return new RelationEstimate(rows, columns);
    }

    private double keySelectivity() {
        return keys.values().stream()
                .mapToDouble(JoinKey::selectivity)
                .reduce(1, (first, second) -> first * second);
    }

    private double matchedShare(Collection<JoinKey> sides, double otherRows) {
        double share = 1;
        for (JoinKey key : sides) {
            share *= key.matchedShare(otherRows);
        }
        if (residual >= 1 || share <= 0) {
            return share;
        }
        double partners = Math.max(1, otherRows * keySelectivity() / share);
        return share * Math.min(MOST_PASSING, -Math.expm1(partners * Math.log1p(-residual)));
    }

    private static List<ColumnEstimate> survivors(
            RelationEstimate side, double rows, double padding) {
        return side.sampled(Math.min(1, rows / side.rows())).columns().stream()
                .map(
                        column ->
                                column.withNullFraction(
                                        padding + (1 - padding) * column.nullFraction()))
                .toList();
    }

    private static ColumnEstimate common(ColumnEstimate column, ColumnEstimate partner) {
        return column.withDistinct(Math.min(column.distinct(), partner.distinct()))
                .withNullFraction(0);
    }
}

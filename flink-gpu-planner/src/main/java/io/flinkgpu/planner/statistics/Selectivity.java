package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.ColumnEstimate.Range;
import io.flinkgpu.planner.estimate.JoinKey;
import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Estimates what share of rows a condition keeps. It assumes that values are evenly spread, and
 * that columns are independent.
 */
@Internal
public final class Selectivity {
    private static final double UNKNOWN_CONDITION = 0.25;
    private static final double COLUMN_COMPARISON = 0.5;
    private static final double PATTERN = 0.1;
    private static final double UNCOUNTED_NULLS = 0.05;
    private static final double LEAST = 1e-12;
    private static final double ROUNDING = 1e-6;

    /** How many values an equality picks from, at most, where nobody has counted them. */
    private static final double UNCOUNTED_VALUES = 200;

    private final RexBuilder rexBuilder;

    /** Creates an estimator for expressions of the given builder. */
    public Selectivity(RexBuilder rexBuilder) {
        this.rexBuilder = rexBuilder;
    }

    /** The share of the input's rows for which the condition is true. */
    public double of(RelationEstimate input, RexNode condition) {
        return apply(input, RexUtil.expandSearch(rexBuilder, null, condition)).share;
    }

    /** The rows of the input for which the condition is true. */
    public RelationEstimate filter(RelationEstimate input, RexNode condition) {
        return apply(input, RexUtil.expandSearch(rexBuilder, null, condition)).rows;
    }

    private record Kept(RelationEstimate rows, double share) {}

    /**
     * Each conjunct sees what the ones before it left, so two bounds on a column make one interval.
     */
    private Kept apply(RelationEstimate input, RexNode condition) {
        RelationEstimate rows = input;
        double total = 1;
        for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
            double share = Math.max(LEAST, Math.min(1, share(rows, conjunct)));
            rows = narrow(rows, conjunct, share);
            total *= share;
        }
        return new Kept(rows, total);
    }

    private static RelationEstimate narrow(RelationEstimate input, RexNode conjunct, double share) {
        RelationEstimate kept = input.sampled(share);
        ImmutableBitSet fields = RelOptUtil.InputFinder.bits(conjunct);
        if (fields.cardinality() != 1) {
            return kept;
        }
        int field = fields.nth(0);
        ColumnEstimate column = input.column(field);
        if (conjunct.isA(SqlKind.IS_NULL)) {
            return kept.with(field, column.restricted(0, null).withNullFraction(1));
        }
        Bound bound = Bound.of(conjunct);
        Range range = column.range();
        double valueShare = Math.min(1, share / Math.max(LEAST, 1 - column.nullFraction()));
        return kept.with(
                field,
                column.restricted(
                        valueShare, bound == null || range == null ? range : bound.clip(range)));
    }

    private double share(RelationEstimate input, RexNode condition) {
        if (!(condition instanceof RexCall call)) {
            return condition instanceof RexLiteral
                    ? (condition.isAlwaysTrue() ? 1 : 0)
                    : COLUMN_COMPARISON;
        }
        List<RexNode> operands = call.getOperands();
        return switch (call.getKind()) {
            case OR -> anyOf(input, call);
            case IS_TRUE, IS_NOT_FALSE -> apply(input, operands.get(0)).share;
            case NOT, IS_FALSE, IS_NOT_TRUE -> complement(apply(input, operands.get(0)).share);
            case IS_NULL -> nulls(input, operands.get(0));
            case IS_NOT_NULL -> 1 - nulls(input, operands.get(0));
            case EQUALS, IS_NOT_DISTINCT_FROM -> equality(input, operands.get(0), operands.get(1));
            case NOT_EQUALS, IS_DISTINCT_FROM ->
                    complement(equality(input, operands.get(0), operands.get(1)));
            case LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
                    comparison(input, call);
            case LIKE, SIMILAR ->
                    call.getOperator() instanceof SqlLikeOperator like && like.isNegated()
                            ? 1 - PATTERN
                            : PATTERN;
            default -> UNKNOWN_CONDITION;
        };
    }

    /** A guess that everything matches does not show that the negation matches nothing. */
    private static double complement(double share) {
        return Math.max(UNCOUNTED_NULLS, 1 - share);
    }

    private double anyOf(RelationEstimate input, RexCall disjunction) {
        double sum = 0;
        double none = 1;
        for (RexNode branch : disjunction.getOperands()) {
            double share = apply(input, branch).share;
            sum += share;
            none *= 1 - share;
        }
        boolean exclusive = RelOptUtil.InputFinder.bits(disjunction).cardinality() == 1;
        return exclusive && sum <= 1 + ROUNDING ? sum : 1 - none;
    }

    private static double nulls(RelationEstimate input, RexNode operand) {
        if (!operand.getType().isNullable()) {
            return 0;
        }
        if (withoutCasts(operand) instanceof RexInputRef reference) {
            ColumnEstimate column = input.column(reference.getIndex());
            if (column.nullFraction() > 0 || column.certainty() > 0 || column.range() != null) {
                return column.nullFraction();
            }
        }
        return UNCOUNTED_NULLS;
    }

    private static double equality(RelationEstimate input, RexNode left, RexNode right) {
        ColumnEstimate first = ProjectionEstimates.column(input, left);
        ColumnEstimate second = ProjectionEstimates.column(input, right);
        if (RexUtil.isConstant(left) || RexUtil.isConstant(right)) {
            ColumnEstimate column = RexUtil.isConstant(left) ? second : first;
            double values =
                    column.certainty() > 0
                            ? column.distinct()
                            : Math.min(column.distinct(), UNCOUNTED_VALUES);
            return (1 - column.nullFraction()) / values;
        }
        return new JoinKey(List.of(first), List.of(second)).selectivity();
    }

    private static double comparison(RelationEstimate input, RexCall call) {
        Bound bound = Bound.of(call);
        if (bound == null) {
            return call.getOperands().stream().anyMatch(RexUtil::isConstant)
                    ? UNKNOWN_CONDITION
                    : COLUMN_COMPARISON;
        }
        ColumnEstimate column = input.column(bound.field);
        Range range = column.range();
        return range == null
                ? UNKNOWN_CONDITION
                : (1 - column.nullFraction()) * bound.share(range, column.domain());
    }

    /** Looks through the casts that keep a value's place on the number line. */
    private static RexNode withoutCasts(RexNode expression) {
        if (expression.isA(SqlKind.CAST)) {
            RexNode operand = ((RexCall) expression).getOperands().get(0);
            if (operand.getType().getFamily() == expression.getType().getFamily()) {
                return withoutCasts(operand);
            }
        }
        return expression;
    }

    /** A comparison of a column with a number, date or timestamp. */
    private record Bound(int field, SqlKind kind, double value) {
        static @Nullable Bound of(RexNode condition) {
            if (!condition.isA(SqlKind.BINARY_COMPARISON)) {
                return null;
            }
            RexNode left = withoutCasts(((RexCall) condition).getOperands().get(0));
            RexNode right = withoutCasts(((RexCall) condition).getOperands().get(1));
            return left instanceof RexLiteral
                    ? of(right, condition.getKind().reverse(), left)
                    : of(left, condition.getKind(), right);
        }

        private static @Nullable Bound of(RexNode column, SqlKind kind, RexNode constant) {
            if (!(column instanceof RexInputRef reference)
                    || !(constant instanceof RexLiteral literal)
                    || column.getType().getFamily() != constant.getType().getFamily()) {
                return null;
            }
            Number value =
                    switch (literal.getType().getSqlTypeName()) {
                        case DATE -> literal.getValueAs(Integer.class);
                        case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                                literal.getValueAs(Long.class);
                        default ->
                                SqlTypeUtil.isNumeric(literal.getType())
                                        ? literal.getValueAs(Double.class)
                                        : null;
                    };
            return value == null
                    ? null
                    : new Bound(reference.getIndex(), kind, value.doubleValue());
        }

        /**
         * The share of evenly spaced values that pass. Statistics can be stale, so one always does.
         */
        double share(Range range, double values) {
            double position =
                    range.width() > 0
                            ? (value - range.min()) / range.width() * (values - 1)
                            : Math.signum(value - range.min()) * values;
            double below = Math.ceil(position - ROUNDING);
            double upTo = Math.floor(position + ROUNDING) + 1;
            double passing =
                    switch (kind) {
                        case LESS_THAN -> below;
                        case LESS_THAN_OR_EQUAL -> upTo;
                        case GREATER_THAN -> values - upTo;
                        default -> values - below;
                    };
            return Math.max(1, Math.min(values, passing)) / values;
        }

        Range clip(Range range) {
            double inside = Math.max(range.min(), Math.min(range.max(), value));
            return switch (kind) {
                case LESS_THAN, LESS_THAN_OR_EQUAL -> new Range(range.min(), inside);
                case GREATER_THAN, GREATER_THAN_OR_EQUAL -> new Range(inside, range.max());
                case EQUALS -> new Range(inside, inside);
                default -> range;
            };
        }
    }
}

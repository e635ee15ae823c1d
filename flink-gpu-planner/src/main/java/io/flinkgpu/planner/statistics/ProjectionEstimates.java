package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.ColumnEstimate.Origin;
import io.flinkgpu.planner.estimate.ColumnEstimate.Range;
import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.List;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Estimates the columns that a projection computes, from the columns that they read. */
final class ProjectionEstimates {
    private static final int EPOCH_YEAR = 1970;
    private static final double DAYS_PER_YEAR = 365.2425;
    private static final double MILLISECONDS_PER_DAY = 86_400_000;

    private ProjectionEstimates() {}

    static RelationEstimate project(RelationEstimate input, List<RexNode> expressions) {
        return new RelationEstimate(
                input.rows(),
                expressions.stream().map(expression -> column(input, expression)).toList());
    }

    static ColumnEstimate column(RelationEstimate input, RexNode expression) {
        if (expression instanceof RexInputRef reference) {
            return input.column(reference.getIndex());
        }
        double bytes = UnknownColumns.bytesOf(expression.getType());
        ImmutableBitSet fields = RelOptUtil.InputFinder.bits(expression);
        if (fields.cardinality() != 1 || !RexUtil.isDeterministic(expression)) {
            double values =
                    RexUtil.isDeterministic(expression) ? input.distinct(fields) : input.rows();
            return new ColumnEstimate(values, values, 0, 0, null, bytes, new Origin(input.rows()));
        }
        ColumnEstimate source = input.column(fields.nth(0));
        if (expression instanceof RexCall call
                && call.getOperands().get(call.getOperands().size() - 1)
                        instanceof RexInputRef operand) {
            if (call.isA(SqlKind.CAST)
                    && operand.getType().getFamily() == call.getType().getFamily()) {
                return source;
            }
            Range years = years(call, operand, source.range());
            if (years != null) {
                double count = Math.min(source.distinct(), years.width() + 1);
                return new ColumnEstimate(
                        count, count, 1, source.nullFraction(), years, bytes, source.origin());
            }
        }
        double most =
                expression.getType().getSqlTypeName() == SqlTypeName.BOOLEAN ? 2 : source.domain();
        return new ColumnEstimate(
                Math.min(most, source.distinct()),
                most,
                0,
                source.nullFraction(),
                null,
                bytes,
                source.origin());
    }

    private static @Nullable Range years(RexCall call, RexInputRef operand, @Nullable Range range) {
        if (range == null
                || !call.isA(SqlKind.EXTRACT)
                || !(call.getOperands().get(0) instanceof RexLiteral unit)
                || unit.getValue() != TimeUnitRange.YEAR) {
            return null;
        }
        double perYear =
                DAYS_PER_YEAR
                        * (operand.getType().getSqlTypeName() == SqlTypeName.DATE
                                ? 1
                                : MILLISECONDS_PER_DAY);
        return new Range(
                EPOCH_YEAR + Math.floor(range.min() / perYear),
                EPOCH_YEAR + Math.floor(range.max() / perYear));
    }
}

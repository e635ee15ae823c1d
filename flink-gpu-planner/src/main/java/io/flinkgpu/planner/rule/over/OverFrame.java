package io.flinkgpu.planner.rule.over;

import io.flinkgpu.runtime.engine.FrameBoundary;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.utils.OverAggregateUtil;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.utils.DateTimeUtils;

/**
 * The rows that Flink feeds to the functions of one group of an OVER window.
 *
 * @param comparesPeers whether a boundary depends on which rows are equal in the order
 */
record OverFrame(FrameBoundary start, FrameBoundary end, boolean comparesPeers) {
    /** Leaves room in 64 bits for any key of 18 digits, or any position. */
    private static final int OFFSET_BITS = 62;

    /** Flink picks the kind of frame by the group's first function, for the others too. */
    static OverFrame of(
            OverSpec spec, OverSpec.GroupSpec group, WindowOrder order, List<LogicalType> types) {
        SqlAggFunction first = group.getAggCalls().get(0).getAggregation();
        if (first.getKind() == SqlKind.NTILE
                || !first.allowsFraming() && first.getKind() != SqlKind.CUME_DIST) {
            return new OverFrame(order.partitionEdge(false), order.row(0, true), false);
        }
        boolean rows = first.allowsFraming() && group.isRows();
        List<RexWindowBound> bounds = List.of(group.getLowerBound(), group.getUpperBound());
        List<FrameBoundary> edges = new ArrayList<>();
        for (RexWindowBound bound : bounds) {
            boolean after = !edges.isEmpty();
            if (bound.isUnbounded()) {
                edges.add(order.partitionEdge(after));
            } else if (rows) {
                edges.add(order.row(exactly(offset(spec, bound)), after));
            } else {
                edges.add(
                        bound.isCurrentRow()
                                ? order.peerEdge(after)
                                : byValue(offset(spec, bound), after, order, types));
            }
        }
        return new OverFrame(
                edges.get(0),
                edges.get(1),
                !rows && !bounds.stream().allMatch(RexWindowBound::isUnbounded));
    }

    private static BigDecimal offset(OverSpec spec, RexWindowBound bound) {
        return new BigDecimal(OverAggregateUtil.getBoundary(spec, bound).toString());
    }

    private static FrameBoundary byValue(
            BigDecimal offset, boolean after, WindowOrder order, List<LogicalType> types) {
        if (order.order().size() != 1) {
            throw new StaysOnFlinkException(
                    "a RANGE offset needs one ORDER BY key",
                    "order by one key, or use a ROWS frame");
        }
        LogicalType type = types.get(order.order().get(0).column());
        if (type.isNullable() && offset.signum() == (after ? -1 : 1)) {
            throw new StaysOnFlinkException(
                    "Flink has its own rule for NULL keys in a RANGE that leaves out the current row",
                    "order by COALESCE(key, a value) instead");
        }
        BigDecimal units;
        if (type instanceof DecimalType decimal
                && decimal.getPrecision() < DecimalType.MAX_PRECISION) {
            units = offset.movePointRight(decimal.getScale());
        } else if (type.is(LogicalTypeRoot.DATE)) {
            units = BigDecimal.valueOf(exactly(offset) / DateTimeUtils.MILLIS_PER_DAY);
        } else if (type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
            units = offset;
        } else {
            throw new StaysOnFlinkException(
                    "Flink's subtraction of "
                            + type.copy(true).asSummaryString()
                            + " keys for a RANGE offset can wrap or round",
                    "order by a DECIMAL of under 38 digits, such as a cast of the key or its count of seconds");
        }
        return order.value(exactly(units), after);
    }

    static long exactly(BigDecimal offset) {
        if (offset.stripTrailingZeros().scale() > 0
                || offset.toBigInteger().bitLength() > OFFSET_BITS) {
            throw new StaysOnFlinkException(
                    "an offset is too large, or finer than its key",
                    "give the key as many decimal places as the offset has");
        }
        return offset.longValue();
    }

    /** Whether the frame runs from the partition's start to the current row or its last peer. */
    boolean isRunning(WindowOrder order) {
        return start.equals(order.partitionEdge(false))
                && (end.equals(order.row(0, true)) || end.equals(order.peerEdge(true)));
    }
}

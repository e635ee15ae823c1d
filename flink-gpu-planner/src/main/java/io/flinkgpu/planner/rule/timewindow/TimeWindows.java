package io.flinkgpu.planner.rule.timewindow;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.rule.base.StepChain;
import io.flinkgpu.runtime.expand.ReplicateStep;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Windows of time that start at fixed steps, all in milliseconds. A tumbling window is a hopping
 * one whose step is its size.
 *
 * @param cumulative whether the windows of a period share their start, and not their size
 */
record TimeWindows(long size, long step, long offset, boolean cumulative) {
    private static final LogicalType BIGINT = new BigIntType();

    Optional<Reason> fallbackReason(LogicalType timeType) {
        if (size <= 0 || step <= 0 || cumulative && size % step != 0) {
            return Optional.of(
                    Reason.of(
                            "Flink refuses its intervals",
                            "make them positive, and the size of a CUMULATE a multiple of its step"));
        }
        return timeType.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
                ? Optional.empty()
                : Optional.of(
                        Reason.of(
                                "its windows are over " + timeType.copy(true).asSummaryString(),
                                "cast the time to TIMESTAMP(3)"));
    }

    /**
     * Gives each row once for each of its windows, with the window's start and end appended as
     * BIGINT. A row without a time has none.
     */
    void assign(StepChain steps, int timeColumn, RexFactory factory) {
        List<RexNode> outputs = steps.columns();
        int width = outputs.size();
        RexNode time = factory.milliseconds(steps.column(timeColumn));
        RexNode hasTime = factory.call(FlinkSqlOperatorTable.IS_NOT_NULL, steps.column(timeColumn));
        RexNode lastStart = floor(time, cumulative ? size : step, factory);
        if (size == step) {
            outputs.addAll(List.of(lastStart, factory.plus(lastStart, factory.bigint(size))));
            steps.calc(hasTime, outputs, "a window");
            return;
        }
        // The windows end a step apart, after the time and no later than the last.
        RexNode untilLastEnd = factory.minus(factory.plus(lastStart, factory.bigint(size)), time);
        RexNode count =
                factory.divide(
                        factory.plus(untilLastEnd, factory.bigint(step - 1)), factory.bigint(step));
        steps.calc(
                hasTime,
                Stream.concat(outputs.stream(), Stream.of(lastStart, count)).toList(),
                "a window");
        steps.add(new ReplicateStep.Factory(width + 1), width + 2, List.of(BIGINT, BIGINT));

        RexNode later =
                factory.minus(
                        factory.minus(steps.column(width + 2), steps.column(width + 3)),
                        factory.bigint(1));
        // As in Flink, cumulative windows come with the earliest first, and hopping ones with the
        // latest.
        RexNode stepsBack =
                cumulative
                        ? later
                        : factory.minus(
                                factory.minus(steps.column(width + 1), later), factory.bigint(1));
        RexNode shifted =
                factory.minus(steps.column(width), factory.times(stepsBack, factory.bigint(step)));
        outputs.addAll(
                List.of(
                        cumulative ? steps.column(width) : shifted,
                        factory.plus(shifted, factory.bigint(size))));
        steps.calc(null, outputs, "a window");
    }

    private RexNode floor(RexNode time, long unit, RexFactory factory) {
        RexNode units = factory.bigint(unit);
        RexNode signed = factory.remainder(factory.minus(time, factory.bigint(offset)), units);
        return factory.minus(time, factory.remainder(factory.plus(signed, units), units));
    }

    /** The last millisecond of a window. */
    static RexNode lastTimestamp(RexNode end, RexFactory factory) {
        return factory.timestamp(factory.minus(end, factory.bigint(1)));
    }
}

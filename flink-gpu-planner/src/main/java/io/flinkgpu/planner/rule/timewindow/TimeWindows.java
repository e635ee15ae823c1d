package io.flinkgpu.planner.rule.timewindow;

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

    Optional<String> fallbackReason(LogicalType timeType) {
        if (size <= 0 || step <= 0 || cumulative && size % step != 0) {
            return Optional.of("Flink refuses its intervals");
        }
        return timeType.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
                ? Optional.empty()
                : Optional.of("its windows are over " + timeType.copy(true).asSummaryString());
    }

    /**
     * Gives each row once for each of its windows, with the window's start and end appended as
     * BIGINT. A row without a time has none.
     */
    void assign(StepChain steps, int timeColumn, RexFactory terms) {
        List<RexNode> outputs = steps.columns();
        int width = outputs.size();
        RexNode time = terms.milliseconds(steps.column(timeColumn));
        RexNode hasTime = terms.call(FlinkSqlOperatorTable.IS_NOT_NULL, steps.column(timeColumn));
        RexNode lastStart = floor(time, cumulative ? size : step, terms);
        if (size == step) {
            outputs.addAll(List.of(lastStart, terms.plus(lastStart, terms.bigint(size))));
            steps.calc(hasTime, outputs, "a window");
            return;
        }
        // The windows end a step apart, after the time and no later than the last.
        RexNode untilLastEnd = terms.minus(terms.plus(lastStart, terms.bigint(size)), time);
        RexNode count =
                terms.divide(terms.plus(untilLastEnd, terms.bigint(step - 1)), terms.bigint(step));
        steps.calc(
                hasTime,
                Stream.concat(outputs.stream(), Stream.of(lastStart, count)).toList(),
                "a window");
        steps.add(new ReplicateStep.Factory(width + 1), width + 2, List.of(BIGINT, BIGINT));

        RexNode later =
                terms.minus(
                        terms.minus(steps.column(width + 2), steps.column(width + 3)),
                        terms.bigint(1));
        // As in Flink, cumulative windows come with the earliest first, and hopping ones with the
        // latest.
        RexNode stepsBack =
                cumulative
                        ? later
                        : terms.minus(terms.minus(steps.column(width + 1), later), terms.bigint(1));
        RexNode shifted =
                terms.minus(steps.column(width), terms.times(stepsBack, terms.bigint(step)));
        outputs.addAll(
                List.of(
                        cumulative ? steps.column(width) : shifted,
                        terms.plus(shifted, terms.bigint(size))));
        steps.calc(null, outputs, "a window");
    }

    private RexNode floor(RexNode time, long unit, RexFactory terms) {
        RexNode units = terms.bigint(unit);
        RexNode signed = terms.remainder(terms.minus(time, terms.bigint(offset)), units);
        return terms.minus(time, terms.remainder(terms.plus(signed, units), units));
    }

    /** The last millisecond of a window. */
    static RexNode lastTimestamp(RexNode end, RexFactory terms) {
        return terms.timestamp(terms.minus(end, terms.bigint(1)));
    }
}

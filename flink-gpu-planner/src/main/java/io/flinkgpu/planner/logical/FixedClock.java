package io.flinkgpu.planner.logical;

import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;

/** Replaces the calls that give the time at which a query starts with literals. */
final class FixedClock extends RexShuttle {
    private static final int PRECISION = 3;

    private final RexBuilder rex;
    private final ZonedDateTime now;

    FixedClock(RexBuilder rex, ZonedDateTime now) {
        this.rex = rex;
        this.now = now.truncatedTo(ChronoUnit.MILLIS);
    }

    @Override
    public RexNode visitCall(RexCall call) {
        if (!call.getOperator().isDynamicFunction()) {
            return super.visitCall(call);
        }
        RexNode value =
                switch (call.getType().getSqlTypeName()) {
                    case DATE ->
                            rex.makeDateLiteral(
                                    DateString.fromDaysSinceEpoch(
                                            (int) now.toLocalDate().toEpochDay()));
                    case TIME ->
                            rex.makeTimeLiteral(
                                    TimeString.fromMillisOfDay(now.get(ChronoField.MILLI_OF_DAY)),
                                    call.getType().getPrecision());
                    case TIMESTAMP ->
                            rex.makeTimestampLiteral(
                                    text(now.withZoneSameLocal(ZoneOffset.UTC)), PRECISION);
                    case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                            rex.makeTimestampWithLocalTimeZoneLiteral(text(now), PRECISION);
                    default -> call;
                };
        return value.getType().equals(call.getType())
                ? value
                : rex.makeAbstractCast(call.getType(), value);
    }

    private static TimestampString text(ZonedDateTime time) {
        return TimestampString.fromMillisSinceEpoch(time.toInstant().toEpochMilli());
    }
}

package io.flinkgpu.runtime.kernel.cudf;

import io.flinkgpu.runtime.time.AgreedSpan;
import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import io.flinkgpu.runtime.time.cudf.TransitionSearch;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongBinaryOperator;

/** A time zone as a table of its changes of offset, which the GPU searches. All in milliseconds. */
final class Zone {
    private static final Map<String, Zone> KNOWN = new ConcurrentHashMap<>();

    private final TransitionTable offsets;
    private final AgreedSpan span;

    private Zone(String id) {
        span = AgreedSpan.of(id);
        offsets =
                ZoneOffsets.of(id)
                        .between(span.first() - Timestamps.DAY, span.last() + Timestamps.DAY);
    }

    static Zone of(String id) {
        return KNOWN.computeIfAbsent(TimeZone.getTimeZone(id).getID(), Zone::new);
    }

    static Zone ofSession(Frame frame) {
        return of(frame.call().zone());
    }

    Numbers offsetAt(Numbers instants) {
        return search(instants, (before, after) -> 0);
    }

    /**
     * As in java.time, a local time that is skipped or repeated has the offset from before the
     * change.
     */
    Numbers offsetOfLocal(Numbers local) {
        return search(local, Math::max);
    }

    /** Declines a local time that is skipped or repeated. */
    Numbers onlyOffsetOfLocal(Numbers local) {
        Numbers offset = offsetOfLocal(local);
        Frame frame = local.frame();
        frame.declineIf(
                frame.not(offset.is(search(local, Math::min))),
                "a local time is skipped or repeated");
        return offset;
    }

    /**
     * @param delay how long after each change the times that are sought see it, from the offsets
     *     around it
     */
    private Numbers search(Numbers times, LongBinaryOperator delay) {
        Frame frame = times.frame();
        frame.declineIf(
                times.isOutside(span.first(), span.last()),
                "a time is outside the table of the zone");
        if (offsets.isConstant()) {
            return times.constant(offsets.at(0));
        }
        return times.like(
                Value.of(
                        TransitionSearch.valuesAt(
                                offsets.delayed(delay), times.column(), 1, frame.work())));
    }
}

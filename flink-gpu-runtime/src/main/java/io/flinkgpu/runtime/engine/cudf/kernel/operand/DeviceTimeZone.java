package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import io.flinkgpu.runtime.engine.cudf.column.TransitionSearch;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.service.Services;
import io.flinkgpu.runtime.time.ConsistentZoneRange;
import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongBinaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * Converts between instants and a time zone's local times on the GPU, by searching a table of the
 * zone's changes of offset. All times and offsets are in milliseconds.
 */
@Internal
public final class DeviceTimeZone {
    /** The zones that have been used so far. */
    private static final class Cache {
        final Map<String, DeviceTimeZone> byId = new ConcurrentHashMap<>();
    }

    private final TransitionTable offsets;
    private final ConsistentZoneRange span;

    private DeviceTimeZone(String id) {
        span = ConsistentZoneRange.of(id);
        offsets =
                ZoneOffsets.of(id)
                        .between(span.first() - Timestamps.DAY, span.last() + Timestamps.DAY);
    }

    public static DeviceTimeZone of(String id) {
        return known().computeIfAbsent(TimeZone.getTimeZone(id).getID(), DeviceTimeZone::new);
    }

    public static DeviceTimeZone ofSession(CallFrame frame) {
        return of(frame.call().zone());
    }

    public Numbers offsetAt(Numbers instants) {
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
    public Numbers onlyOffsetOfLocal(Numbers local) {
        Numbers offset = offsetOfLocal(local);
        CallFrame frame = local.frame();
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
        CallFrame frame = times.frame();
        frame.declineIf(
                times.isOutside(span.first(), span.last()),
                "a time is outside the table of the zone");
        if (offsets.isConstant()) {
            return times.constant(offsets.at(0));
        }
        return times.withValue(
                Value.of(
                        TransitionSearch.valuesAt(
                                offsets.delayed(delay), times.column(), 1, frame.work())));
    }

    private static Map<String, DeviceTimeZone> known() {
        return Services.ofProcess().get(Cache.class, Cache::new).byId;
    }
}

package io.flinkgpu.formats.time;

import io.flinkgpu.formats.pruning.ValueBounds;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.math.BigDecimal;
import java.time.Duration;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Widens the bounds of a file's timestamps so that they hold in every time zone. Files are pruned
 * in one process and read in others, whose zones may differ.
 */
@Internal
public final class ZonedBounds {
    /**
     * More nanoseconds than a reader moves a timestamp. Parquet's moves it by the zone's offset,
     * and ORC's across a change of clocks, of which the largest skipped a day.
     */
    private static final BigDecimal SHIFT = BigDecimal.valueOf(Duration.ofHours(25).toNanos());

    private static final BigDecimal FIRST_GREGORIAN_YEAR =
            BigDecimal.valueOf(ZoneOffsets.startOf(JvmZone.FIRST_GREGORIAN_YEAR)).movePointRight(6);

    private ZonedBounds() {}

    /** From the stored bounds in nanoseconds. Null if they reach back to the Julian calendar. */
    public static @Nullable ValueBounds of(ValueBounds.Numbers stored) {
        return stored.least().compareTo(FIRST_GREGORIAN_YEAR) < 0 ? null : stored.widenedBy(SHIFT);
    }
}

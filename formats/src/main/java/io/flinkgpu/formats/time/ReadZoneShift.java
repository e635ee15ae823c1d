package io.flinkgpu.formats.time;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import org.apache.flink.annotation.Internal;

/**
 * Computes the offset to add to the timestamps that cuDF decodes, to get those of Flink's reader.
 * Flink moves them between time zones, for TIMESTAMP and TIMESTAMP_LTZ alike, and cuDF knows no
 * zones. All times are in milliseconds.
 */
@Internal
public sealed interface ReadZoneShift {
    /**
     * The shift of each decoded time from the least to the greatest.
     *
     * @param fraction whether it is for times that lie a millisecond or more after a whole second
     * @throws DeclinedException if Flink's reader must convert such times
     */
    TransitionTable between(long least, long greatest, boolean fraction);

    /**
     * Parquet's timestamps are instants, which Flink shows on the JVM's clocks.
     *
     * @param utc the option {@code parquet.utc-timezone}
     */
    record Parquet(boolean utc) implements ReadZoneShift {
        @Override
        public TransitionTable between(long least, long greatest, boolean fraction) {
            if (utc) {
                return TransitionTable.constant(0);
            }
            String zone = JvmZone.id();
            if (ZoneOffsets.of(zone).isZero()) {
                // Nothing moves, however late it is.
                checkRange(least, 0);
                return TransitionTable.constant(0);
            }
            checkRange(least, greatest);
            return JvmZone.offsets(zone, least, greatest).between(least, greatest);
        }
    }

    /**
     * ORC counts seconds from the start of 2015 in the writer's zone, and cuDF takes that for UTC.
     * Flink's reader looks for the instant at which the JVM's clocks show what the writer's did,
     * and gives what they show then. Around a change of the JVM's clocks, that can be another time.
     *
     * @param writerZone from the footer of a stripe; if it is empty, the JVM's zone counts
     */
    record Orc(String writerZone) implements ReadZoneShift {
        private static final long SECOND = 1000;
        private static final long EPOCH = ZoneOffsets.startOf(2015);

        @Override
        public TransitionTable between(long least, long greatest, boolean fraction) {
            checkRange(least, greatest);
            String writerId = writerZone.isEmpty() ? JvmZone.id() : writerZone;
            TransitionTable reader = JvmZone.offsets(JvmZone.id(), least, greatest);
            TransitionTable writer = JvmZone.offsets(writerId, least, greatest);
            long epochOffset =
                    JvmZone.byLocalTime(JvmZone.offsets(writerId, EPOCH, EPOCH)).at(EPOCH);
            TransitionTable borrowed =
                    fraction ? borrowed(epochOffset) : TransitionTable.constant(0);
            return TransitionTable.of(
                    (decoded, lookup) -> {
                        long instant = decoded - epochOffset + lookup.at(borrowed, decoded);
                        long written = instant + lookup.at(writer, instant);
                        long guess = written - lookup.at(reader, instant);
                        long found = written - lookup.at(reader, guess);
                        return found + lookup.at(reader, found) - decoded;
                    },
                    least,
                    greatest);
        }

        /**
         * Both readers take a second off a time before 1970 that has a fraction. cuDF sees 1970
         * begin in UTC's count and Flink in the writer's, and this mends the hours between.
         */
        private static TransitionTable borrowed(long epochOffset) {
            TransitionTable.Builder table = new TransitionTable.Builder(0);
            if (epochOffset > 0) {
                table.from(0, -SECOND).from(epochOffset, 0);
            } else if (epochOffset < 0) {
                table.from(epochOffset - SECOND, SECOND).from(0, 0);
            }
            return table.build();
        }
    }

    private static void checkRange(long least, long greatest) {
        if (least < ZoneOffsets.startOf(JvmZone.FIRST_GREGORIAN_YEAR)
                || greatest >= ZoneOffsets.END) {
            throw JvmZone.outsideYears(JvmZone.FIRST_GREGORIAN_YEAR, JvmZone.LAST_YEAR);
        }
    }
}

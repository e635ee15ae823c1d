package io.flinkgpu.hook;

import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;

/**
 * Tells how many rows a job gave to the sinks that stay on Flink, which Flink does not report. The
 * plugin's own sinks have the count among their metrics.
 */
@Internal
public final class WrittenRows {
    private static final String PREFIX = "flink-gpu.writtenRows.";

    private WrittenRows() {}

    /** A planner that can count them. */
    public interface Source {
        /** From now on, puts an operator that counts before each such sink. */
        void countWrittenRows();
    }

    /** The name of a table's accumulator. */
    public static String accumulator(String table) {
        return PREFIX + table;
    }

    /** The rows of each table, from the accumulators of a finished job. */
    public static Map<String, Long> of(Map<String, Object> accumulators) {
        Map<String, Long> rows = new TreeMap<>();
        accumulators.forEach(
                (name, count) -> {
                    if (name.startsWith(PREFIX)) {
                        rows.put(name.substring(PREFIX.length()), (Long) count);
                    }
                });
        return rows;
    }
}

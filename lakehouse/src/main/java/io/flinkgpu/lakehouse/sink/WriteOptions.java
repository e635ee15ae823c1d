package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;

/**
 * Checks the options of a lakehouse table, and keeps its sink on Flink if they ask for something
 * that only the connector's writer does.
 */
@Internal
public final class WriteOptions {
    private WriteOptions() {}

    /**
     * @throws UnsupportedTableException with the reason, unless the condition holds
     */
    public static void require(boolean condition, String reason) {
        if (!condition) {
            throw new UnsupportedTableException(reason);
        }
    }

    /**
     * @throws UnsupportedTableException if an option's key has one of the prefixes
     */
    public static void requireUnset(Map<String, String> options, List<String> prefixes) {
        for (String key : new TreeMap<>(options).keySet()) {
            require(
                    prefixes.stream().noneMatch(key::startsWith),
                    "the table sets '" + key + "'; remove that option");
        }
    }
}

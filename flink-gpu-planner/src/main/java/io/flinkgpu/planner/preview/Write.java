package io.flinkgpu.planner.preview;

import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * Rows that a table is assumed to have got.
 *
 * @param partition the values of the partition keys that the statement fixes
 * @param rows empty if there is no estimate
 */
record Write(Map<String, String> partition, boolean overwrites, OptionalDouble rows) {
    /** Any rows, in any partition. */
    static final Write UNKNOWN = new Write(Map.of(), false, OptionalDouble.empty());

    /** Empty if any of them has no estimate. */
    static OptionalDouble rows(List<Write> writes) {
        return writes.stream().allMatch(write -> write.rows.isPresent())
                ? OptionalDouble.of(
                        writes.stream().mapToDouble(write -> write.rows.orElseThrow()).sum())
                : OptionalDouble.empty();
    }
}

package io.flinkgpu.planner.plan.property;

import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The keys of a sort, and how it compares floats. The engines put -0.0 before 0.0, and so does the
 * binary prefix by which Flink's sort compares its first keys. For Flink's other keys, and in its
 * top-N, the two zeros tie and the next key decides.
 *
 * @param binaryKeys how many of the first keys put -0.0 before 0.0
 */
@Internal
public record SortOrder(List<SortKey> keys, int binaryKeys) {
    public static final SortOrder NONE = binary(List.of());

    /** The engines' own order. */
    public static SortOrder binary(List<SortKey> keys) {
        return new SortOrder(keys, keys.size());
    }

    public int[] columns() {
        return keys.stream().mapToInt(SortKey::column).toArray();
    }
}

package io.flinkgpu.runtime.memory;

import io.flinkgpu.runtime.batch.Column;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Keeps decoded columns for later scans, in engine memory that no task needs. Any entry may be
 * dropped at any time.
 *
 * <p>All jobs of a process share the entries. A key therefore has to prove what the column holds,
 * and a caller may ask for a key only if its job may read that data.
 */
@Internal
public interface ColumnCache {
    /**
     * Some consecutive rows of a column, such as those of one row group.
     *
     * @param key a value that is equal only for the same data of the same type
     */
    record Part(Object key, int rows) {}

    /** False if the cache is turned off, so that keys are not worth making. */
    boolean isOn();

    /** Whether all these parts are there now. */
    boolean contains(List<Part> parts);

    /**
     * Copies the parts, end to end, into a column that the caller closes. Call it inside {@link
     * TaskMemory#retry}.
     *
     * @return null if a part is not there
     */
    @Nullable Column read(List<Part> parts);

    /**
     * Copies those parts of a borrowed column that are not there yet, as far as there is room. Call
     * it inside {@link TaskMemory#retry}. It never fails for lack of memory.
     *
     * @param parts all rows of the column, in their order
     */
    void offer(List<Part> parts, Column column);
}

package io.flinkgpu.runtime.memory;

import io.flinkgpu.runtime.batch.Column;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Keeps decoded columns for later scans, in engine memory that no task needs. Any entry may be
 * dropped at any time.
 *
 * <p>All jobs of a process share the entries, as far as the cache's size allows. A key therefore
 * has to prove what the column holds, and a caller may ask for a key only if its job may read that
 * data. Beyond that size, a part is kept only for the other scans of its own job.
 */
@Internal
public interface ColumnCache {
    /**
     * Some consecutive rows of a column, such as those of one row group.
     *
     * @param key a value that is equal only for the same data of the same type
     * @param scans how many scans of the job read it
     */
    record Part(Object key, int rows, int scans) {}

    /** Whether a column that so many scans of the job read may be kept, and so is worth a key. */
    boolean keeps(int scans);

    /** Whether the part is there now. */
    boolean contains(Part part);

    /**
     * Waits until no other task is decoding any of these parts, and makes other tasks wait for
     * those that are still missing. Two scans that run at the same time thus decode a part once.
     * The caller closes the result as soon as it has offered the parts, or has failed.
     *
     * @param beforeWaiting gives up what the other task may need, such as the permit
     */
    Reservation claim(List<Part> parts, Runnable beforeWaiting);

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

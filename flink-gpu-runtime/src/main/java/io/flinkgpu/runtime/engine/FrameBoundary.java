package io.flinkgpu.runtime.engine;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Describes where a window frame starts or ends in sorted rows: just before or just after the rows
 * whose keys equal those of the current row. With no keys, it is the start or the end of all rows.
 *
 * @param keys by which the rows are sorted, among them no floats
 * @param shift is added to the row's last key first, unless that is NULL. It counts in the units of
 *     {@link io.flinkgpu.runtime.batch.PhysicalType}, and the sum has to fit 64 bits, or 128 for a
 *     key that wide
 */
@Internal
public record FrameBoundary(List<SortKey> keys, long shift, boolean after) implements Serializable {
    public static FrameBoundary before(List<SortKey> keys) {
        return new FrameBoundary(keys, 0, false);
    }

    public static FrameBoundary after(List<SortKey> keys) {
        return new FrameBoundary(keys, 0, true);
    }
}

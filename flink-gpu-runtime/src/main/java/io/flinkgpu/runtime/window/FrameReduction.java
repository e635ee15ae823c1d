package io.flinkgpu.runtime.window;

import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.SortKey;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/**
 * Describes one window function as an aggregate over the rows between two boundaries. A boundary's
 * keys may include the row's {@link #POSITION}.
 */
@Internal
public record FrameReduction(FrameBoundary start, FrameBoundary end, Reduction reduction)
        implements Serializable {
    /** The key of a BIGINT column that numbers the rows in their order. */
    public static final SortKey POSITION = new SortKey(-1, true, true);
}

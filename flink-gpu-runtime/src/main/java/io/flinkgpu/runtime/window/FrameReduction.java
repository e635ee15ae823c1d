package io.flinkgpu.runtime.window;

import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.SortKey;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/**
 * Reduces, for each row, the rows between two boundaries. Their keys may name the {@link
 * #POSITION}.
 */
@Internal
public record FrameReduction(FrameBoundary start, FrameBoundary end, Reduction reduction)
        implements Serializable {
    /** The key of a BIGINT column that numbers the rows in their order. */
    public static final SortKey POSITION = new SortKey(-1, true, true);
}

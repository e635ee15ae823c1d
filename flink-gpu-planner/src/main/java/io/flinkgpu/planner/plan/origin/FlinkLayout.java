package io.flinkgpu.planner.plan.origin;

import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** The distribution of a node's rows in Flink's plan, and their order within each task. */
@Internal
public record FlinkLayout(Kind distribution, List<SortKey> order) {
    /** Flink's distributions. */
    public enum Kind {
        ANY,
        SINGLE,
        BROADCAST,
        /** By Flink's hash or by ranges, neither of which an engine computes. */
        PARTITIONED
    }

    public boolean isSingle() {
        return distribution == Kind.SINGLE;
    }

    /** The part of the promise that a GPU node can use, which is only that of rows in one task. */
    public Layout usable() {
        return isSingle()
                ? new Layout(Distribution.SINGLE, order)
                : Layout.unordered(Distribution.ANY);
    }
}

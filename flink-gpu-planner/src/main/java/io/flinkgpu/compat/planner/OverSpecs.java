package io.flinkgpu.compat.planner;

import io.flinkgpu.compat.Reflection;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;

/** Reads the windows and constants of an OVER node, for which Flink has no getter. */
@Internal
public final class OverSpecs {
    private OverSpecs() {}

    public static OverSpec of(BatchPhysicalOverAggregate over) {
        return (OverSpec) Reflection.field(over.translateToExecNode(), "overSpec");
    }
}

package io.flinkgpu.planner.rule;

import java.lang.reflect.Field;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecOverAggregateBase;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;

/** Reads the windows and constants of an OVER node, for which Flink has no getter. */
@Internal
public final class OverSpecs {
    private OverSpecs() {}

    public static OverSpec of(BatchPhysicalOverAggregate over) {
        try {
            Field field = BatchExecOverAggregateBase.class.getDeclaredField("overSpec");
            field.setAccessible(true);
            return (OverSpec) field.get(over.translateToExecNode());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This version of Flink does not show its windows", e);
        }
    }
}

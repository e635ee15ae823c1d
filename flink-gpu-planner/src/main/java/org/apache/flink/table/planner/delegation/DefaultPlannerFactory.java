package org.apache.flink.table.planner.delegation;

import io.flinkgpu.hook.factory.UnshadedHook;
import org.apache.flink.annotation.Internal;

/** Stands in for the factory of Flink's unshaded planner. */
@Internal
public final class DefaultPlannerFactory extends UnshadedHook {}

package org.apache.flink.table.planner.loader;

import io.flinkgpu.hook.factory.LoaderHook;
import org.apache.flink.annotation.Internal;

/** Stands in for the factory of Flink's planner-loader. */
@Internal
public final class DelegatePlannerFactory extends LoaderHook {}

package io.flinkgpu.planner.plan;

import io.flinkgpu.GpuOptions;
import org.apache.flink.annotation.Internal;

/**
 * The job's options that the passes need, as plain values.
 *
 * @param mixedCluster whether only some workers have a GPU
 * @param runtimeFilters whether rows may be dropped early by the keys of a join or a top-N
 * @param broadcastBytes the largest build side to broadcast, or a negative number for none
 * @param sharesBroadcasts whether a broadcast reaches tasks as handles on one copy, and not as
 *     bytes for each
 * @param movesJoins whether a join may trade places with another
 */
@Internal
public record PlanOptions(
        GpuOptions.Placement placement,
        GpuOptions.Fallback fallback,
        boolean mixedCluster,
        boolean runtimeFilters,
        long broadcastBytes,
        boolean sharesBroadcasts,
        boolean movesJoins) {}

package io.flinkgpu.planner.workers;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.GpuResource;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.operators.ResourceSpec;
import org.apache.flink.api.common.resources.ExternalResource;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;

/**
 * The settings of a job for a cluster in which only some workers have a GPU. The job asks for
 * exactly two kinds of slot, since Flink reuses a slot only for an equal request, and holds an idle
 * one for most of a minute.
 */
@Internal
public final class MixedCluster {
    /** Only a resource that GPU workers lack keeps a task away from them. */
    static final String CPU_RESOURCE = "cpu-worker";

    private static final double MIN_SHARE = 0.001;

    /** Flink wants some of both. The external resources are what limits the tasks of a worker. */
    private static final double TOKEN_CORES = 0.001;

    private static final int TOKEN_HEAP_MEBIBYTES = 1;

    private final ResourceSpec gpuSlot;
    private final ResourceSpec cpuSlot;

    private MixedCluster(double share, ReadableConfig config) {
        if (!(share >= MIN_SHARE && share <= 1)) {
            throw new ValidationException(
                    "'%s' is %s. Give it a part of one GPU, from %s to 1."
                            .formatted(GpuOptions.MIXED_GPU_SHARE.key(), share, MIN_SHARE));
        }
        MemorySize managed = config.get(GpuOptions.MIXED_MANAGED_MEMORY);
        this.gpuSlot = slot(new ExternalResource(GpuResource.NAME, share), managed);
        this.cpuSlot = slot(new ExternalResource(CPU_RESOURCE, 1), managed);
    }

    /** Nothing unless the job has opted in. */
    public static Optional<MixedCluster> of(ReadableConfig config) {
        return config.getOptional(GpuOptions.MIXED_GPU_SHARE)
                .filter(share -> config.get(GpuOptions.ENABLED))
                .map(share -> new MixedCluster(share, config));
    }

    private static ResourceSpec slot(ExternalResource resource, MemorySize managed) {
        return ResourceSpec.newBuilder(TOKEN_CORES, TOKEN_HEAP_MEBIBYTES)
                .setManagedMemory(managed)
                .setExtendedResource(resource)
                .build();
    }

    ResourceSpec gpuSlot() {
        return gpuSlot;
    }

    ResourceSpec cpuSlot() {
        return cpuSlot;
    }

    /** Marks a stage's operator as one that needs a GPU. */
    public void needsGpu(Transformation<?> stage) {
        stage.setResources(gpuSlot, gpuSlot);
    }
}

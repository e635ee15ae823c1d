package io.flinkgpu.runtime;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;

/**
 * Gets the GPU ready ahead of a TaskManager's first task. It unpacks and loads cuDF's native
 * libraries while the TaskManager starts. That takes none of the GPU's memory, and does nothing on
 * a machine without a driver. The engine itself starts early only {@link #expectJob for a job}.
 */
@Internal
public final class CudfPreloader implements AutoCloseable {
    private final Configuration config;
    private CompletableFuture<?> work;

    /** Starts at once, unless the cluster's options say that jobs do not use the GPU. */
    public CudfPreloader(Configuration config) {
        this.config = config;
        this.work =
                config.get(GpuOptions.ENABLED) && config.get(GpuOptions.ENGINE) != EngineChoice.HOST
                        ? CompletableFuture.runAsync(Prerequisites::cudfUnavailableReason)
                        : CompletableFuture.completedFuture(null);
    }

    /**
     * Says that this process is about to submit a job with GPU stages. If it has a TaskManager of
     * its own, as an embedded cluster does, the engine starts during the submission.
     */
    public static void expectJob(EngineChoice engine) {
        List<GpuRuntime> taskManagers = GpuRuntime.running();
        if (taskManagers.size() == 1 && Engines.ifStarted().isEmpty()) {
            taskManagers
                    .get(0)
                    .services()
                    .find(CudfPreloader.class)
                    .ifPresent(preloader -> preloader.start(engine));
        }
    }

    private synchronized void start(EngineChoice engine) {
        if (!GpuResource.choosesDevice(config)) {
            // The first task meets any failure again, and reports it.
            work =
                    work.thenRunAsync(() -> Engines.start(() -> config).prepare(engine))
                            .exceptionally(failure -> null);
        }
    }

    /** Waits, so that the process does not exit in the middle of a call to the driver. */
    @Override
    public synchronized void close() {
        work.join();
    }
}

package io.flinkgpu.runtime;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ReadableConfig;

/**
 * Unpacks and loads cuDF's native libraries while a TaskManager starts, so that its first task need
 * not wait for that. This takes none of the GPU's memory, and does nothing on a machine without a
 * driver.
 */
@Internal
public final class CudfPreloader implements AutoCloseable {
    private final CompletableFuture<?> loading;

    /** Starts at once, unless the cluster's options say that jobs do not use the GPU. */
    public CudfPreloader(ReadableConfig config) {
        this.loading =
                config.get(GpuOptions.ENABLED) && config.get(GpuOptions.ENGINE) != EngineChoice.HOST
                        ? CompletableFuture.runAsync(Prerequisites::cudfUnavailableReason)
                        : CompletableFuture.completedFuture(null);
    }

    /** Waits, so that the process does not exit in the middle of a call to the driver. */
    @Override
    public void close() {
        loading.join();
    }
}

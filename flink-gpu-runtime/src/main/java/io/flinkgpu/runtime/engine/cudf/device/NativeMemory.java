package io.flinkgpu.runtime.engine.cudf.device;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Frees device and pinned memory. Behind a stuck kernel or after a fatal error, that may never
 * return, so it is then left to a thread that nobody waits for.
 */
@Internal
public final class NativeMemory {
    private static final Executor CLOSER =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("flink-gpu-closer"));

    private static volatile boolean deviceLost;

    private NativeMemory() {}

    public static void free(AutoCloseable memory) {
        if (deviceLost) {
            CLOSER.execute(() -> IOUtils.closeQuietly(memory));
        } else {
            try {
                memory.close();
            } catch (Exception e) {
                ExceptionUtils.rethrow(e);
            }
        }
    }

    static boolean isDeviceLost() {
        return deviceLost;
    }

    public static void stopWaiting() {
        deviceLost = true;
    }
}

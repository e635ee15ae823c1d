package io.flinkgpu.runtime.engine;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.GpuOptions.Allocator;
import java.time.Duration;
import org.apache.flink.annotation.Internal;

/**
 * The options that say which GPU a process uses, and with how much memory.
 *
 * @param deviceBytes the device memory budget, or 0 for a share of what is free at the start
 * @param pinnedBytes the size of the pool of page-locked host memory, or 0 for none
 * @param decodeTimeout how long one call of a file reader may take
 */
@Internal
public record DeviceSettings(
        int deviceIndex,
        long deviceBytes,
        Allocator allocator,
        long pinnedBytes,
        Duration decodeTimeout) {
    public DeviceSettings {
        checkArgument(
                deviceIndex >= 0,
                "taskmanager.gpu.device-index is %s but cannot be negative",
                deviceIndex);
        checkArgument(deviceBytes >= 0 && pinnedBytes >= 0, "A memory budget cannot be negative");
        checkArgument(
                decodeTimeout.toMillis() > 0,
                "taskmanager.gpu.decode-timeout must be 1 ms or more");
    }
}

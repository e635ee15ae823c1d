package io.flinkgpu.runtime.engine.cudf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions.Allocator;
import io.flinkgpu.runtime.engine.DeviceSettings;
import java.lang.reflect.Method;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** The budget follows what other processes have left free on the GPU. */
class DeviceTest {
    private static final long MEBIBYTE = 1 << 20;

    @ParameterizedTest
    @CsvSource({"80000, 72000", "5000, 3976", "1500, 750"})
    void theDefaultLeavesRoomForTheDriver(long free, long budget) {
        assertThat(budget(0, Allocator.ASYNC, free)).isEqualTo(budget * MEBIBYTE);
    }

    @ParameterizedTest
    @EnumSource
    void aSizeThatIsFreeIsGranted(Allocator allocator) {
        assertThat(budget(5000, allocator, 5000)).isEqualTo(5000 * MEBIBYTE);
    }

    @ParameterizedTest
    @EnumSource(names = {"ASYNC", "POOL", "CUDA"})
    void moreThanIsFreeIsRefused(Allocator allocator) {
        assertThatThrownBy(() -> budget(5001, allocator, 5000))
                .hasMessageContainingAll("taskmanager.gpu.memory.size", "GPU 0", "free");
    }

    @ParameterizedTest
    @EnumSource(names = {"MANAGED", "MANAGED_POOL"})
    void unifiedMemoryIsNeverOversubscribed(Allocator allocator) {
        assertThat(budget(5001, allocator, 5000)).isEqualTo(3976 * MEBIBYTE);
    }

    private static long budget(long askedMebibytes, Allocator allocator, long freeMebibytes) {
        Method budget =
                ReflectionSupport.findMethod(
                                Device.class, "budget", DeviceSettings.class, long.class)
                        .orElseThrow();
        return (long)
                ReflectionSupport.invokeMethod(
                        budget,
                        null,
                        new DeviceSettings(0, askedMebibytes * MEBIBYTE, allocator, 0),
                        freeMebibytes * MEBIBYTE);
    }
}

package io.flinkgpu.runtime.engine.cudf.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions.Allocator;
import io.flinkgpu.runtime.engine.DeviceSettings;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Which GPUs are usable, and how the budget follows what other processes have left free on the GPU.
 */
class DeviceTest {
    private static final long MEBIBYTE = 1 << 20;
    private static final long GPU_MEBIBYTES = 81_000;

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
                .isInstanceOf(UnusableGpuException.class)
                .hasMessageContainingAll("taskmanager.gpu.memory.size", "GPU 0", "free");
    }

    @ParameterizedTest
    @EnumSource(names = {"MANAGED", "MANAGED_POOL"})
    void unifiedMemoryIsNeverOversubscribed(Allocator allocator) {
        assertThat(budget(5001, allocator, 5000)).isEqualTo(3976 * MEBIBYTE);
    }

    @ParameterizedTest
    @EnumSource
    void aGpuThatIsNearlyFullIsUnusable(Allocator allocator) {
        assertThatThrownBy(() -> budget(0, allocator, 700))
                .isInstanceOf(UnusableGpuException.class)
                .hasMessageContaining("GPU 0 has only 700 MiB free");
    }

    @Test
    void moreThanTheWholeGpuIsAnErrorInTheOptions() {
        assertThatThrownBy(() -> budget(GPU_MEBIBYTES + 1, Allocator.ASYNC, 5000))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("taskmanager.gpu.memory.size");
    }

    @ParameterizedTest
    @CsvSource({"70, 12", "75, 13", "90, 12", "120, 13"})
    void aGpuThatTheJarHasKernelsForIsUsable(int capability, int cuda) {
        assertThat(Device.tooOld(capability, cuda)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "61, 12, '6.1, and cuDF''s cuda12 jar needs 7.0 or later'",
        "61, 13, '6.1, and cuDF''s cuda13 jar needs 7.5 or later'",
        "70, 13, 'needs 7.5 or later (the cuda12 jar supports this GPU)'"
    })
    void anOlderOneIsNot(int capability, int cuda, String reason) {
        assertThat(Device.tooOld(capability, cuda)).get().asString().endsWith(reason);
    }

    private static long budget(long askedMebibytes, Allocator allocator, long freeMebibytes) {
        return Device.budget(
                new DeviceSettings(
                        0, askedMebibytes * MEBIBYTE, allocator, 0, Duration.ofMinutes(1)),
                freeMebibytes * MEBIBYTE,
                GPU_MEBIBYTES * MEBIBYTE);
    }
}

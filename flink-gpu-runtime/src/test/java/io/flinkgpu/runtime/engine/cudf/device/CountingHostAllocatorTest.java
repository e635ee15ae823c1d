package io.flinkgpu.runtime.engine.cudf.device;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rapids.cudf.HostMemoryBuffer;
import io.flinkgpu.runtime.memory.pool.HostMemory;
import io.flinkgpu.runtime.testing.TestContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CountingHostAllocatorTest {
    private final HostMemory host = new HostMemory(1L << 40, 0);
    private final CountingHostAllocator allocator = new CountingHostAllocator(host.account());

    @Test
    void pageableMemoryCountsUntilItsLastSliceIsClosed() {
        HostMemoryBuffer slice;
        try (HostMemoryBuffer buffer = allocator.allocate(1000, false)) {
            slice = buffer.slice(10, 20);
        }
        assertThat(host.usedBytes()).isEqualTo(1000);
        slice.close();
        assertThat(host.usedBytes()).isZero();
    }

    @Test
    @Tag("gpu")
    void onlyWhatThePinnedPoolHasNoRoomForCounts() {
        try (TestContext started = TestContext.cudf();
                HostMemoryBuffer pinned = allocator.allocate(1000, true);
                HostMemoryBuffer tooLarge = allocator.allocate(5L << 30, true)) {
            assertThat(host.usedBytes()).isEqualTo(tooLarge.getLength());
        }
        assertThat(host.usedBytes()).isZero();
    }
}

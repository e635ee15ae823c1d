package io.flinkgpu.runtime.engine.cudf.device;

import ai.rapids.cudf.DefaultHostMemoryAllocator;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.PinnedMemoryPool;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;

/**
 * Allocates cuDF's host buffers. It gives pinned memory while there is some, and otherwise pageable
 * memory that it counts against the host cap.
 */
final class CountingHostAllocator extends DefaultHostMemoryAllocator {
    private final HostMemoryAccount account;

    CountingHostAllocator(HostMemoryAccount account) {
        this.account = account;
    }

    @Override
    public HostMemoryBuffer allocate(long bytes, boolean preferPinned) {
        // A free that waits for a lost GPU holds the pool's lock.
        HostMemoryBuffer pinned =
                preferPinned && !NativeMemory.isDeviceLost()
                        ? PinnedMemoryPool.tryAllocate(bytes)
                        : null;
        if (pinned != null) {
            // The pool hands memory over in stream order: a copy that cuDF queued on another
            // thread may read it until the new owner's stream has caught up.
            Device.synchronize();
            return pinned;
        }
        // The pages take no memory until they are written, which is after the claim.
        HostMemoryBuffer pageable = super.allocate(bytes, false);
        account.claim(bytes);
        pageable.setEventHandler(
                references -> {
                    if (references == 0) {
                        account.onRelease(bytes);
                    }
                });
        return pageable;
    }
}

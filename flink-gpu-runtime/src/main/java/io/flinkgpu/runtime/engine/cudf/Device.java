package io.flinkgpu.runtime.engine.cudf;

import static org.apache.flink.util.Preconditions.checkArgument;
import static org.apache.flink.util.Preconditions.checkState;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaException;
import ai.rapids.cudf.CudaFatalException;
import ai.rapids.cudf.CudfColumnSizeOverflowException;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.DefaultHostMemoryAllocator;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.NvtxColor;
import ai.rapids.cudf.NvtxRange;
import ai.rapids.cudf.PinnedMemoryPool;
import ai.rapids.cudf.Rmm;
import ai.rapids.cudf.RmmAllocationMode;
import ai.rapids.cudf.RmmCudaMemoryResource;
import ai.rapids.cudf.RmmDeviceMemoryResource;
import ai.rapids.cudf.RmmLimitingResourceAdaptor;
import ai.rapids.cudf.RmmManagedMemoryResource;
import io.flinkgpu.GpuOptions.Allocator;
import io.flinkgpu.runtime.engine.DeviceSettings;
import io.flinkgpu.runtime.engine.Engine;
import org.apache.arrow.memory.OutOfMemoryException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The GPU of this process, and its device and pinned memory. */
final class Device {
    private static final Logger LOG = LoggerFactory.getLogger(Device.class);

    /** RMM's pools take only multiples of this. */
    private static final long ALIGNMENT = 256;

    /** The driver loads kernels and their stacks on first use, outside any pool. */
    private static final long MINIMUM_DRIVER_RESERVE = 1L << 30;

    /**
     * The pinned pool hands memory over in stream order: a copy that cuDF queued on another thread
     * may read it until the new owner's stream has caught up. cuDF's own allocator lets the CPU
     * write at once.
     */
    private static final class WaitingHostAllocator extends DefaultHostMemoryAllocator {
        @Override
        public HostMemoryBuffer allocate(long bytes, boolean preferPinned) {
            HostMemoryBuffer buffer = super.allocate(bytes, preferPinned);
            if (preferPinned) {
                synchronize();
            }
            return buffer;
        }
    }

    private Device() {}

    static int count() {
        return Cuda.getDeviceCount();
    }

    /** Selects the device and makes its pools. Returns the device memory budget. */
    static long open(DeviceSettings settings) {
        int index = settings.deviceIndex();
        checkArgument(
                index < count(),
                "taskmanager.gpu.device-index is %s, but this process sees %s GPUs, numbered from 0",
                index,
                count());
        checkState(
                !Rmm.isInitialized(),
                "Other code in this JVM has already set up cuDF's memory. Remove it, or set table.gpu.engine to 'host'.");
        Cuda.setDevice(index);
        Cuda.freeZero();
        long pinnedBytes = aligned(settings.pinnedBytes());
        openPinnedPool(pinnedBytes, index);
        long budget = aligned(budget(settings, Cuda.memGetInfo().free));
        try {
            openDevicePool(settings.allocator(), budget);
        } catch (RuntimeException | OutOfMemoryError e) {
            throw new IllegalStateException(
                    "The '"
                            + settings.allocator()
                            + "' allocator cannot reserve "
                            + readable(budget)
                            + " on GPU "
                            + index
                            + ". Lower taskmanager.gpu.memory.size or choose another taskmanager.gpu.memory.allocator.",
                    e);
        }
        LOG.info(
                "cuDF runs on GPU {} with {} from the '{}' allocator and {} of pinned memory",
                index,
                readable(budget),
                settings.allocator(),
                readable(pinnedBytes));
        return budget;
    }

    private static long budget(DeviceSettings settings, long freeBytes) {
        long share =
                Math.max(
                        freeBytes / 2,
                        freeBytes - Math.max(freeBytes / 10, MINIMUM_DRIVER_RESERVE));
        long asked = settings.deviceBytes();
        if (asked == 0) {
            return share;
        }
        if (asked <= freeBytes) {
            return asked;
        }
        String problem =
                "taskmanager.gpu.memory.size is "
                        + readable(asked)
                        + ", but GPU "
                        + settings.deviceIndex()
                        + " has "
                        + readable(freeBytes)
                        + " free";
        checkArgument(
                settings.allocator() == Allocator.MANAGED
                        || settings.allocator() == Allocator.MANAGED_POOL,
                "%s. Lower it, or leave it unset.",
                problem);
        LOG.warn(
                "{}. Using {}, since the driver would page the excess to host memory.",
                problem,
                readable(share));
        return share;
    }

    private static void openDevicePool(Allocator allocator, long budget) {
        switch (allocator) {
            case ASYNC -> Rmm.initialize(RmmAllocationMode.CUDA_ASYNC, null, budget);
            case POOL -> Rmm.initialize(RmmAllocationMode.POOL, null, budget);
            case MANAGED_POOL ->
                    Rmm.initialize(
                            RmmAllocationMode.POOL | RmmAllocationMode.CUDA_MANAGED_MEMORY,
                            null,
                            budget);
            case CUDA -> limit(new RmmCudaMemoryResource(), budget);
            case MANAGED -> limit(new RmmManagedMemoryResource(), budget);
        }
    }

    /** {@link Rmm#initialize} puts no limit on a resource that has no pool. */
    private static void limit(RmmDeviceMemoryResource resource, long budget) {
        Rmm.setCurrentDeviceResource(
                new RmmLimitingResourceAdaptor<>(resource, budget, ALIGNMENT), null, false);
    }

    private static void openPinnedPool(long bytes, int deviceIndex) {
        try {
            if (bytes > 0 && !PinnedMemoryPool.isInitialized()) {
                PinnedMemoryPool.initialize(bytes, deviceIndex, true);
                // The pool is made on another thread; this waits for it.
                checkState(PinnedMemoryPool.isInitialized());
                DefaultHostMemoryAllocator.set(new WaitingHostAllocator());
            }
        } catch (RuntimeException e) {
            throw new IllegalStateException(
                    "Cannot pin "
                            + readable(bytes)
                            + " of host memory. Lower taskmanager.gpu.host-memory.size and restart the process.",
                    e);
        }
    }

    static void bindThread() {
        Cuda.autoSetDevice();
    }

    static void synchronize() {
        Cuda.DEFAULT_STREAM.sync();
    }

    /** An NVTX range, if the JVM has {@code -Dai.rapids.cudf.nvtx.enabled=true}. */
    static Engine.Trace trace(String name) {
        return new NvtxRange(name, NvtxColor.GREEN)::close;
    }

    static long allocatedBytes() {
        return Rmm.getTotalBytesAllocated();
    }

    /** A column past cuDF's or Arrow's size limit counts, since splitting the input mends all. */
    static boolean isOutOfMemory(Throwable failure) {
        if (failure instanceof CudaException cuda) {
            return cuda.getCudaError() == CudaException.CudaError.cudaErrorMemoryAllocation;
        }
        String message = String.valueOf(failure.getMessage());
        return failure instanceof CudfColumnSizeOverflowException
                || failure instanceof OutOfMemoryException
                || (failure instanceof OutOfMemoryError
                        && message.startsWith("Could not allocate native memory"))
                || (failure instanceof CudfException
                        && (message.contains("bad_alloc")
                                || message.contains("cudaErrorMemoryAllocation")));
    }

    /** cuDF has found that the error sticks to the process's CUDA context. */
    static boolean isFatal(Throwable failure) {
        return failure instanceof CudaFatalException;
    }

    private static long aligned(long bytes) {
        return bytes / ALIGNMENT * ALIGNMENT;
    }

    private static String readable(long bytes) {
        return (bytes >> 20) + " MiB";
    }
}

package io.flinkgpu.runtime.engine.cudf.device;

import static org.apache.flink.util.Preconditions.checkArgument;
import static org.apache.flink.util.Preconditions.checkState;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaException;
import ai.rapids.cudf.CudaFatalException;
import ai.rapids.cudf.CudaMemInfo;
import ai.rapids.cudf.CudfColumnSizeOverflowException;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.DefaultHostMemoryAllocator;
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
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.DeviceSettings;
import io.flinkgpu.runtime.engine.Engine;
import java.util.Optional;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the GPU of this process, sets up its pools of device and pinned memory, and classifies its
 * errors.
 */
@Internal
public final class Device {
    private static final Logger LOG = LoggerFactory.getLogger(Device.class);

    /** RMM's pools take only multiples of this. */
    private static final long ALIGNMENT = 256;

    /** The driver loads kernels and their stacks on first use, outside any pool. */
    private static final long MINIMUM_DRIVER_RESERVE = 1L << 30;

    /** The oldest compute capabilities that cuDF's two jars have kernels for. */
    private static final int OLDEST_FOR_CUDA_12 = 70;

    private static final int OLDEST_FOR_CUDA_13 = 75;

    private Device() {}

    /**
     * Why no GPU here can run cuDF. It creates no CUDA context, and so can ask only the default GPU
     * for its age. Where there are several, {@link #open} asks the one that is chosen.
     */
    public static Optional<String> unavailableReason() {
        return switch (Cuda.getDeviceCount()) {
            case 0 -> Optional.of("CUDA sees no GPU");
            case 1 -> tooOld();
            default -> Optional.empty();
        };
    }

    private static Optional<String> tooOld() {
        return tooOld(
                Cuda.getComputeCapabilityMajor() * 10 + Cuda.getComputeCapabilityMinor(),
                Cuda.getRuntimeVersion() / 1000);
    }

    /**
     * @param capability such as 75 for compute capability 7.5
     * @param cuda the major version of CUDA that cuDF's jar was built with
     */
    static Optional<String> tooOld(int capability, int cuda) {
        int needed = cuda >= 13 ? OLDEST_FOR_CUDA_13 : OLDEST_FOR_CUDA_12;
        if (capability >= needed) {
            return Optional.empty();
        }
        return Optional.of(
                "the GPU has compute capability %s, and cuDF's cuda%s jar needs %s or later%s"
                        .formatted(
                                capability / 10.0,
                                cuda,
                                needed / 10.0,
                                capability >= OLDEST_FOR_CUDA_12
                                        ? " (the cuda12 jar supports this GPU)"
                                        : ""));
    }

    /**
     * Selects the device and makes its pools. Returns the device memory budget.
     *
     * @throws UnusableGpuException if the options are valid, and the GPU cannot be had
     */
    public static long open(DeviceSettings settings, HostMemoryAccount account) {
        int index = settings.deviceIndex();
        int count = Cuda.getDeviceCount();
        checkArgument(
                index < count,
                "taskmanager.gpu.device-index is %s, but this process sees %s GPUs, numbered from 0",
                index,
                count);
        if (Rmm.isInitialized()) {
            throw new UnusableGpuException(
                    "other code in this JVM has already set up cuDF's memory");
        }
        CudaMemInfo memory = select(index);
        long budget = aligned(budget(settings, memory.free, memory.total));
        try {
            openDevicePool(settings.allocator(), budget);
        } catch (RuntimeException | OutOfMemoryError e) {
            throw new UnusableGpuException(
                    "the '%s' allocator cannot reserve %s on GPU %s; if processes share it, set taskmanager.gpu.memory.size for each"
                            .formatted(settings.allocator(), readable(budget), index),
                    e);
        }
        long pinnedBytes = aligned(settings.pinnedBytes());
        openPinnedPool(pinnedBytes, index);
        DefaultHostMemoryAllocator.set(new CountingHostAllocator(account));
        DecodeWatchdog.start(settings.decodeTimeout());
        LOG.info(
                "cuDF runs on GPU {} with {} from the '{}' allocator and {} of pinned memory",
                index,
                readable(budget),
                settings.allocator(),
                readable(pinnedBytes));
        return budget;
    }

    /** Creates the process's CUDA context, which itself takes some hundred megabytes. */
    private static CudaMemInfo select(int index) {
        try {
            Cuda.setDevice(index);
            Cuda.freeZero();
            Optional<String> tooOld = tooOld();
            if (tooOld.isPresent()) {
                throw new UnusableGpuException(tooOld.get());
            }
            return Cuda.memGetInfo();
        } catch (CudaException | CudfException | OutOfMemoryError e) {
            throw new UnusableGpuException(
                    "GPU "
                            + index
                            + " does not accept this process; another may have filled it, or hold it in exclusive mode",
                    e);
        }
    }

    static long budget(DeviceSettings settings, long freeBytes, long totalBytes) {
        long asked = settings.deviceBytes();
        if (asked == 0) {
            return defaultBudget(settings.deviceIndex(), freeBytes);
        }
        if (asked <= freeBytes) {
            return asked;
        }
        String problem =
                "taskmanager.gpu.memory.size is %s, but GPU %s has %s free of %s"
                        .formatted(
                                readable(asked),
                                settings.deviceIndex(),
                                readable(freeBytes),
                                readable(totalBytes));
        if (settings.allocator() != Allocator.MANAGED
                && settings.allocator() != Allocator.MANAGED_POOL) {
            checkArgument(asked <= totalBytes, "%s. Lower it, or leave it unset.", problem);
            throw new UnusableGpuException(problem);
        }
        long budget = defaultBudget(settings.deviceIndex(), freeBytes);
        LOG.warn(
                "{}. Using {}, since the driver would page the excess to host memory.",
                problem,
                readable(budget));
        return budget;
    }

    private static long defaultBudget(int index, long freeBytes) {
        if (freeBytes < MINIMUM_DRIVER_RESERVE) {
            throw new UnusableGpuException(
                    "GPU %s has only %s free; if processes share it, set taskmanager.gpu.memory.size for each"
                            .formatted(index, readable(freeBytes)));
        }
        return Math.max(
                freeBytes / 2, freeBytes - Math.max(freeBytes / 10, MINIMUM_DRIVER_RESERVE));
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
            }
        } catch (RuntimeException e) {
            Rmm.shutdown();
            throw new UnusableGpuException(
                    readable(bytes)
                            + " of host memory cannot be pinned; lower taskmanager.gpu.host-memory.size and restart the process",
                    e);
        }
    }

    public static void synchronize() {
        DecodeWatchdog.check();
        Cuda.DEFAULT_STREAM.sync();
    }

    /** An NVTX range, if the JVM has {@code -Dai.rapids.cudf.nvtx.enabled=true}. */
    public static Engine.Trace trace(String name) {
        return new NvtxRange(name, NvtxColor.GREEN)::close;
    }

    public static long allocatedBytes() {
        return Rmm.getTotalBytesAllocated();
    }

    /** A column past cuDF's or Arrow's size limit counts, since splitting the input mends all. */
    public static boolean isOutOfMemory(Throwable failure) {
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

    /** cuDF has found that the error sticks to the process's CUDA context, or a kernel is stuck. */
    public static boolean isFatal(Throwable failure) {
        return failure instanceof CudaFatalException
                || failure instanceof DecodeWatchdog.ExpiredException;
    }

    private static long aligned(long bytes) {
        return bytes / ALIGNMENT * ALIGNMENT;
    }

    private static String readable(long bytes) {
        return (bytes >> 20) + " MiB";
    }
}

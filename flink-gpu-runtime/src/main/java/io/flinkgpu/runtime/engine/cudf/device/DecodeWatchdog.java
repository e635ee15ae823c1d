package io.flinkgpu.runtime.engine.cudf.device;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaFatalException;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.Table;
import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.batch.Scope;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.TimeUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives cuDF's file readers a deadline. On some damaged pages their kernels never end: for example,
 * when a page has fewer definition levels than its header says. Nothing interrupts the thread that
 * waits for such a kernel, so readers run on threads that a task can leave behind.
 *
 * <p>Other threads get stuck behind the kernel too, since cuDF shares streams among its readers and
 * some CUDA calls wait for the whole device. CUDA cannot cancel a kernel, but an illegal access
 * ends all kernels of the process and fails every call that waits. So after the deadline this class
 * makes one, and the GPU is lost as after any fatal error.
 */
@Internal
public final class DecodeWatchdog {
    private static final Logger LOG = LoggerFactory.getLogger(DecodeWatchdog.class);

    /** Aligned, not null, and never mapped. */
    private static final long ILLEGAL_ADDRESS = 256;

    /** An attempt can itself get stuck behind the kernel. The next then has another stream. */
    private static final int STOP_ATTEMPTS = 20;

    private static final long STOP_INTERVAL_MILLISECONDS = 250;

    private static final Executor THREADS =
            Executors.newCachedThreadPool(new ExecutorThreadFactory("flink-gpu-decoder"));

    private static volatile Duration timeout = GpuOptions.DECODE_TIMEOUT.defaultValue();
    private static volatile boolean expired;
    private static volatile boolean stopped;

    private DecodeWatchdog() {}

    /** Also loads the kernel of the illegal access, since loading waits for running kernels. */
    static void start(Duration decodeTimeout) {
        timeout = decodeTimeout;
        try (DeviceMemoryBuffer legal = DeviceMemoryBuffer.allocate(Integer.BYTES)) {
            access(legal);
        }
    }

    /**
     * Runs a reader over its input, and waits for its work on the device. Like the reader itself,
     * it ignores interrupts. The caller closes the table, and may close the input at once.
     */
    public static Table read(Supplier<Table> reader, HostMemoryBuffer... input) {
        check();
        Scope references = new Scope();
        for (HostMemoryBuffer buffer : input) {
            buffer.incRefCount();
            references.own(buffer);
        }
        try {
            return CompletableFuture.supplyAsync(() -> finish(reader, references), THREADS)
                    .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof TimeoutException) {
                expire();
                throw new ExpiredException();
            }
            ExceptionUtils.rethrow(ExceptionUtils.stripCompletionException(e));
            throw e;
        }
    }

    private static Table finish(Supplier<Table> reader, Scope input) {
        try (input;
                Scope scope = new Scope()) {
            Table table;
            try {
                table = scope.own(reader.get());
            } finally {
                // Even after a failure, copies out of the input may still be queued.
                Device.synchronize();
            }
            scope.transfer();
            return table;
        }
    }

    /** Keeps the calling thread from waiting behind a stuck kernel. */
    static void check() {
        if (expired) {
            throw new ExpiredException();
        }
    }

    private static synchronized void expire() {
        if (!expired) {
            expired = true;
            NativeMemory.stopWaiting();
            for (int i = 1; i <= STOP_ATTEMPTS; i++) {
                CompletableFuture.delayedExecutor(
                                i * STOP_INTERVAL_MILLISECONDS, TimeUnit.MILLISECONDS, THREADS)
                        .execute(DecodeWatchdog::stopKernels);
            }
        }
    }

    private static void stopKernels() {
        if (stopped) {
            return;
        }
        // Without an RMM buffer behind it, closing this frees nothing.
        try (DeviceMemoryBuffer illegal =
                DeviceMemoryBuffer.fromRmm(ILLEGAL_ADDRESS, Integer.BYTES, 0)) {
            access(illegal);
        } catch (CudaFatalException e) {
            stopped = true;
            LOG.info("Stopped this process's kernels on the GPU");
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.info("An attempt to stop this process's kernels on the GPU failed", e);
        }
    }

    private static void access(DeviceMemoryBuffer memory) {
        try (ColumnView view = ColumnView.fromDeviceBuffer(memory, 0, DType.INT32, 1)) {
            view.abs().close();
            Cuda.DEFAULT_STREAM.sync();
        }
    }

    /** A reader has passed its deadline, which is fatal to the engine. */
    static final class ExpiredException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        ExpiredException() {
            super(
                    "decoding did not end within %s, which is %s"
                            .formatted(
                                    GpuOptions.DECODE_TIMEOUT.key(),
                                    TimeUtils.formatWithHighestUnit(timeout)));
        }
    }
}

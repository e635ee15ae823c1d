package io.flinkgpu.adapter;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.service.Services;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;

/**
 * Copies one piece of a batch to or from the engine on another thread, while the task converts the
 * piece before or after it.
 *
 * <p>That thread has no permit and makes no room. If its allocation fails, the task repeats the
 * copy itself, with spilling.
 */
@Internal
public final class AsyncTransfer implements AutoCloseable {
    /** Large enough to reach the speed of the bus, and small enough for every task to hold two. */
    private static final long MAX_PIECE_BYTES = 16L << 20;

    /** Shared, because each new thread costs a new CUDA stream. Idle threads end. */
    private static final class CopyThreads {
        final Executor pool = Executors.newCachedThreadPool(AsyncTransfer::newThread);
    }

    private final TaskMemory memory;
    private final Batch source;
    private final BiFunction<Engine, Batch, Batch> copy;
    private final Reservation reservation;
    private final CompletableFuture<Batch> result;
    private boolean claimed;

    /**
     * Takes over the source and the host memory reserved for the piece, and starts the copy.
     *
     * @param copy {@link Engine#upload} or {@link Engine#download}
     */
    AsyncTransfer(
            TaskMemory memory,
            Batch source,
            BiFunction<Engine, Batch, Batch> copy,
            Reservation reservation) {
        this.memory = memory;
        this.source = source;
        this.copy = copy;
        this.reservation = reservation;
        try {
            Engine engine = memory.engine();
            engine.synchronize();
            this.result = CompletableFuture.supplyAsync(() -> copyAndFreeSource(engine), threads());
        } catch (RuntimeException | Error e) {
            source.close();
            reservation.close();
            throw e;
        }
    }

    /** The bytes that a task moves in one copy. */
    public static long pieceBytes(TaskMemory memory) {
        return Math.min(memory.targetBatchBytes(), MAX_PIECE_BYTES);
    }

    /** Whether the engine's copies take time. The host engine's move nothing. */
    static boolean isWorthwhileOn(Engine engine) {
        return engine.kind() != EngineKind.HOST;
    }

    /** Waits without the permit for the copy, which the caller closes. */
    Batch await() {
        checkState(!claimed, "The copy is taken");
        memory.releasePermit();
        claimed = true;
        try {
            return result.join();
        } catch (CompletionException e) {
            Throwable failure = requireNonNull(e.getCause());
            if (!memory.engine().isOutOfMemory(failure)) {
                ExceptionUtils.rethrow(failure);
            }
            return memory.retry(() -> copy.apply(memory.engine(), source));
        }
    }

    /** Waits for the other thread even when interrupted, since it reads the source. */
    @Override
    public void close() {
        try (reservation;
                source) {
            if (!claimed) {
                claimed = true;
                Batch unwanted = result.exceptionally(failure -> null).join();
                if (unwanted != null) {
                    unwanted.close();
                }
            }
        }
    }

    private Batch copyAndFreeSource(Engine engine) {
        try (Scope scope = new Scope()) {
            Batch copied = scope.own(copy.apply(engine, source));
            engine.synchronize();
            source.close();
            scope.transfer();
            return copied;
        }
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(work, "flink-gpu-transfer");
        thread.setDaemon(true);
        // The thread outlives the job that starts it, and must not keep that job's classes.
        thread.setContextClassLoader(AsyncTransfer.class.getClassLoader());
        return thread;
    }

    private static Executor threads() {
        return Services.ofProcess().get(CopyThreads.class, CopyThreads::new).pool;
    }
}

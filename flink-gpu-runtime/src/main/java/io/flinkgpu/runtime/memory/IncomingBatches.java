package io.flinkgpu.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Waits for batches that are being fetched from other processes. Waiting here, before the work that
 * leases them, keeps permits, leases and locks free while the network is slow. Thread-safe.
 */
@Internal
public final class IncomingBatches {
    private final CompletableFuture<Void> all;

    private IncomingBatches(CompletableFuture<Void> all) {
        this.all = all;
    }

    /** Demands every batch, and borrows none beyond this call. */
    public static IncomingBatches of(List<SpillableBatch> batches) {
        CompletableFuture<?>[] each =
                batches.stream().map(SpillableBatch::demand).toArray(CompletableFuture<?>[]::new);
        CompletableFuture<Void> all = CompletableFuture.allOf(each);
        for (CompletableFuture<?> one : each) {
            one.whenComplete(
                    (result, failure) -> {
                        if (failure != null) {
                            all.completeExceptionally(failure);
                        }
                    });
        }
        return new IncomingBatches(all);
    }

    public boolean hasFailed() {
        return all.isCompletedExceptionally();
    }

    /** Returns when all have arrived, or throws at the first failure. Waits without the permit. */
    public void await(TaskMemory task) {
        if (!all.isDone()) {
            task.releasePermit();
        }
        try {
            all.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FlinkRuntimeException(
                    "Interrupted while waiting for blocks of an exchange", e);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            throw new FlinkRuntimeException(cause.getMessage(), cause);
        }
    }
}

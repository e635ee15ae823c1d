package io.flinkgpu.runtime.memory.pool;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.memory.Reservation;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Counts bytes against a limit. Thread-safe. */
final class ByteBudget {
    private long limit;
    private long used;

    ByteBudget(long limit) {
        this.limit = limit;
    }

    /** Claims the bytes from both budgets, or from neither. */
    static Optional<Reservation> tryReserve(long bytes, ByteBudget first, ByteBudget second) {
        checkArgument(bytes >= 0, "Cannot reserve %s bytes", bytes);
        if (!first.tryTake(bytes)) {
            return Optional.empty();
        }
        if (!second.tryTake(bytes)) {
            first.giveBack(bytes);
            return Optional.empty();
        }
        AtomicBoolean closed = new AtomicBoolean();
        return Optional.of(
                () -> {
                    if (closed.compareAndSet(false, true)) {
                        first.giveBack(bytes);
                        second.giveBack(bytes);
                    }
                });
    }

    synchronized long limit() {
        return limit;
    }

    synchronized long used() {
        return used;
    }

    /** Lowers the limit. Claims already made stay valid. */
    synchronized void shrink(long bytes) {
        limit -= bytes;
    }

    private synchronized boolean tryTake(long bytes) {
        if (bytes > limit - used) {
            return false;
        }
        used += bytes;
        return true;
    }

    private synchronized void giveBack(long bytes) {
        used -= bytes;
    }
}

package io.flinkgpu.shuffle.remote.fetch;

import io.flinkgpu.shuffle.remote.format.HostFormat;
import io.flinkgpu.shuffle.remote.server.BlockServer;

/** Bounds the host memory that transfers from all peers are filling at once. Thread-safe. */
final class ReceiveBudget {
    /** Twice what one peer offers at once, so that a frozen one leaves room for the others. */
    private static final int BATCHES = 2 * BlockServer.OPEN_BATCHES;

    private static final long MIN_BYTES = 2 * BlockServer.MIN_OPEN_BYTES;

    private final HostFormat host;
    private long takenBytes;

    ReceiveBudget(HostFormat host) {
        this.host = host;
    }

    /**
     * Waits until the room is not full, and the host cap has the bytes to spare. A transfer that is
     * alone needs neither, so none is too large and none waits for anything but other transfers.
     */
    synchronized void take(long bytes, long targetBatchBytes) throws InterruptedException {
        while (takenBytes >= Math.max(MIN_BYTES, BATCHES * targetBatchBytes)
                // The transfers let in last may not have allocated yet.
                || (takenBytes > 0 && !host.account().hasRoomToSpare(takenBytes + bytes))) {
            wait();
        }
        takenBytes += bytes;
    }

    synchronized void release(long bytes) {
        takenBytes -= bytes;
        notifyAll();
    }
}

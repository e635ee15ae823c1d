package io.flinkgpu.shuffle.remote.server;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.shuffle.remote.format.BlockFormat.Outgoing;
import io.flinkgpu.shuffle.remote.format.HostFormat;
import io.flinkgpu.shuffle.remote.format.WireBlocks;
import io.flinkgpu.shuffle.remote.protocol.BlockRequest;
import io.flinkgpu.shuffle.remote.protocol.ReplyStatus;
import io.flinkgpu.shuffle.transport.BlockTransport.Response;
import io.flinkgpu.shuffle.transport.Chunk;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.runtime.io.compression.BlockCompressor;
import org.apache.flink.runtime.io.compression.Lz4BlockCompressor;

/**
 * The server's side of one transfer. It keeps packed copies of some blocks while a reader takes
 * them chunk by chunk. Thread-safe.
 */
final class ServedTransfer implements AutoCloseable {
    private static final Duration CHUNK_PATIENCE = Duration.ofMillis(50);

    /** Leaves room in a chunk for LZ4's worst case. */
    private static final int COMPRESSED_READ_BYTES = HostFormat.CHUNK_BYTES / 64 * 63;

    /** LZ4 has to save at least this share to be worth its time. */
    private static final double LEAST_SAVING = 0.1;

    private final WireBlocks<Outgoing> run;
    private final Runnable onClose;
    private long position;
    private boolean compressible;
    private boolean closed;
    private volatile long lastUse = System.nanoTime();

    /** Takes over the run. */
    ServedTransfer(WireBlocks<Outgoing> run, Runnable onClose) {
        this.run = run;
        this.onClose = onClose;
        this.compressible = run.format() instanceof HostFormat;
    }

    boolean isIdleFor(Duration time) {
        return System.nanoTime() - lastUse > time.toNanos();
    }

    synchronized Response read(BlockRequest.Read request) throws InterruptedException {
        if (closed) {
            return Response.of(ReplyStatus.UNKNOWN.header(""));
        }
        lastUse = System.nanoTime();
        Optional<Chunk> free = run.format().outgoingChunks().tryTake(CHUNK_PATIENCE);
        if (free.isEmpty()) {
            return Response.of(ReplyStatus.BUSY.header(""));
        }
        try (Scope scope = new Scope()) {
            Chunk chunk = scope.own(free.get());
            boolean compress = request.compress() && compressible;
            int room =
                    Math.min(
                            request.maxBytes(),
                            compress ? COMPRESSED_READ_BYTES : chunk.memory().capacity());
            int length = (int) Math.min(room, run.length() - position);
            run.copy(position, chunk, length, Outgoing::copyTo);
            position += length;
            if (position == run.length()) {
                close();
            }
            Optional<Response> smaller = compress ? compressed(chunk, length) : Optional.empty();
            if (smaller.isPresent()) {
                return smaller.get();
            }
            scope.transfer();
            return new Response(ReplyStatus.OK.header(""), chunk, length);
        }
    }

    /** After one chunk that does not shrink, the rest of the transfer goes as it is. */
    private Optional<Response> compressed(Chunk plain, int length) {
        try (Scope scope = new Scope()) {
            Chunk target = scope.own(run.format().outgoingChunks().take());
            BlockCompressor lz4 = new Lz4BlockCompressor();
            int shrunk =
                    lz4.compress(
                            plain.view(length), 0, length, target.view(HostFormat.CHUNK_BYTES), 0);
            compressible = shrunk <= length * (1 - LEAST_SAVING);
            if (!compressible) {
                return Optional.empty();
            }
            scope.transfer();
            return Optional.of(new Response(ReplyStatus.COMPRESSED.header(""), target, shrunk));
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            try {
                run.close();
            } finally {
                onClose.run();
            }
        }
    }
}

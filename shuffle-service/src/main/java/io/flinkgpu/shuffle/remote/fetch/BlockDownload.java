package io.flinkgpu.shuffle.remote.fetch;

import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.shuffle.remote.format.BlockFormat;
import io.flinkgpu.shuffle.remote.format.BlockFormat.Incoming;
import io.flinkgpu.shuffle.remote.format.BlockFormats;
import io.flinkgpu.shuffle.remote.format.HostFormat;
import io.flinkgpu.shuffle.remote.format.WireBlocks;
import io.flinkgpu.shuffle.remote.protocol.BlockRequest;
import io.flinkgpu.shuffle.remote.protocol.ReplyStatus;
import io.flinkgpu.shuffle.remote.protocol.TransferManifest;
import io.flinkgpu.shuffle.transport.BlockTransport.Reply;
import io.flinkgpu.shuffle.transport.Chunk;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.runtime.io.compression.Lz4BlockDecompressor;
import org.jspecify.annotations.Nullable;

/**
 * Fetches some blocks from one peer for one task, on the calling thread, which takes no permit. A
 * block lands on the device while there is room, and otherwise in host memory or on disk.
 */
final class BlockDownload {
    private static final long MAX_PAUSE_MILLISECONDS = 50;

    /** A slow or frozen peer may hold all the device's chunks. */
    private static final Duration DEVICE_CHUNK_PATIENCE = Duration.ofSeconds(2);

    private final PeerRoute route;
    private final BlockFormats formats;
    private final ReceiveBudget budget;
    private final List<BlockFetch> group;
    private final Consumer<FetchStatistics> counter;
    private Optional<BlockFormat> device = Optional.empty();
    private @Nullable TransferManifest unfinished;
    private boolean answered;
    private long pauseMilliseconds = 1;

    BlockDownload(
            PeerRoute route,
            BlockFormats formats,
            ReceiveBudget budget,
            List<BlockFetch> group,
            Consumer<FetchStatistics> counter) {
        this.budget = budget;
        this.route = route;
        this.formats = formats;
        this.group = group;
        this.counter = counter;
    }

    /**
     * @param failed an earlier try by another route, whose open transfer would keep the peer busy
     * @throws IOException if the peer cannot be talked to
     */
    void run(@Nullable BlockDownload failed) throws IOException, InterruptedException {
        if (failed != null && failed.unfinished != null) {
            abandon(failed.unfinished);
        }
        Engine engine = group.get(0).memory().engine();
        if (route.transport().reachesDevice()) {
            device = formats.device(engine).filter(format -> !format.incomingChunks().isWornOut());
        }
        for (List<BlockFetch> wanted = wanted(); !wanted.isEmpty(); wanted = wanted()) {
            try {
                transfer(wanted);
            } catch (RuntimeException | Error e) {
                if (device.isEmpty() || !engine.isOutOfMemory(e)) {
                    throw e;
                }
                device = Optional.empty();
            }
        }
    }

    /** Whether a payload has come from the peer, which shows that the route works. */
    boolean wasAnswered() {
        return answered;
    }

    private List<BlockFetch> wanted() {
        return group.stream().filter(BlockFetch::isWanted).toList();
    }

    /** Ends some of the first fetches, or none if it is worth trying again. */
    private void transfer(List<BlockFetch> wanted) throws IOException, InterruptedException {
        TransferManifest manifest;
        try (Chunk target = formats.host().incomingChunks().take()) {
            Reply reply =
                    call(
                            new BlockRequest.Open(
                                    device.isPresent(),
                                    wanted.stream().map(fetch -> fetch.block().key()).toList()),
                            target);
            ReplyStatus status = ReplyStatus.of(reply.header());
            if (status == ReplyStatus.BUSY) {
                pause();
                return;
            }
            if (status != ReplyStatus.OK) {
                wanted.get(0).lose(refusal(reply));
                return;
            }
            answered = true;
            manifest = TransferManifest.read(target.view(reply.payloadBytes()), wanted.size());
        }
        if (manifest.onDevice() && device.isEmpty()) {
            throw new IOException("it offers device memory, which was not asked for");
        }
        long hostBytes = 0;
        if (!manifest.onDevice()) {
            hostBytes = manifest.entries().stream().mapToLong(TransferManifest.Entry::length).sum();
            budget.take(hostBytes, wanted.get(0).memory().targetBatchBytes());
        }
        try {
            receive(
                    manifest,
                    wanted.subList(0, manifest.entries().size()),
                    manifest.onDevice() ? device.get() : formats.host());
        } catch (IOException e) {
            unfinished = manifest;
            throw e;
        } catch (RuntimeException | Error e) {
            abandon(manifest);
            throw e;
        } finally {
            budget.release(hostBytes);
        }
    }

    private void receive(TransferManifest manifest, List<BlockFetch> fetches, BlockFormat format)
            throws IOException, InterruptedException {
        try (WireBlocks<Incoming> run = new WireBlocks<>(format)) {
            manifest.entries()
                    .forEach(entry -> run.add(format.allocate(entry.length(), entry.metadata())));
            long position = 0;
            long crossed = 0;
            while (position < run.length()) {
                if (fetches.stream().noneMatch(BlockFetch::isWanted)) {
                    abandon(manifest);
                    return;
                }
                try (Chunk chunk =
                        format.incomingChunks().tryTake(DEVICE_CHUNK_PATIENCE).orElse(null)) {
                    if (chunk == null) {
                        device = Optional.empty();
                        abandon(manifest);
                        return;
                    }
                    Reply reply =
                            call(
                                    new BlockRequest.Read(
                                            manifest.transfer(),
                                            chunk.memory().capacity(),
                                            route.compress()),
                                    chunk);
                    switch (ReplyStatus.of(reply.header())) {
                        case OK, COMPRESSED -> position += land(reply, chunk, run, position);
                        case BUSY -> pause();
                        case UNKNOWN -> {
                            // The server gave up waiting for this thread. The blocks are still
                            // there.
                            return;
                        }
                        default -> {
                            fetches.get(0).lose(refusal(reply));
                            abandon(manifest);
                            return;
                        }
                    }
                    crossed += reply.payloadBytes();
                }
            }
            boolean ucx = route.kind() == Transport.UCX;
            counter.accept(
                    new FetchStatistics(
                            fetches.size(),
                            1,
                            ucx ? 0 : crossed,
                            ucx ? crossed : 0,
                            manifest.onDevice() ? crossed : 0));
            for (int i = 0; i < fetches.size(); i++) {
                BlockFetch fetch = fetches.get(i);
                if (fetch.isWanted()) {
                    fetch.succeed(
                            run.wireBlocks()
                                    .get(i)
                                    .hold(
                                            fetch.memory(),
                                            fetch.block().rowCount(),
                                            fetch.block().types()));
                }
            }
        }
    }

    /** Returns how many bytes of the run the reply had. */
    private int land(Reply reply, Chunk chunk, WireBlocks<Incoming> run, long position)
            throws IOException {
        if (ReplyStatus.of(reply.header()) == ReplyStatus.OK) {
            return copy(chunk, reply.payloadBytes(), run, position);
        }
        try (Chunk plain = formats.host().incomingChunks().take()) {
            int length =
                    new Lz4BlockDecompressor()
                            .decompress(
                                    chunk.view(reply.payloadBytes()),
                                    0,
                                    reply.payloadBytes(),
                                    plain.view(HostFormat.CHUNK_BYTES),
                                    0);
            return copy(plain, length, run, position);
        }
    }

    private static int copy(Chunk chunk, int length, WireBlocks<Incoming> run, long position)
            throws IOException {
        if (length == 0 || length > run.length() - position) {
            throw new IOException(
                    "it sent "
                            + length
                            + " bytes where "
                            + (run.length() - position)
                            + " remained");
        }
        run.copy(position, chunk, length, Incoming::copyFrom);
        return length;
    }

    private void abandon(TransferManifest manifest) throws IOException {
        try (Chunk target = formats.host().incomingChunks().take()) {
            call(new BlockRequest.Close(manifest.transfer()), target);
        }
    }

    private Reply call(BlockRequest request, Chunk target) throws IOException {
        return route.transport().call(route.address(), request.encode(), target);
    }

    private static IOException refusal(Reply reply) {
        return new IOException(
                switch (ReplyStatus.of(reply.header())) {
                    case UNKNOWN -> "it has no such block";
                    case FAILED -> "it cannot read the block: " + ReplyStatus.words(reply.header());
                    default ->
                            "it does not understand the request; check that every TaskManager has the same flink-gpu jar";
                });
    }

    private void pause() throws InterruptedException {
        Thread.sleep(pauseMilliseconds);
        pauseMilliseconds = Math.min(2 * pauseMilliseconds, MAX_PAUSE_MILLISECONDS);
    }
}

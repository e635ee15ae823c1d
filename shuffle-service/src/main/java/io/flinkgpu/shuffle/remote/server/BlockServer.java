package io.flinkgpu.shuffle.remote.server;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.shuffle.remote.format.BlockFormat;
import io.flinkgpu.shuffle.remote.format.BlockFormat.Outgoing;
import io.flinkgpu.shuffle.remote.format.BlockFormats;
import io.flinkgpu.shuffle.remote.format.HostFormat;
import io.flinkgpu.shuffle.remote.format.WireBlocks;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.BlockRequest;
import io.flinkgpu.shuffle.remote.protocol.ReplyStatus;
import io.flinkgpu.shuffle.remote.protocol.TransferManifest;
import io.flinkgpu.shuffle.remote.server.BlockSource.Loan;
import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.BlockTransport.Response;
import io.flinkgpu.shuffle.transport.Chunk;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExecutorUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves stored blocks to other TaskManagers. It never waits for a reader: with no room for more
 * packed copies it says so, and it drops the copies of a reader that has gone silent. Thread-safe.
 */
@Internal
public final class BlockServer implements BlockTransport.Responder, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BlockServer.class);
    private static final int THREADS = 8;
    private static final int MAX_WAITING_REQUESTS = 1024;

    /** Open transfers hold this many batches' worth, and at least {@link #MIN_OPEN_BYTES}. */
    public static final int OPEN_BATCHES = 2;

    public static final long MIN_OPEN_BYTES = 32L << 20;

    private final BlockSource source;
    private final BlockFormats formats;
    private final Map<UUID, ServedTransfer> transfers = new ConcurrentHashMap<>();
    private final ThreadPoolExecutor threads =
            new ThreadPoolExecutor(
                    THREADS,
                    THREADS,
                    0,
                    TimeUnit.SECONDS,
                    new ArrayBlockingQueue<>(MAX_WAITING_REQUESTS),
                    new ExecutorThreadFactory("flink-gpu-block-server"));
    private final ScheduledExecutorService sweeper =
            Executors.newSingleThreadScheduledExecutor(
                    new ExecutorThreadFactory("flink-gpu-transfer-sweeper"));
    private final Duration timeout;
    private long openBytes;
    private long lastChange;

    /** Borrows the formats. */
    public BlockServer(BlockSource source, BlockFormats formats, Duration timeout) {
        this.source = source;
        this.formats = formats;
        this.timeout = timeout;
        long period = Math.max(1, timeout.toMillis() / 4);
        sweeper.scheduleWithFixedDelay(
                () ->
                        transfers.values().stream()
                                .filter(transfer -> transfer.isIdleFor(timeout))
                                .forEach(ServedTransfer::close),
                period,
                period,
                TimeUnit.MILLISECONDS);
    }

    /** How many transfers hold copies now. */
    public int openTransfers() {
        return transfers.size();
    }

    @Override
    public CompletableFuture<Response> respond(byte[] encoded, boolean reachesDevice) {
        Optional<BlockRequest> request = BlockRequest.decode(encoded);
        if (request.isEmpty()) {
            return CompletableFuture.completedFuture(bare(ReplyStatus.MALFORMED));
        }
        try {
            return CompletableFuture.supplyAsync(
                    () -> answer(request.get(), reachesDevice), threads);
        } catch (RejectedExecutionException overloaded) {
            return CompletableFuture.completedFuture(bare(ReplyStatus.BUSY));
        }
    }

    private Response answer(BlockRequest request, boolean reachesDevice) {
        try {
            if (request instanceof BlockRequest.Open open) {
                return open(open.blocks(), open.acceptsDevice() && reachesDevice);
            }
            if (request instanceof BlockRequest.Read read) {
                ServedTransfer transfer = transfers.get(read.transfer());
                return transfer == null ? bare(ReplyStatus.UNKNOWN) : transfer.read(read);
            }
            Optional.ofNullable(transfers.get(((BlockRequest.Close) request).transfer()))
                    .ifPresent(ServedTransfer::close);
            return bare(ReplyStatus.OK);
        } catch (InterruptedException | RuntimeException | Error e) {
            LOG.warn("Cannot serve a block", e);
            return Response.of(ReplyStatus.FAILED.header(e.toString()));
        }
    }

    private Response open(List<BlockKey> blocks, boolean mayUseDevice) throws InterruptedException {
        try (Scope scope = new Scope()) {
            WireBlocks<Outgoing> run = null;
            for (BlockKey block : blocks) {
                try (Loan loan = source.lend(block).orElse(null)) {
                    Optional<BlockFormat> device =
                            mayUseDevice && loan != null
                                    ? formats.device(loan.memory().engine())
                                            .filter(format -> !format.outgoingChunks().isWornOut())
                                    : Optional.empty();
                    if (loan == null
                            || !tryReserve(loan, device.isPresent() && isResident(loan), scope)) {
                        if (run == null) {
                            return bare(loan == null ? ReplyStatus.UNKNOWN : ReplyStatus.BUSY);
                        }
                        break;
                    }
                    if (run == null) {
                        run = scope.own(startRun(loan, device));
                    } else if (!extend(run, loan, device)) {
                        break;
                    }
                }
            }
            return publish(requireNonNull(run), scope);
        }
    }

    /** One block is always let through when nothing else is open, however large it is. */
    private synchronized boolean tryReserve(Loan loan, boolean onDevice, Scope owner) {
        long bytes = onDevice ? loan.batch().byteSize() : loan.batch().hostByteSize();
        long cap = Math.max(MIN_OPEN_BYTES, OPEN_BATCHES * loan.memory().targetBatchBytes());
        // Blocks that are still being packed are not in the host's account yet.
        boolean fits =
                openBytes + bytes <= cap
                        && (onDevice || formats.host().account().hasRoomToSpare(openBytes + bytes));
        if (openBytes > 0 && !fits) {
            // The sweeper frees only what has become a transfer, and readers would ask for ever.
            checkState(
                    !transfers.isEmpty() || System.nanoTime() - lastChange < timeout.toNanos(),
                    "Packing other blocks has taken longer than %s",
                    GpuOptions.SHUFFLE_TIMEOUT.key());
            return false;
        }
        lastChange = System.nanoTime();
        openBytes += bytes;
        owner.own(() -> release(bytes));
        return true;
    }

    private synchronized void release(long bytes) {
        lastChange = System.nanoTime();
        openBytes -= bytes;
    }

    private synchronized void forget(UUID transfer) {
        lastChange = System.nanoTime();
        transfers.remove(transfer);
    }

    private WireBlocks<Outgoing> startRun(Loan loan, Optional<BlockFormat> device)
            throws InterruptedException {
        Optional<Outgoing> onDevice = packOnDevice(loan, device);
        Outgoing wireBlock = onDevice.orElseGet(() -> packOnHost(loan));
        WireBlocks<Outgoing> run =
                new WireBlocks<>(onDevice.isPresent() ? device.orElseThrow() : formats.host());
        run.add(wireBlock);
        return run;
    }

    /** False if the block belongs in a transfer of another format. */
    private boolean extend(WireBlocks<Outgoing> run, Loan loan, Optional<BlockFormat> device)
            throws InterruptedException {
        if (run.format() != formats.host()) {
            Optional<Outgoing> wireBlock =
                    packOnDevice(loan, device.filter(format -> format == run.format()));
            wireBlock.ifPresent(run::add);
            return wireBlock.isPresent();
        }
        if (device.isPresent() && isResident(loan)) {
            return false;
        }
        try {
            run.add(packOnHost(loan));
            return true;
        } catch (RuntimeException e) {
            // A failure is reported for the first block of a request, as this one is going to be.
            LOG.debug("Cannot add a block to a transfer", e);
            return false;
        }
    }

    private static boolean isResident(Loan loan) {
        try (SpillableBatch.Lease lease = loan.batch().leaseIfResident().orElse(null)) {
            return lease != null;
        }
    }

    /** Empty if the block is spilled, or the device has no room for a copy or a chunk. */
    private static Optional<Outgoing> packOnDevice(Loan loan, Optional<BlockFormat> device)
            throws InterruptedException {
        if (device.isEmpty()) {
            return Optional.empty();
        }
        try {
            device.get().outgoingChunks().tryTake(Duration.ZERO).ifPresent(Chunk::close);
            Optional<Outgoing> wireBlock = device.get().pack(loan.batch());
            if (wireBlock.isPresent()
                    && wireBlock.get().metadata().length > TransferManifest.MAX_METADATA_BYTES) {
                wireBlock.get().close();
                return Optional.empty();
            }
            return wireBlock;
        } catch (RuntimeException | Error e) {
            if (loan.memory().engine().isOutOfMemory(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Queues for a permit only if other batches have to be spilled first. */
    private Outgoing packOnHost(Loan loan) {
        Supplier<Outgoing> work = () -> formats.host().pack(loan.batch()).orElseThrow();
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            if (loan.memory().engine().isOutOfMemory(e)) {
                return loan.memory().retry(work);
            }
            throw e;
        }
    }

    private Response publish(WireBlocks<Outgoing> run, Scope resources) {
        TransferManifest manifest =
                new TransferManifest(
                        UUID.randomUUID(),
                        run.format() != formats.host(),
                        run.wireBlocks().stream()
                                .map(
                                        wireBlock ->
                                                new TransferManifest.Entry(
                                                        wireBlock.length(), wireBlock.metadata()))
                                .toList());
        Chunk chunk = formats.host().outgoingChunks().take();
        ByteBuffer bytes = chunk.view(HostFormat.CHUNK_BYTES);
        manifest.write(bytes);
        Scope held = resources.transfer();
        held.own(() -> forget(manifest.transfer()));
        transfers.put(manifest.transfer(), new ServedTransfer(run, held::close));
        return new Response(ReplyStatus.OK.header(""), chunk, bytes.position());
    }

    private static Response bare(ReplyStatus status) {
        return Response.of(status.header(""));
    }

    /** Close the transports first. */
    @Override
    public void close() {
        ExecutorUtils.gracefulShutdown(5, TimeUnit.SECONDS, sweeper, threads);
        transfers.values().forEach(ServedTransfer::close);
    }
}

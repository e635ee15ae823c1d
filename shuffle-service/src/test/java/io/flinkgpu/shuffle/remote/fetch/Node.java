package io.flinkgpu.shuffle.remote.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import io.flinkgpu.shuffle.remote.format.BlockFormats;
import io.flinkgpu.shuffle.remote.format.cudf.DeviceFormats;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import io.flinkgpu.shuffle.remote.server.BlockServer;
import io.flinkgpu.shuffle.remote.server.BlockSource;
import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.BlockTransport.Responder;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ListenSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;

/** One end of a shuffle on loopback, with memory of its own. Closing it checks for leaks. */
final class Node implements BlockSource, AutoCloseable {
    static final List<LogicalType> TYPES =
            List.of(new BigIntType(), new VarCharType(VarCharType.MAX_LENGTH));

    /** Starts a transport. */
    interface Opener {
        BlockTransport open(ListenSettings listening, Responder responder) throws IOException;
    }

    /** What a reader throws where a task would name the producer's partition. */
    static final class Lost extends UncheckedIOException {
        private static final long serialVersionUID = 1L;

        Lost(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    final TestContext context;
    final BlockFormats formats;
    final BlockServer server;
    final BlockTransport transport;
    final BlockFetcher fetcher;

    /** Each request is answered once the future that this gives for it is done. */
    volatile Function<byte[], CompletableFuture<?>> delay =
            request -> CompletableFuture.completedFuture(null);

    volatile boolean compress;

    /** Routes to try before that to a peer's own address. */
    volatile List<PeerRoute> preferred = List.of();

    private final UUID token = UUID.randomUUID();
    private final List<SpillableBatch> stored = new CopyOnWriteArrayList<>();
    private final Transport kind;
    private boolean killed;

    Node(Transport kind, Opener opener, TestContext context, BlockFormats formats, Duration timeout)
            throws IOException {
        this.kind = kind;
        this.context = context;
        this.formats = formats;
        this.server = new BlockServer(this, formats, timeout);
        this.transport =
                opener.open(
                        new ListenSettings(InetAddress.getLoopbackAddress(), "0", timeout),
                        (request, reachesDevice) ->
                                delay.apply(request)
                                        .thenCompose(ready -> server.respond(request, true)));
        this.fetcher =
                new BlockFetcher(
                        formats,
                        peer ->
                                Stream.concat(
                                                preferred.stream(),
                                                Stream.of(
                                                        routeTo(
                                                                new InetSocketAddress(
                                                                        peer.host(),
                                                                        peer.tcpPort()))))
                                        .toList());
    }

    PeerRoute routeTo(InetSocketAddress address) {
        return new PeerRoute(kind, new OfferingDevice(transport), address, compress);
    }

    static List<List<Object>> rows(int first, int count, int width) {
        return IntStream.range(first, first + count)
                .mapToObj(
                        i ->
                                Arrays.<Object>asList(
                                        i % 7 == 3 ? null : (long) i,
                                        i % 5 == 2 ? null : i + "x".repeat(width)))
                .toList();
    }

    InetSocketAddress address() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), transport.port());
    }

    RemoteBlock store(List<List<Object>> rows) {
        TaskMemory memory = context.memory();
        SpillableBatch batch =
                memory.hold(memory.retry(() -> TestBatches.of(context.engine(), TYPES, rows)));
        stored.add(batch);
        return new RemoteBlock(
                new PeerAddress(address().getAddress().getHostAddress(), transport.port(), 0),
                new BlockKey(token, stored.size() - 1),
                batch.rowCount(),
                batch.byteSize(),
                TYPES,
                "reader",
                Lost::new);
    }

    SpillableBatch open(RemoteBlock block) {
        return fetcher.open(block, context.memory());
    }

    List<List<Object>> read(SpillableBatch handle) {
        TaskMemory memory = context.memory();
        try (SpillableBatch.Lease lease = memory.retry(() -> handle.lease(memory))) {
            return TestBatches.rows(context.engine(), lease.batch());
        }
    }

    List<List<Object>> fetch(RemoteBlock block) {
        try (SpillableBatch handle = open(block)) {
            return read(handle);
        }
    }

    @Override
    public Optional<Loan> lend(BlockKey key) {
        return key.token().equals(token)
                ? Optional.of(new Loan(stored.get(key.index()).share(), context.memory().fork()))
                : Optional.empty();
    }

    void kill() {
        if (!killed) {
            killed = true;
            transport.close();
        }
    }

    /** Everything but the check of the engine, which two nodes may share. */
    void stop() {
        kill();
        fetcher.close();
        server.close();
        formats.close();
        stored.forEach(SpillableBatch::close);
    }

    @Override
    public void close() {
        stop();
        context.close();
        assertThat(fetcher.bytesAhead()).isZero();
        assertThat(formats.host().wireBlockBytes()).isZero();
    }

    /** Leaves it to the formats whether there is a device. */
    private record OfferingDevice(BlockTransport transport) implements BlockTransport {
        @Override
        public int port() {
            return transport.port();
        }

        @Override
        public boolean reachesDevice() {
            return true;
        }

        @Override
        public Reply call(InetSocketAddress peer, byte[] request, Chunk target) throws IOException {
            return transport.call(peer, request, target);
        }

        @Override
        public void close() {}
    }

    /** The formats that a TaskManager uses. */
    static BlockFormats formats() {
        return new BlockFormats(() -> HostMemoryAccount.NONE, DeviceFormats::of);
    }
}

package io.flinkgpu.shuffle.remote.fetch;

import static io.flinkgpu.shuffle.remote.fetch.Node.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.memory.IncomingBatches;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.pool.HostMemory;
import io.flinkgpu.runtime.testing.TestContext;
import io.flinkgpu.shuffle.remote.format.BlockFormats;
import io.flinkgpu.shuffle.remote.format.HostFormat;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.BlockRequest;
import io.flinkgpu.shuffle.remote.protocol.ReplyStatus;
import io.flinkgpu.shuffle.remote.server.BlockServer;
import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.Chunk;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What fetching does over any transport. */
@Timeout(120)
abstract class FetchContract {
    static final Duration PATIENT = Duration.ofSeconds(60);
    private static final Duration IMPATIENT = Duration.ofSeconds(1);

    /** For a node that first gives up on something, and then must succeed on a busy machine. */
    private static final Duration BRISK = Duration.ofSeconds(5);

    private static final long BATCH_BYTES = 256 << 10;

    final Scope scope = new Scope();

    abstract Transport kind();

    abstract Node.Opener opener();

    @AfterEach
    void checkForLeaks() {
        scope.close();
    }

    @Test
    void aBlockOfSeveralChunksArrivesWholeAndCanBeReadAgain() throws IOException {
        List<List<Object>> rows = rows(0, 15_000, 1000);
        RemoteBlock block = node().store(rows);
        Node reader = node();
        assertThat(block.byteSize()).isGreaterThan(2L * HostFormat.CHUNK_BYTES);
        assertThat(reader.fetch(block)).isEqualTo(rows);
        assertThat(reader.fetch(block)).isEqualTo(rows);
        FetchStatistics traffic = reader.fetcher.traffic();
        assertThat(kind() == Transport.UCX ? traffic.ucxBytes() : traffic.tcpBytes())
                .isGreaterThan(block.byteSize());
        assertThat(traffic.deviceBytes()).isZero();
    }

    @Test
    void compressionShrinksWhatItCanAndPassesTheRest() throws IOException {
        Node holder = node();
        Node reader = node();
        reader.compress = true;
        List<List<Object>> regular = rows(0, 15_000, 1000);
        RemoteBlock block = holder.store(regular);
        assertThat(reader.fetch(block)).isEqualTo(regular);
        FetchStatistics traffic = reader.fetcher.traffic();
        assertThat(traffic.tcpBytes() + traffic.ucxBytes()).isLessThan(block.byteSize() / 4);

        Random random = new Random(1);
        List<List<Object>> noise =
                Stream.generate(
                                () ->
                                        List.<Object>of(
                                                random.nextLong(),
                                                new BigInteger(2000, random).toString(36)))
                        .limit(500)
                        .toList();
        assertThat(reader.fetch(holder.store(noise))).isEqualTo(noise);
    }

    @Test
    void smallBlocksTravelTogetherAndNothingTravelsUnasked() throws IOException {
        Node holder = node();
        Node reader = node();
        List<SpillableBatch> handles = openMany(holder, reader, 200, 10);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        holder.delay = request -> gate;
        IncomingBatches arrival = IncomingBatches.of(handles.subList(0, 150));
        gate.complete(null);
        arrival.await(reader.context.memory());
        for (int i = 0; i < 150; i++) {
            assertThat(reader.read(handles.get(i))).isEqualTo(rows(i, 10, 20));
        }
        assertThat(reader.fetcher.traffic().blocks()).isEqualTo(150);
        assertThat(reader.fetcher.traffic().transfers()).isLessThan(10);
    }

    @Test
    void readingAheadStopsAtTheCapAndADemandPassesIt() throws Exception {
        Node holder = node();
        Node reader = node(TestContext.host(64 << 20, BATCH_BYTES), Node.formats(), PATIENT);
        List<SpillableBatch> hoard = openMany(holder, reader, 30, 3000);
        hoard.forEach(SpillableBatch::prefetch);
        long cap = FetchQueue.BATCHES_AHEAD * BATCH_BYTES;
        await(() -> reader.fetcher.bytesAhead() > cap - hoard.get(29).byteSize());

        List<List<Object>> largerThanTheCap = rows(0, 3000, 1000);
        assertThat(reader.fetch(holder.store(largerThanTheCap))).isEqualTo(largerThanTheCap);
        assertThat(reader.fetcher.bytesAhead()).isLessThanOrEqualTo(cap);
        assertThat(reader.fetcher.traffic().blocks()).isLessThan(hoard.size());
        for (int i = hoard.size() - 1; i >= 0; i--) {
            assertThat(reader.read(hoard.get(i))).isEqualTo(rows(i, 3000, 20));
        }
        assertThat(reader.fetcher.traffic().blocks()).isEqualTo(hoard.size() + 1);
    }

    @Test
    void aFetchOutlivesTheTaskThatOpenedIt() throws IOException {
        RemoteBlock block = node().store(rows(0, 100, 5));
        Node reader = node();
        SpillableBatch shared;
        try (TaskMemory ended = reader.context.openTask();
                SpillableBatch own = reader.fetcher.open(block, ended)) {
            shared = scope.own(own.share());
        }
        assertThat(reader.read(shared)).isEqualTo(rows(0, 100, 5));
    }

    @Test
    void residentBlocksGoDeviceToDeviceAndSpilledOnesStayWhereTheyLie() throws IOException {
        Node holder =
                node(TestContext.host(1 << 20, BATCH_BYTES), on(new PretendDevice()), PATIENT);
        Node reader = node(TestContext.host(), on(new PretendDevice()), PATIENT);
        List<SpillableBatch> handles = openMany(holder, reader, 40, 3000);
        MemoryTotals before = holder.context.totals();
        long resident = holder.context.engine().allocatedBytes();
        assertThat(before.diskBytes()).isPositive();

        IncomingBatches.of(handles).await(reader.context.memory());
        for (int i = 0; i < handles.size(); i++) {
            assertThat(reader.read(handles.get(i))).isEqualTo(rows(i, 3000, 20));
        }
        FetchStatistics traffic = reader.fetcher.traffic();
        assertThat(traffic.deviceBytes())
                .isPositive()
                .isLessThan(traffic.tcpBytes() + traffic.ucxBytes());
        assertThat(holder.context.totals()).isEqualTo(before);
        assertThat(holder.context.engine().allocatedBytes()).isEqualTo(resident);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFullDeviceOnEitherSideMeansTheWayThroughTheHost(boolean readers) throws Exception {
        PretendDevice sending = new PretendDevice();
        PretendDevice receiving = new PretendDevice();
        (readers ? receiving : sending).full = true;
        Node holder = node(TestContext.host(), on(sending), PATIENT);
        Node reader = node(TestContext.host(), on(receiving), PATIENT);
        assertThat(reader.fetch(holder.store(rows(0, 100, 5)))).isEqualTo(rows(0, 100, 5));
        assertThat(reader.fetcher.traffic().deviceBytes()).isZero();
        assertThat(holder.server.openTransfers()).isZero();
    }

    @Test
    void aLocalFailureDoesNotBlameThePeer() throws IOException {
        RemoteBlock block = node().store(rows(0, 100, 5));
        BlockFormats exhausted =
                new BlockFormats(
                        () -> HostMemoryAccount.NONE,
                        engine -> {
                            throw new OutOfMemoryError("Java heap space");
                        });
        Node reader = node(TestContext.host(), exhausted, PATIENT);
        assertThatThrownBy(() -> reader.fetch(block))
                .hasRootCauseInstanceOf(OutOfMemoryError.class)
                .matches(
                        failure ->
                                ExceptionUtils.findThrowable(failure, Node.Lost.class).isEmpty());
    }

    @Test
    void aWrongTokenIsRefusedAndSpoilsNoOtherBlock() throws IOException {
        Node holder = node();
        Node reader = node();
        RemoteBlock block = holder.store(rows(0, 100, 5));
        RemoteBlock guess =
                new RemoteBlock(
                        block.peer(),
                        new BlockKey(UUID.randomUUID(), 0),
                        100,
                        1,
                        Node.TYPES,
                        "reader",
                        Node.Lost::new);
        assertLost(() -> reader.fetch(guess), "no such block");
        assertThat(reader.fetcher.traffic()).isEqualTo(FetchStatistics.NONE);
        assertThat(reader.fetch(block)).isEqualTo(rows(0, 100, 5));
    }

    @Test
    void malformedRequestsAreRefused() throws IOException {
        Node holder = node();
        Node reader = node();
        RemoteBlock block = holder.store(rows(0, 100, 5));
        byte[] valid = new BlockRequest.Open(false, List.of(block.key())).encode();
        byte[] hugeCount = ByteBuffer.wrap(valid.clone()).putInt(2, Integer.MAX_VALUE).array();
        for (byte[] request :
                List.of(
                        new byte[0],
                        new byte[] {9},
                        hugeCount,
                        Arrays.copyOf(valid, valid.length - 1),
                        Arrays.copyOf(valid, valid.length + 1),
                        new BlockRequest.Read(UUID.randomUUID(), -1, false).encode())) {
            assertThat(call(reader, holder, request)).isEqualTo(ReplyStatus.MALFORMED);
        }
        assertThat(
                        call(
                                reader,
                                holder,
                                new BlockRequest.Read(UUID.randomUUID(), 1, false).encode()))
                .isEqualTo(ReplyStatus.UNKNOWN);
        assertThatThrownBy(
                        () -> call(reader, holder, new byte[BlockTransport.MAX_MESSAGE_BYTES + 1]))
                .isInstanceOf(IOException.class)
                .hasMessageNotContaining("no answer");
        assertThat(holder.server.openTransfers()).isZero();
        assertThat(reader.fetch(block)).isEqualTo(rows(0, 100, 5));
    }

    @Test
    void aDeadPeerLosesItsBlocks() throws IOException {
        Node holder = node();
        Node reader = node();
        RemoteBlock block = holder.store(rows(0, 100, 5));
        assertThat(reader.fetch(block)).hasSize(100);
        holder.kill();
        assertLost(() -> reader.fetch(block), kind() + " to ");
        assertLost(() -> reader.fetch(block), kind() + " to ");
    }

    @Test
    void aFrozenPeerLosesItsBlocksAtTheDeadline() throws IOException {
        Node frozen = node();
        Node reader = node(TestContext.host(), Node.formats(), IMPATIENT);
        frozen.delay = request -> new CompletableFuture<>();
        List<SpillableBatch> handles = openMany(frozen, reader, 20, 10);
        IncomingBatches arrival = IncomingBatches.of(handles);
        assertLost(() -> arrival.await(reader.context.memory()), GpuOptions.SHUFFLE_TIMEOUT.key());
        assertLost(() -> reader.read(handles.get(19)), "no answer");
    }

    @Test
    void aSilentPeerHoldsUpNoOther() throws IOException {
        Node silent = node();
        Node reader = node();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        silent.delay = request -> gate;
        IncomingBatches arrival = IncomingBatches.of(openMany(silent, reader, 20, 10));
        assertThat(reader.fetch(node().store(rows(0, 100, 5)))).hasSize(100);
        gate.complete(null);
        arrival.await(reader.context.memory());
    }

    @Test
    void aPeerThatFreezesWithTheDevicesChunksHoldsUpNoOther() throws Exception {
        Node frozen = node(TestContext.host(), on(new PretendDevice()), PATIENT);
        Node healthy = node(TestContext.host(), on(new PretendDevice()), PATIENT);
        Node reader = node(TestContext.host(), on(new PretendDevice()), PATIENT);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        AtomicInteger reads = holdReads(frozen, gate);
        List<SpillableBatch> stalled = openMany(frozen, reader, 1, 10);
        IncomingBatches arrival = IncomingBatches.of(stalled);
        await(() -> reads.get() == 1);

        assertThat(reader.fetch(healthy.store(rows(0, 100, 5)))).isEqualTo(rows(0, 100, 5));
        assertThat(stalled.get(0).demand()).isNotDone();
        gate.complete(null);
        arrival.await(reader.context.memory());
    }

    @Test
    void transfersFromManyPeersShareOneBoundOnHostMemory() throws Exception {
        Node reader = node(TestContext.host(512 << 20, BATCH_BYTES), Node.formats(), PATIENT);
        List<List<Object>> rows = rows(0, 45_000, 1000);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        List<Node> holders = List.of(node(), node(), node());
        List<AtomicInteger> reads = new ArrayList<>();
        List<SpillableBatch> handles = new ArrayList<>();
        for (Node holder : holders) {
            reads.add(holdReads(holder, gate));
            handles.add(scope.own(reader.open(holder.store(rows))));
        }
        assertThat(handles.get(0).byteSize()).isGreaterThan(BlockServer.MIN_OPEN_BYTES);

        IncomingBatches arrival = IncomingBatches.of(handles);
        await(() -> holders.stream().allMatch(holder -> holder.server.openTransfers() == 1));
        await(() -> reads.stream().mapToInt(AtomicInteger::get).sum() >= 2);
        Thread.sleep(200);

        assertThat(reader.formats.host().wireBlockBytes())
                .isLessThan(handles.get(0).byteSize() * 5 / 2);
        gate.complete(null);
        arrival.await(reader.context.memory());
        handles.forEach(handle -> assertThat(reader.read(handle)).isEqualTo(rows));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void underASmallHostCapTransfersAreCountedAndTakeTurns(boolean readers) throws Exception {
        HostMemory host = new HostMemory(32 << 20, 0);
        BlockFormats counted = new BlockFormats(host::account, engine -> Optional.empty());
        Node holder = node(TestContext.host(), readers ? Node.formats() : counted, PATIENT);
        Node reader = node(TestContext.host(), readers ? counted : Node.formats(), PATIENT);
        List<List<Object>> rows = rows(0, 12_000, 1000);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        AtomicInteger reads = holdReads(holder, gate);
        SpillableBatch first = scope.own(reader.open(holder.store(rows)));
        SpillableBatch second = scope.own(reader.open(holder.store(rows)));
        first.demand();
        await(() -> reads.get() == 1);

        IncomingBatches arrival = IncomingBatches.of(List.of(first, second));
        Thread.sleep(200);

        assertThat(reads).hasValue(1);
        assertThat(host.usedBytes()).isBetween(first.byteSize(), host.cap());
        gate.complete(null);
        arrival.await(reader.context.memory());
        assertThat(reader.read(second)).isEqualTo(rows);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeviceThatHasLostManyChunksIsLeftAlone(boolean readers) throws Exception {
        PretendDevice sending = new PretendDevice();
        PretendDevice receiving = new PretendDevice();
        Node holder = node(TestContext.host(), on(sending), PATIENT);
        Node reader = node(TestContext.host(), on(receiving), PATIENT);
        RemoteBlock block = holder.store(rows(0, 100, 5));
        List<Long> deviceBytes = new ArrayList<>();

        for (int incident = 0; incident < 2; incident++) {
            try (Chunk broken =
                    (readers ? receiving.incomingChunks() : sending.outgoingChunks()).take()) {
                broken.setExposed(true);
            }
            assertThat(reader.fetch(block)).isEqualTo(rows(0, 100, 5));
            deviceBytes.add(reader.fetcher.traffic().deviceBytes());
        }

        assertThat(deviceBytes.get(0)).isPositive().isEqualTo(deviceBytes.get(1));
    }

    @Test
    void aRouteThatHasNeverWorkedGivesWayToTheNext() throws IOException {
        Node blocked = node();
        AtomicInteger attempts = new AtomicInteger();
        blocked.delay =
                request -> {
                    attempts.incrementAndGet();
                    return new CompletableFuture<>();
                };
        Node reader = node(TestContext.host(), Node.formats(), BRISK);
        reader.preferred = List.of(reader.routeTo(blocked.address()));
        RemoteBlock block = node().store(rows(0, 100, 5));

        assertThat(reader.fetch(block)).isEqualTo(rows(0, 100, 5));
        assertThat(reader.fetch(block)).isEqualTo(rows(0, 100, 5));
        assertThat(attempts).hasValue(1);
    }

    @Test
    void aServerThatIsStuckInPackingIsNotBusyForEver() throws Exception {
        PretendDevice device = new PretendDevice();
        Node holder = node(TestContext.host(), on(device), IMPATIENT);
        Node reader = node(TestContext.host(), on(new PretendDevice()), PATIENT);
        CompletableFuture<Void> packing = new CompletableFuture<>();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        device.beforePacking =
                () -> {
                    packing.complete(null);
                    gate.join();
                };
        IncomingBatches stuck =
                IncomingBatches.of(
                        List.of(scope.own(reader.open(holder.store(rows(0, 45_000, 1000))))));
        packing.get();

        assertLost(
                () -> reader.fetch(holder.store(rows(0, 100, 5))),
                GpuOptions.SHUFFLE_TIMEOUT.key());
        gate.complete(null);
        stuck.await(reader.context.memory());
    }

    @Test
    void closingAHandleMidFetchFreesBothSides() throws Exception {
        Node holder = node();
        Node reader = node();
        CompletableFuture<Void> reading = new CompletableFuture<>();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        holder.delay =
                request ->
                        request[0] == BlockRequest.READ && reading.complete(null)
                                ? gate
                                : CompletableFuture.completedFuture(null);
        try (SpillableBatch handle = reader.open(holder.store(rows(0, 15_000, 1000)))) {
            handle.prefetch();
            reading.get();
        }
        gate.complete(null);
        await(
                () ->
                        holder.server.openTransfers() == 0
                                && reader.formats.host().wireBlockBytes() == 0);
        assertThat(reader.fetcher.traffic().blocks()).isZero();
    }

    @Test
    void theServerDropsTheTransfersOfASilentReaderAndIsBusyTillThen() throws Exception {
        Node holder = node(TestContext.host(), Node.formats(), BRISK);
        Node reader = node();
        RemoteBlock block = holder.store(rows(0, 15_000, 1000));
        byte[] open = new BlockRequest.Open(false, List.of(block.key())).encode();
        while (call(reader, holder, open) != ReplyStatus.BUSY) {
            assertThat(holder.server.openTransfers()).isLessThan(4);
        }
        assertThat(reader.fetch(block)).hasSize(15_000);
        await(() -> holder.server.openTransfers() == 0);
    }

    Node node() throws IOException {
        return node(TestContext.host(), Node.formats(), PATIENT);
    }

    private Node node(TestContext context, BlockFormats formats, Duration timeout)
            throws IOException {
        return scope.own(new Node(kind(), opener(), context, formats, timeout));
    }

    /** Returns the count of the requests for a chunk, which all wait for the gate. */
    private static AtomicInteger holdReads(Node holder, CompletableFuture<Void> gate) {
        AtomicInteger reads = new AtomicInteger();
        holder.delay =
                request -> {
                    if (request[0] != BlockRequest.READ) {
                        return CompletableFuture.completedFuture(null);
                    }
                    reads.incrementAndGet();
                    return gate;
                };
        return reads;
    }

    private static BlockFormats on(PretendDevice device) {
        return new BlockFormats(() -> HostMemoryAccount.NONE, engine -> Optional.of(device));
    }

    private List<SpillableBatch> openMany(Node holder, Node reader, int count, int rows) {
        return IntStream.range(0, count)
                .mapToObj(i -> scope.own(reader.open(holder.store(rows(i, rows, 20)))))
                .toList();
    }

    private static ReplyStatus call(Node from, Node to, byte[] request) throws IOException {
        try (Chunk target = from.formats.host().incomingChunks().take()) {
            return ReplyStatus.of(from.transport.call(to.address(), request, target).header());
        }
    }

    static void assertLost(Runnable reading, String words) {
        assertThatThrownBy(reading::run)
                .hasCauseInstanceOf(Node.Lost.class)
                .hasMessageContaining(words);
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(10);
        }
    }
}

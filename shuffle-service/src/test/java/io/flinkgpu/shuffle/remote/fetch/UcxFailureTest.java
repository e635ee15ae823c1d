package io.flinkgpu.shuffle.remote.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.compat.netty.TcpTransport;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.testing.TestContext;
import io.flinkgpu.shuffle.UcxAssumption;
import io.flinkgpu.shuffle.remote.format.HostFormat;
import io.flinkgpu.shuffle.remote.protocol.BlockRequest;
import io.flinkgpu.shuffle.transport.BlockTransport.Responder;
import io.flinkgpu.shuffle.transport.BlockTransport.Response;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ChunkPool;
import io.flinkgpu.shuffle.transport.ListenSettings;
import io.flinkgpu.shuffle.transport.ucx.UcxTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.function.FunctionUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes on when one end of a UCX connection fails. No case may wait for a timeout. */
@Timeout(60)
class UcxFailureTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Duration NEVER = Duration.ofHours(1);

    /** A request that ends the thread that receives it. */
    private static final byte[] FATAL = {99};

    private final Scope scope = new Scope();
    private final HostFormat buffers = scope.own(new HostFormat(() -> HostMemoryAccount.NONE));

    @BeforeEach
    void needsUcx() {
        UcxAssumption.assumeUcx();
    }

    @AfterEach
    void checkForLeaks() {
        scope.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whenEitherThreadFailsMidTransferTheBlockComesOverTcp(boolean readers) throws Exception {
        Node holder = tcpNode();
        Node reader = tcpNode();
        CompletableFuture<Void> armed = new CompletableFuture<>();
        CompletableFuture<Void> reading = new CompletableFuture<>();
        UcxTransport holdersUcx =
                ucx(
                        (request, reachesDevice) ->
                                armed.isDone()
                                                && request[0] == BlockRequest.READ
                                                && reading.complete(null)
                                        ? new CompletableFuture<>()
                                        : holder.server.respond(request, reachesDevice));
        UcxTransport readersUcx = ucx(reader.server);
        reader.preferred =
                List.of(new PeerRoute(Transport.UCX, readersUcx, address(holdersUcx), false));
        List<List<Object>> rows = Node.rows(0, 6000, 1000);
        RemoteBlock block = holder.store(rows);
        assertThat(reader.fetch(block)).isEqualTo(rows);
        assertThat(reader.fetcher.traffic().tcpBytes()).isZero();

        armed.complete(null);
        SpillableBatch handle = scope.own(reader.open(block));
        handle.demand();
        reading.get();
        UcxTransport failing = readers ? readersUcx : holdersUcx;
        CompletableFuture<Throwable> reported = new CompletableFuture<>();
        failing.onFailure(reported::complete);
        assertThatThrownBy(() -> call(ucx(holder.server), failing, FATAL))
                .isInstanceOf(IOException.class);

        assertThat(reader.read(handle)).isEqualTo(rows);
        assertThat(reader.fetch(block)).isEqualTo(rows);
        assertThat(reader.fetcher.traffic().tcpBytes()).isGreaterThan(2 * block.byteSize());
        assertThat(holder.server.openTransfers()).isZero();
        assertThat(reported.get()).isInstanceOf(OutOfMemoryError.class);
        assertThatThrownBy(() -> call(failing, holdersUcx, new byte[] {9}))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("UCX thread has failed");
    }

    @Test
    void aBufferThatWasOnOfferToAPeerThatHasGoneIsFreed() throws Exception {
        Chunk backing = scope.own(buffers.outgoingChunks().take());
        WatchedMemory memory =
                new WatchedMemory(
                        backing.memory().address(),
                        backing.memory().capacity(),
                        new CompletableFuture<>());
        CompletableFuture<Void> asked = new CompletableFuture<>();
        CompletableFuture<Response> answer = new CompletableFuture<>();
        UcxTransport holder =
                ucx(
                        (request, reachesDevice) -> {
                            if (request.length == 0) {
                                return CompletableFuture.completedFuture(Response.of(request));
                            }
                            asked.complete(null);
                            return answer;
                        });
        CompletableFuture<Void> frozen = new CompletableFuture<>();
        CompletableFuture<Void> thaw = new CompletableFuture<>();
        UcxTransport reader =
                ucx(
                        (request, reachesDevice) -> {
                            frozen.complete(null);
                            thaw.join();
                            throw new OutOfMemoryError("Java heap space");
                        });
        CompletableFuture<?> fetch = callInBackground(reader, holder);
        asked.get();
        UcxTransport third = ucx((request, reachesDevice) -> new CompletableFuture<>());
        CompletableFuture<?> freeze = callInBackground(third, reader);
        frozen.get();
        Chunk offered = new ChunkPool(() -> memory, 1).take();
        answer.complete(new Response(new byte[1], offered, memory.capacity()));
        // The holder's thread works in order, so it has made its offer once it answers this.
        call(third, holder, new byte[0]);

        thaw.complete(null);

        memory.freed().get();
        assertThatThrownBy(fetch::join).hasRootCauseInstanceOf(OutOfMemoryError.class);
        assertThatThrownBy(freeze::join).hasRootCauseInstanceOf(IOException.class);
    }

    private record WatchedMemory(long address, int capacity, CompletableFuture<Void> freed)
            implements Chunk.Memory {
        @Override
        public boolean onDevice() {
            return false;
        }

        @Override
        public void close() {
            freed.complete(null);
        }
    }

    private CompletableFuture<?> callInBackground(UcxTransport from, UcxTransport to) {
        return CompletableFuture.supplyAsync(
                FunctionUtils.uncheckedSupplier(() -> call(from, to, new byte[] {1})),
                work -> new Thread(work).start());
    }

    private byte[] call(UcxTransport from, UcxTransport to, byte[] request) throws IOException {
        try (Chunk target = buffers.incomingChunks().take()) {
            return from.call(address(to), request, target).header();
        }
    }

    private Node tcpNode() throws IOException {
        return scope.own(
                new Node(
                        Transport.TCP,
                        (listening, responder) ->
                                new TcpTransport(listening, new Configuration(), responder),
                        TestContext.host(),
                        Node.formats(),
                        NEVER));
    }

    private UcxTransport ucx(Responder responder) throws IOException {
        return scope.own(
                new UcxTransport(
                        new ListenSettings(LOOPBACK, "0", NEVER),
                        () -> {},
                        (request, reachesDevice) -> {
                            if (Arrays.equals(request, FATAL)) {
                                throw new OutOfMemoryError("Java heap space");
                            }
                            return responder.respond(request, reachesDevice);
                        }));
    }

    private static InetSocketAddress address(UcxTransport transport) {
        return new InetSocketAddress(LOOPBACK, transport.port());
    }
}

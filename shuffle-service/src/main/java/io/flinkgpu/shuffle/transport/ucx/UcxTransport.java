package io.flinkgpu.shuffle.transport.ucx;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ListenSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpAmData;
import org.openucx.jucx.ucp.UcpConnectionRequest;
import org.openucx.jucx.ucp.UcpConstants;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpListener;
import org.openucx.jucx.ucp.UcpListenerParams;
import org.openucx.jucx.ucs.UcsConstants.STATUS;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves chunks of host or device memory as active messages, over one endpoint for each peer and
 * direction. Ask {@link UcxLibrary} before touching this class. Its state belongs to the loop's
 * thread.
 */
@Internal
public final class UcxTransport implements BlockTransport {
    static final int REQUEST = 1;
    private static final int REPLY = 2;
    private static final Logger LOG = LoggerFactory.getLogger(UcxTransport.class);

    private record Call(UcxConnection connection, Chunk target, CompletableFuture<Reply> reply) {}

    private final ListenSettings listening;
    private final Responder responder;
    private final BufferAllocator headers = new RootAllocator();
    private final UcxLoop loop;
    private final int port;
    private final Map<InetSocketAddress, UcxConnection> outgoing = new HashMap<>();
    private final Map<Long, UcxConnection> connections = new HashMap<>();
    private final Map<Long, Call> calls = new HashMap<>();

    /** The replies that threads wait for, which a loop that fails may not have heard of. */
    private final Set<CompletableFuture<Reply>> awaited = ConcurrentHashMap.newKeySet();

    private @Nullable UcpListener listener;
    private long lastCall;

    /**
     * @param bindThread selects the GPU, if there is one, on the calling thread
     */
    public UcxTransport(ListenSettings listening, Runnable bindThread, Responder responder)
            throws IOException {
        this.listening = listening;
        this.responder = responder;
        this.loop =
                new UcxLoop(
                        UcxDevices.options(listening.host()),
                        bindThread,
                        this::isBusy,
                        this::disconnect);
        loop.ended()
                .thenRun(() -> awaited.forEach(reply -> reply.completeExceptionally(stopped())));
        try {
            loop.start();
        } catch (CompletionException e) {
            throw new IOException("UCX does not start: " + e.getCause(), e.getCause());
        }
        CompletableFuture<Integer> bound = new CompletableFuture<>();
        loop.execute(
                () -> {
                    try {
                        bound.complete(listen());
                    } catch (IOException | RuntimeException e) {
                        bound.completeExceptionally(e);
                    }
                });
        try {
            this.port = bound.join();
        } catch (CompletionException e) {
            loop.close();
            throw new IOException(requireNonNull(e.getCause()).getMessage(), e.getCause());
        }
    }

    private int listen() throws IOException {
        loop.worker()
                .setAmRecvHandler(REQUEST, this::onRequest, UcpConstants.UCP_AM_FLAG_WHOLE_MSG);
        loop.worker().setAmRecvHandler(REPLY, this::onReply, UcpConstants.UCP_AM_FLAG_WHOLE_MSG);
        UcpListener bound =
                listening.bind(
                        "ucx",
                        address ->
                                loop.worker()
                                        .newListener(
                                                new UcpListenerParams()
                                                        .setSockAddr(address)
                                                        .setConnectionHandler(this::accept)));
        listener = bound;
        return bound.getAddress().getPort();
    }

    /**
     * Tells the listener if UCX's thread fails. Every call fails from then on, as do those of
     * peers.
     */
    public void onFailure(Consumer<Throwable> listener) {
        loop.ended().thenRun(() -> loop.failure().ifPresent(listener));
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public boolean reachesDevice() {
        return loop.reachesDevice();
    }

    @Override
    public Reply call(InetSocketAddress peer, byte[] request, Chunk target) throws IOException {
        if (peer.isUnresolved()) {
            throw new UnknownHostException(
                    "the name " + peer.getHostString() + " does not resolve");
        }
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        awaited.add(reply);
        try {
            if (!loop.execute(() -> start(peer, request, target, reply))) {
                checkState(loop.failure().isPresent(), "This TaskManager is shutting down");
                throw stopped();
            }
            try {
                return reply.copy()
                        .orTimeout(listening.timeout().toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            } catch (CompletionException e) {
                if (!(e.getCause() instanceof TimeoutException)) {
                    throw e;
                }
                // The loop has to end the call, or a late reply could still land in the target.
                loop.execute(() -> giveUp(reply));
                return reply.join();
            }
        } catch (CompletionException e) {
            throw new IOException(requireNonNull(e.getCause()).getMessage(), e.getCause());
        } finally {
            awaited.remove(reply);
        }
    }

    private IOException stopped() {
        return loop.failure()
                .map(cause -> new IOException("this TaskManager's UCX thread has failed", cause))
                .orElseGet(() -> new IOException("this TaskManager is shutting down"));
    }

    private void start(
            InetSocketAddress peer, byte[] request, Chunk target, CompletableFuture<Reply> reply) {
        try {
            UcxConnection connection =
                    outgoing.computeIfAbsent(
                            peer, absent -> open(new UcpEndpointParams().setSocketAddress(peer)));
            calls.put(++lastCall, new Call(connection, target, reply));
            connection.send(REQUEST, lastCall, Response.of(request));
        } catch (RuntimeException e) {
            reply.completeExceptionally(e);
        }
    }

    private void giveUp(CompletableFuture<Reply> reply) {
        calls.values().stream()
                .filter(call -> call.reply() == reply)
                .findAny()
                .ifPresent(call -> call.connection().close(listening.timeoutFailure()));
    }

    private void accept(UcpConnectionRequest request) {
        try {
            open(new UcpEndpointParams().setConnectionRequest(request));
        } catch (RuntimeException e) {
            LOG.warn("Cannot accept the UCX connection from {}", request.getClientAddress(), e);
        }
    }

    private UcxConnection open(UcpEndpointParams peer) {
        UcxConnection connection = new UcxConnection(loop, headers, listening, peer, this::forget);
        connections.put(connection.id(), connection);
        return connection;
    }

    private void forget(UcxConnection connection, IOException reason) {
        connections.values().remove(connection);
        outgoing.values().remove(connection);
        calls.values()
                .removeIf(
                        call -> {
                            if (call.connection() == connection) {
                                call.reply().completeExceptionally(reason);
                            }
                            return call.connection() == connection;
                        });
    }

    private boolean isBusy() {
        boolean busy = false;
        for (UcxConnection connection : connections.values()) {
            busy |= connection.checkOperations();
        }
        return busy;
    }

    /** Returning without receiving a payload declines it. */
    private int onRequest(
            long header, long length, UcpAmData payload, @Nullable UcpEndpoint sender) {
        UcxConnection connection = connectionOf(sender);
        if (connection == null) {
            return STATUS.UCS_OK;
        }
        if (!isHeader(length) || payload.getLength() != 0) {
            LOG.warn(
                    "Closing a UCX connection: it sent a request of {} and {} bytes",
                    length,
                    payload.getLength());
            connection.closeLater("a malformed request");
            return STATUS.UCS_OK;
        }
        long call = MemoryUtil.getLong(header);
        responder
                .respond(body(header, length), reachesDevice())
                .thenAccept(
                        response -> {
                            if (!loop.execute(() -> connection.send(REPLY, call, response))) {
                                response.close();
                            }
                        });
        return STATUS.UCS_OK;
    }

    private int onReply(long header, long length, UcpAmData payload, @Nullable UcpEndpoint sender) {
        long number = isHeader(length) ? MemoryUtil.getLong(header) : 0;
        Call call = calls.get(number);
        if (call == null || call.connection() != connectionOf(sender)) {
            return STATUS.UCS_OK;
        }
        long bytes = payload.getLength();
        Reply reply = new Reply(body(header, length), (int) bytes);
        Runnable finish =
                () -> {
                    calls.remove(number);
                    call.reply().complete(reply);
                };
        if (bytes == 0) {
            finish.run();
        } else if (bytes > call.target().memory().capacity() || payload.isDataValid()) {
            call.connection()
                    .closeLater(
                            "the peer sent a payload of "
                                    + bytes
                                    + " bytes that was not asked for");
        } else {
            call.connection().receive(payload, call.target(), finish);
        }
        return STATUS.UCS_OK;
    }

    private @Nullable UcxConnection connectionOf(@Nullable UcpEndpoint sender) {
        return sender == null ? null : connections.get(sender.getNativeId());
    }

    private static boolean isHeader(long length) {
        return length >= Long.BYTES && length <= Long.BYTES + MAX_MESSAGE_BYTES;
    }

    private static byte[] body(long header, long length) {
        byte[] body = new byte[(int) length - Long.BYTES];
        MemoryUtil.copyFromMemory(header + Long.BYTES, body, 0, body.length);
        return body;
    }

    /** Lets peers know at once, so that they need not wait for their timeout. */
    private void disconnect() {
        if (listener != null) {
            listener.close();
        }
        IOException reason = stopped();
        List.copyOf(connections.values()).forEach(connection -> connection.close(reason));
    }

    @Override
    public void close() {
        loop.close();
    }
}

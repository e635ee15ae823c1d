package io.flinkgpu.shuffle.transport.ucx;

import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ListenSettings;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.ucp.UcpAmData;
import org.openucx.jucx.ucp.UcpConstants;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;

/**
 * One UCX endpoint to a peer, with the sends and receives that are under way on it. Only the loop's
 * thread uses it.
 */
final class UcxConnection {
    /** Leaves time for a copy that a peer had under way as it closed its end. */
    private static final long SETTLE_SECONDS = 1;

    private final UcxLoop loop;
    private final BufferAllocator allocator;
    private final ListenSettings listening;
    private final BiConsumer<UcxConnection, IOException> onClose;
    private final UcpEndpoint endpoint;

    /** Oldest first. */
    private final Set<Operation> operations = new LinkedHashSet<>();

    private boolean closed;

    /** Whether UCX has found the other end closed, which a frozen peer's is not. */
    private volatile boolean peerGone;

    UcxConnection(
            UcxLoop loop,
            BufferAllocator allocator,
            ListenSettings listening,
            UcpEndpointParams peer,
            BiConsumer<UcxConnection, IOException> onClose) {
        this.loop = loop;
        this.allocator = allocator;
        this.listening = listening;
        this.onClose = onClose;
        this.endpoint =
                loop.worker()
                        .newEndpoint(
                                peer.setPeerErrorHandlingMode()
                                        .setErrorHandler(
                                                (failed, status, message) -> onPeerGone(message)));
    }

    private void onPeerGone(String message) {
        peerGone = true;
        closeLater(message);
    }

    long id() {
        return endpoint.getNativeId();
    }

    /**
     * Whether an operation is under way. One that has outlasted the timeout ends the connection.
     */
    boolean checkOperations() {
        if (operations.isEmpty()) {
            return false;
        }
        if (System.nanoTime() - operations.iterator().next().start
                > listening.timeout().toNanos()) {
            loop.execute(() -> close(listening.timeoutFailure()));
        }
        return true;
    }

    /**
     * Sends a header that opens with the number of its call. A payload goes by rendezvous, so that
     * the peer picks where it lands.
     *
     * @param message taken over
     */
    void send(int kind, long call, BlockTransport.Response message) {
        if (closed) {
            message.close();
            return;
        }
        Chunk payload = message.payloadBytes() == 0 ? null : message.payload();
        int length = Long.BYTES + message.header().length;
        ArrowBuf header = allocator.buffer(length);
        header.setLong(0, call);
        header.setBytes(Long.BYTES, message.header());
        Operation operation = new Operation(payload, header::close, succeeded -> message.close());
        operation.start(
                () ->
                        endpoint.sendAmNonBlocking(
                                kind,
                                header.memoryAddress(),
                                length,
                                payload == null ? 0 : payload.memory().address(),
                                message.payloadBytes(),
                                UcpConstants.UCP_AM_SEND_FLAG_REPLY
                                        | (payload == null
                                                ? UcpConstants.UCP_AM_SEND_FLAG_EAGER
                                                : UcpConstants.UCP_AM_SEND_FLAG_RNDV),
                                operation,
                                memoryType(payload)));
    }

    /** Takes a payload that is on offer. If that fails, the connection closes. */
    void receive(UcpAmData offer, Chunk target, Runnable onArrival) {
        Operation operation =
                new Operation(
                        target,
                        () -> {},
                        succeeded -> {
                            if (succeeded) {
                                onArrival.run();
                            }
                        });
        operation.start(
                () ->
                        loop.worker()
                                .recvAmDataNonBlocking(
                                        offer.getDataHandle(),
                                        target.memory().address(),
                                        offer.getLength(),
                                        operation,
                                        memoryType(target)));
    }

    private static int memoryType(@Nullable Chunk chunk) {
        return chunk != null && chunk.memory().onDevice()
                ? MEMORY_TYPE.UCS_MEMORY_TYPE_CUDA
                : MEMORY_TYPE.UCS_MEMORY_TYPE_HOST;
    }

    /** For UCX's callbacks, inside which an endpoint must not be closed. */
    void closeLater(String reason) {
        loop.execute(() -> close(new IOException("UCX: " + reason)));
    }

    void close(IOException reason) {
        if (closed) {
            return;
        }
        closed = true;
        List.copyOf(operations).forEach(operation -> operation.end(false));
        onClose.accept(this, reason);
        loop.watchClosing(endpoint.closeNonBlockingForce());
    }

    private final class Operation extends UcxCallback {
        private final long start = System.nanoTime();
        private final @Nullable Chunk chunk;
        private final Runnable whenUcxLetsGo;
        private final Consumer<Boolean> whenEnded;
        private boolean returned;

        /** An operation ends with its connection, which may be before UCX lets go of it. */
        Operation(@Nullable Chunk chunk, Runnable whenUcxLetsGo, Consumer<Boolean> whenEnded) {
            this.chunk = chunk;
            this.whenUcxLetsGo = whenUcxLetsGo;
            this.whenEnded = whenEnded;
        }

        void start(Runnable call) {
            operations.add(this);
            if (chunk != null) {
                chunk.setExposed(true);
            }
            try {
                call.run();
            } catch (RuntimeException e) {
                fail(String.valueOf(e.getMessage()));
            }
        }

        @Override
        public void onSuccess(UcpRequest request) {
            letGo();
            end(true);
        }

        @Override
        public void onError(int status, String message) {
            fail(message);
        }

        private void fail(String message) {
            letGo();
            end(false);
            CompletableFuture.delayedExecutor(SETTLE_SECONDS, TimeUnit.SECONDS)
                    .execute(
                            () -> {
                                if (peerGone && chunk != null) {
                                    chunk.setExposed(false);
                                }
                            });
            closeLater(
                    chunk != null && chunk.memory().onDevice()
                            ? message + ", while moving device memory"
                            : message);
        }

        private void letGo() {
            if (!returned) {
                returned = true;
                whenUcxLetsGo.run();
            }
        }

        void end(boolean succeeded) {
            if (operations.remove(this)) {
                if (succeeded && chunk != null) {
                    chunk.setExposed(false);
                }
                whenEnded.accept(succeeded);
            }
        }
    }
}

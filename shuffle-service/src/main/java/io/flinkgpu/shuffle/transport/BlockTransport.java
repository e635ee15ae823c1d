package io.flinkgpu.shuffle.transport;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Carries requests for blocks, and the replies, between TaskManagers over one protocol, such as TCP
 * or UCX. It is both ends: it listens for the requests of peers, and sends this TaskManager's own.
 * Thread-safe.
 */
@Internal
public interface BlockTransport extends AutoCloseable {
    /** The longest request, and the longest header of a reply. */
    int MAX_MESSAGE_BYTES = 2048;

    /** The port on which this transport listens. */
    int port();

    /** Whether it can send from device memory and receive into it, as UCX with CUDA can. */
    boolean reachesDevice();

    /**
     * Sends a request and waits for the reply. The reply's payload is written to the start of the
     * target. An interrupt does not end the wait; the transport's timeout does.
     *
     * @throws IOException if the peer is unreachable, is silent for too long, or breaks the framing
     */
    Reply call(InetSocketAddress peer, byte[] request, Chunk target) throws IOException;

    /** Stops listening, and fails the calls that are still waiting. */
    @Override
    void close();

    /** A reply as the caller sees it: its header, and how many bytes were written to the target. */
    record Reply(byte[] header, int payloadBytes) {}

    /** A reply as the {@link Responder} gives it. The transport closes it once it has been sent. */
    record Response(byte[] header, @Nullable Chunk payload, int payloadBytes)
            implements AutoCloseable {
        public static Response of(byte[] header) {
            return new Response(header, null, 0);
        }

        @Override
        public void close() {
            if (payload != null) {
                payload.close();
            }
        }
    }

    /**
     * Answers the requests of peers. It is called on the transport's own thread, so it must neither
     * block nor throw.
     */
    interface Responder {
        CompletableFuture<Response> respond(byte[] request, boolean reachesDevice);
    }
}

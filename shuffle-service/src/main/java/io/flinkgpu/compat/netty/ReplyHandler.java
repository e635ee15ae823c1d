package io.flinkgpu.compat.netty;

import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.BlockTransport.Reply;
import io.flinkgpu.shuffle.transport.Chunk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.SimpleChannelInboundHandler;
import org.jspecify.annotations.Nullable;

/**
 * The Netty handler at the calling end of a TCP connection. It copies a payload into its target as
 * the bytes arrive.
 */
final class ReplyHandler extends SimpleChannelInboundHandler<ByteBuf> {
    private @Nullable Call call;

    synchronized CompletableFuture<Reply> call(Channel channel, byte[] request, Chunk target) {
        Call started = new Call(target);
        call = started;
        channel.writeAndFlush(
                        Unpooled.buffer()
                                .writeInt(TcpTransport.MAGIC)
                                .writeInt(request.length)
                                .writeBytes(request))
                .addListener(
                        written -> {
                            if (!written.isSuccess()) {
                                started.reply.completeExceptionally(written.cause());
                            }
                        });
        return started.reply;
    }

    /** Ends the connection. Nothing more is written to the target of its call. */
    synchronized void abort(Channel channel, Throwable reason) {
        if (call != null) {
            call.reply.completeExceptionally(reason);
            call = null;
        }
        channel.close();
    }

    @Override
    protected synchronized void channelRead0(ChannelHandlerContext context, ByteBuf input)
            throws IOException {
        Call current = call;
        Reply reply = current == null ? null : current.take(input);
        if (input.isReadable()) {
            throw new IOException("the peer sent bytes that nobody asked for");
        }
        if (current != null && reply != null) {
            call = null;
            current.reply.complete(reply);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        abort(context.channel(), new IOException("the peer closed the connection"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        abort(context.channel(), cause);
    }

    private static final class Call {
        private final Chunk target;
        private final CompletableFuture<Reply> reply = new CompletableFuture<>();
        private final ByteBuffer prefix = ByteBuffer.allocate(TcpTransport.PREFIX_BYTES);
        private @Nullable ByteBuffer header;
        private @Nullable ByteBuffer payload;

        Call(Chunk target) {
            this.target = target;
        }

        /** Gives the reply once it is whole. */
        @Nullable Reply take(ByteBuf input) throws IOException {
            if (!fill(prefix, input)) {
                return null;
            }
            if (header == null || payload == null) {
                int headerBytes = prefix.getInt(0);
                int payloadBytes = prefix.getInt(Integer.BYTES);
                if (headerBytes < 0
                        || headerBytes > BlockTransport.MAX_MESSAGE_BYTES
                        || payloadBytes < 0
                        || payloadBytes > target.memory().capacity()) {
                    throw new IOException(
                            "the peer announces a reply of "
                                    + headerBytes
                                    + " and "
                                    + payloadBytes
                                    + " bytes");
                }
                header = ByteBuffer.allocate(headerBytes);
                payload = target.view(payloadBytes);
            }
            return fill(header, input) && fill(payload, input)
                    ? new Reply(header.array(), payload.capacity())
                    : null;
        }

        private static boolean fill(ByteBuffer part, ByteBuf input) {
            part.limit(
                    part.position()
                            + Math.min(part.capacity() - part.position(), input.readableBytes()));
            input.readBytes(part);
            return part.position() == part.capacity();
        }
    }
}

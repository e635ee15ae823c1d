package io.flinkgpu.compat.netty;

import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.BlockTransport.Responder;
import io.flinkgpu.shuffle.transport.BlockTransport.Response;
import io.flinkgpu.shuffle.transport.Chunk;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.ByteToMessageDecoder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Netty handler at the listening end of a TCP connection. It hangs up on a peer that breaks the
 * framing.
 */
final class RequestHandler extends ByteToMessageDecoder {
    private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

    private final Responder responder;
    private boolean answering;
    private boolean refused;

    RequestHandler(Responder responder) {
        this.responder = responder;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> unused) {
        if (refused) {
            input.skipBytes(input.readableBytes());
            return;
        }
        if (input.readableBytes() < TcpTransport.PREFIX_BYTES) {
            return;
        }
        int length = input.getInt(input.readerIndex() + Integer.BYTES);
        if (input.getInt(input.readerIndex()) != TcpTransport.MAGIC) {
            refuse(context, "it does not speak this version of the protocol");
        } else if (length < 0 || length > BlockTransport.MAX_MESSAGE_BYTES) {
            refuse(context, "it announces a request of " + length + " bytes");
        } else if (answering) {
            refuse(context, "it does not wait for its reply");
        } else if (input.readableBytes() >= TcpTransport.PREFIX_BYTES + length) {
            byte[] request = new byte[length];
            input.skipBytes(TcpTransport.PREFIX_BYTES).readBytes(request);
            answering = true;
            responder.respond(request, false).thenAccept(response -> send(context, response));
        }
    }

    private void send(ChannelHandlerContext context, Response response) {
        ByteBuf head =
                Unpooled.buffer()
                        .writeInt(response.header().length)
                        .writeInt(response.payloadBytes())
                        .writeBytes(response.header());
        Chunk payload = response.payload();
        try {
            context.executor()
                    .execute(
                            () -> {
                                context.write(head);
                                context.writeAndFlush(
                                                payload == null
                                                        ? Unpooled.EMPTY_BUFFER
                                                        : Unpooled.wrappedBuffer(
                                                                payload.view(
                                                                        response.payloadBytes())))
                                        .addListener(
                                                written -> {
                                                    answering = false;
                                                    response.close();
                                                });
                            });
        } catch (RejectedExecutionException shuttingDown) {
            response.close();
        }
    }

    private void refuse(ChannelHandlerContext context, String reason) {
        if (!refused) {
            LOG.warn(
                    "Closing the shuffle connection from {}: {}",
                    context.channel().remoteAddress(),
                    reason);
        }
        refused = true;
        context.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        refuse(context, cause.toString());
    }
}

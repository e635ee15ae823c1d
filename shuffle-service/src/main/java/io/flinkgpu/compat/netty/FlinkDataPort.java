package io.flinkgpu.compat.netty;

import io.flinkgpu.compat.Reflection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.io.network.ConnectionManager;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelFuture;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPipeline;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.ByteToMessageDecoder;
import org.apache.flink.shaded.netty4.io.netty.handler.ssl.SslHandler;

/**
 * Lets the TCP transport share the port on which Flink's Netty shuffle listens. Where that port is
 * fixed, a firewall or a port mapping may let nothing else through, so {@link TcpTransport} takes
 * its connections there as well.
 *
 * <p>Flink's messages open with their length, which is never as large as {@link
 * TcpTransport#MAGIC}. So the first four bytes tell whose a connection is.
 */
@Internal
public final class FlinkDataPort {
    private final Channel listener;
    private final int externalPort;

    /**
     * @param netty started, and not for local communication only
     */
    public FlinkDataPort(ConnectionManager netty, ReadableConfig config) throws IOException {
        try {
            listener =
                    ((ChannelFuture)
                                    Reflection.field(
                                            Reflection.field(netty, "server"), "bindFuture"))
                            .channel();
        } catch (IllegalStateException e) {
            throw new IOException("This version of Flink does not let its data port be shared", e);
        }
        int mapped = config.get(NettyShuffleEnvironmentOptions.DATA_PORT);
        externalPort =
                mapped > 0 ? mapped : ((InetSocketAddress) listener.localAddress()).getPort();
    }

    /** Whether the options choose Flink's data port, or the range that it comes from. */
    public static boolean isPinned(ReadableConfig config) {
        return config.get(NettyShuffleEnvironmentOptions.DATA_PORT) > 0
                || config.getOptional(NettyShuffleEnvironmentOptions.DATA_BIND_PORT)
                        .filter(ports -> !ports.strip().equals("0"))
                        .isPresent();
    }

    /** The port that peers connect to. */
    int externalPort() {
        return externalPort;
    }

    /**
     * From now until Flink closes the port, hands over each connection that is not Flink's own.
     *
     * @param serve gets a channel that has no handler but Flink's for TLS
     */
    void share(Consumer<Channel> serve) {
        listener.pipeline()
                .addFirst(
                        new ChannelInboundHandlerAdapter() {
                            @Override
                            public void channelRead(
                                    ChannelHandlerContext context, Object accepted) {
                                ((Channel) accepted).pipeline().addFirst(new Placer(serve));
                                context.fireChannelRead(accepted);
                            }
                        });
    }

    /** Waits until Flink has added its handlers, and puts a sorter where the bytes are plain. */
    private static final class Placer extends ChannelInboundHandlerAdapter {
        private final Consumer<Channel> serve;

        Placer(Consumer<Channel> serve) {
            this.serve = serve;
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            ChannelPipeline pipeline = context.pipeline();
            ChannelHandlerContext tls = pipeline.context(SslHandler.class);
            pipeline.addAfter((tls == null ? context : tls).name(), null, new Sorter(serve));
            context.fireChannelActive();
            pipeline.remove(this);
        }
    }

    /** Looks at the first bytes and then leaves, which passes them on to the next handler. */
    private static final class Sorter extends ByteToMessageDecoder {
        private final Consumer<Channel> serve;

        Sorter(Consumer<Channel> serve) {
            this.serve = serve;
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> unused) {
            if (input.readableBytes() < Integer.BYTES) {
                return;
            }
            ChannelPipeline pipeline = context.pipeline();
            if (input.getInt(input.readerIndex()) == TcpTransport.MAGIC) {
                while (pipeline.last() != this) {
                    pipeline.removeLast();
                }
                serve.accept(context.channel());
            }
            pipeline.remove(this);
        }
    }
}

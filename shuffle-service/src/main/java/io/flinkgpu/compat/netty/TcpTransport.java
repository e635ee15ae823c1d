package io.flinkgpu.compat.netty;

import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ListenSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.runtime.io.network.netty.SSLHandlerFactory;
import org.apache.flink.runtime.net.SSLUtils;
import org.apache.flink.shaded.netty4.io.netty.bootstrap.Bootstrap;
import org.apache.flink.shaded.netty4.io.netty.bootstrap.ServerBootstrap;
import org.apache.flink.shaded.netty4.io.netty.channel.AdaptiveRecvByteBufAllocator;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelException;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelFuture;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInitializer;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelOption;
import org.apache.flink.shaded.netty4.io.netty.channel.EventLoopGroup;
import org.apache.flink.shaded.netty4.io.netty.channel.nio.NioEventLoopGroup;
import org.apache.flink.shaded.netty4.io.netty.channel.socket.nio.NioServerSocketChannel;
import org.apache.flink.shaded.netty4.io.netty.channel.socket.nio.NioSocketChannel;
import org.apache.flink.shaded.netty4.io.netty.handler.timeout.WriteTimeoutHandler;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Moves chunks of host memory over TCP. A connection carries one call at a time and is kept for the
 * next.
 *
 * <p>A request is {@link #MAGIC}, its length and its bytes. A reply is the lengths of its header
 * and its payload, then both. Those numbers have 32 bits.
 */
@Internal
public final class TcpTransport implements BlockTransport {
    static final int MAGIC = 0x4647_5301;
    static final int PREFIX_BYTES = 2 * Integer.BYTES;
    private static final int THREADS = 4;
    private static final int MAX_READ_BYTES = 1 << 20;

    private final ListenSettings listening;
    private final @Nullable SSLHandlerFactory clientTls;
    private final EventLoopGroup threads;
    private final Responder responder;
    private final int port;
    private final Map<InetSocketAddress, Queue<Channel>> idle = new ConcurrentHashMap<>();

    /** Listens on a port of its own. */
    public TcpTransport(ListenSettings listening, Configuration config, Responder responder)
            throws IOException {
        this(listening, config, responder, null);
    }

    /**
     * Encrypts and authenticates exactly when Flink's own data connections do.
     *
     * @param shared where to take connections, or null for a port of its own
     */
    public TcpTransport(
            ListenSettings listening,
            Configuration config,
            Responder responder,
            @Nullable FlinkDataPort shared)
            throws IOException {
        this.listening = listening;
        this.responder = responder;
        SSLHandlerFactory serverTls;
        try {
            serverTls =
                    usesTls(config) ? SSLUtils.createInternalServerSSLEngineFactory(config) : null;
            clientTls =
                    usesTls(config) ? SSLUtils.createInternalClientSSLEngineFactory(config) : null;
        } catch (Exception e) {
            throw new IOException(
                    "Cannot set up TLS for the shuffle service. Check security.ssl.internal.*.", e);
        }
        // Flink 2.1 and 2.2 have Netty 4.1, which lacks what replaces this class and
        // RCVBUF_ALLOCATOR.
        threads = new NioEventLoopGroup(THREADS, new ExecutorThreadFactory("flink-gpu-tcp"));
        if (shared == null) {
            port = listen(serverTls);
        } else {
            shared.share(this::serve);
            port = shared.externalPort();
        }
    }

    private int listen(@Nullable SSLHandlerFactory tls) throws IOException {
        ServerBootstrap server =
                new ServerBootstrap()
                        .group(threads)
                        .channel(NioServerSocketChannel.class)
                        .childHandler(
                                initializer(
                                        channel -> {
                                            if (tls != null) {
                                                channel.pipeline()
                                                        .addLast(
                                                                tls.createNettySSLHandler(
                                                                        channel.alloc()));
                                            }
                                            serve(channel);
                                        }));
        try {
            Channel listener =
                    listening.bind("tcp", address -> server.bind(address).sync().channel());
            return ((InetSocketAddress) listener.localAddress()).getPort();
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void serve(Channel channel) {
        channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
        channel.pipeline()
                .addLast(
                        new WriteTimeoutHandler(
                                listening.timeout().toMillis(), TimeUnit.MILLISECONDS),
                        new RequestHandler(responder));
    }

    public static boolean usesTls(Configuration config) {
        return SecurityOptions.isInternalSSLEnabled(config)
                && config.get(NettyShuffleEnvironmentOptions.DATA_SSL_ENABLED);
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public boolean reachesDevice() {
        return false;
    }

    @Override
    public Reply call(InetSocketAddress peer, byte[] request, Chunk target) throws IOException {
        Channel channel = connection(peer);
        ReplyHandler handler = channel.pipeline().get(ReplyHandler.class);
        if (handler == null) {
            throw new IOException("the peer closed the connection");
        }
        try {
            Reply reply =
                    handler.call(channel, request, target)
                            .orTimeout(listening.timeout().toMillis(), TimeUnit.MILLISECONDS)
                            .join();
            idleTo(peer).add(channel);
            return reply;
        } catch (CompletionException e) {
            handler.abort(channel, e);
            throw e.getCause() instanceof TimeoutException
                    ? listening.timeoutFailure()
                    : blame(e.getCause());
        }
    }

    private Queue<Channel> idleTo(InetSocketAddress peer) {
        return idle.computeIfAbsent(peer, absent -> new ConcurrentLinkedQueue<>());
    }

    private Channel connection(InetSocketAddress peer) throws IOException {
        Queue<Channel> kept = idleTo(peer);
        for (Channel channel = kept.poll(); channel != null; channel = kept.poll()) {
            if (channel.isActive()) {
                return channel;
            }
        }
        ChannelFuture connecting =
                new Bootstrap()
                        .group(threads)
                        .channel(NioSocketChannel.class)
                        .option(ChannelOption.SO_KEEPALIVE, true)
                        .option(
                                ChannelOption.CONNECT_TIMEOUT_MILLIS,
                                (int) Math.min(Integer.MAX_VALUE, listening.timeout().toMillis()))
                        .option(
                                ChannelOption.RCVBUF_ALLOCATOR,
                                new AdaptiveRecvByteBufAllocator(
                                        64, MAX_MESSAGE_BYTES, MAX_READ_BYTES))
                        .handler(
                                initializer(
                                        channel -> {
                                            if (clientTls != null) {
                                                channel.pipeline()
                                                        .addLast(
                                                                clientTls.createNettySSLHandler(
                                                                        channel.alloc(),
                                                                        tlsName(peer),
                                                                        peer.getPort()));
                                            }
                                            channel.pipeline().addLast(new ReplyHandler());
                                        }))
                        .connect(peer)
                        .awaitUninterruptibly();
        if (!connecting.isSuccess()) {
            throw blame(connecting.cause());
        }
        return connecting.channel();
    }

    /** The peer's fault, or an unchecked exception if this process lacks memory or a socket. */
    private static IOException blame(@Nullable Throwable cause) {
        if (cause instanceof Error || cause instanceof ChannelException) {
            throw new IllegalStateException(
                    "This TaskManager cannot fetch blocks: " + cause, cause);
        }
        return new IOException(String.valueOf(cause), cause);
    }

    /** The name that Flink's own data connections expect in the peer's certificate. */
    private static String tlsName(InetSocketAddress peer) {
        return peer.isUnresolved()
                ? peer.getHostString()
                : peer.getAddress().getCanonicalHostName();
    }

    private static ChannelInitializer<Channel> initializer(Consumer<Channel> setUp) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                setUp.accept(channel);
            }
        };
    }

    @Override
    public void close() {
        threads.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}

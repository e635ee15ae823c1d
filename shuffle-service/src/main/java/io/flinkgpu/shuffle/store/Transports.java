package io.flinkgpu.shuffle.store;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.compat.netty.FlinkDataPort;
import io.flinkgpu.compat.netty.TcpTransport;
import io.flinkgpu.runtime.GpuResource;
import io.flinkgpu.runtime.Prerequisites;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.shuffle.remote.fetch.PeerRoute;
import io.flinkgpu.shuffle.remote.format.cudf.PackedTables;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.BlockTransport.Responder;
import io.flinkgpu.shuffle.transport.ListenSettings;
import io.flinkgpu.shuffle.transport.ucx.UcxLibrary;
import io.flinkgpu.shuffle.transport.ucx.UcxTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.util.FatalExitExceptionHandler;
import org.apache.flink.util.NetUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the transports that a TaskManager's options ask for, and chooses among them for each peer.
 */
@Internal
public final class Transports implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Transports.class);

    private final Optional<CompressionCodec> codec;
    private final Map<String, Boolean> sameMachine = new ConcurrentHashMap<>();
    private final @Nullable BlockTransport tcp;
    private final @Nullable BlockTransport ucx;

    /**
     * @param shared Flink's data port, if no other may be used
     */
    Transports(
            Configuration config,
            ListenSettings listening,
            Responder responder,
            @Nullable FlinkDataPort shared)
            throws IOException {
        codec = config.getOptional(NettyShuffleEnvironmentOptions.SHUFFLE_COMPRESSION_CODEC);
        Transport choice = config.get(GpuOptions.SHUFFLE_TRANSPORT);
        try (Scope scope = new Scope()) {
            tcp =
                    choice == Transport.UCX
                            ? null
                            : scope.own(new TcpTransport(listening, config, responder, shared));
            ucx =
                    choice == Transport.TCP
                            ? null
                            : startUcx(config, listening, responder, shared != null);
            scope.transfer();
        }
        if (tcp != null) {
            LOG.info(
                    "The shuffle service listens for tcp on {}:{}{}, {} TLS{}",
                    listening.host().getHostAddress(),
                    tcp.port(),
                    shared == null ? "" : ", which is Flink's data port",
                    TcpTransport.usesTls(config) ? "with" : "without",
                    ucx == null ? "" : ", for peers that lack UCX");
        }
    }

    /** Whether a firewall may let only Flink's data port through, for all that the options say. */
    public static boolean sharesDataPort(Configuration config) {
        return FlinkDataPort.isPinned(config)
                && !config.contains(GpuOptions.SHUFFLE_PORT)
                && config.get(GpuOptions.SHUFFLE_TRANSPORT) != Transport.UCX;
    }

    static ListenSettings listening(Configuration config, InetAddress bindHost) {
        String ports = config.get(GpuOptions.SHUFFLE_PORT);
        try {
            checkArgument(NetUtils.getPortRangeFromString(ports).hasNext());
        } catch (IllegalArgumentException | IllegalConfigurationException e) {
            throw new IllegalConfigurationException(
                    "%s is '%s'. Give it ports such as '50100-50200', or 0.",
                    GpuOptions.SHUFFLE_PORT.key(), ports);
        }
        Duration timeout = config.get(GpuOptions.SHUFFLE_TIMEOUT);
        if (timeout.toMillis() <= 0) {
            throw new IllegalConfigurationException(
                    "%s is 0. Give it a time such as '30 s'.", GpuOptions.SHUFFLE_TIMEOUT.key());
        }
        return new ListenSettings(bindHost, ports, timeout);
    }

    private static @Nullable BlockTransport startUcx(
            Configuration config,
            ListenSettings listening,
            Responder responder,
            boolean sharesPort) {
        Optional<String> problem =
                portProblem(sharesPort)
                        .or(() -> plaintextProblem(config))
                        .or(() -> deviceProblem(config))
                        .or(UcxLibrary::unavailableReason);
        if (problem.isEmpty()) {
            try {
                return openUcx(config, listening, responder);
            } catch (IOException e) {
                problem = Optional.of(String.valueOf(e.getMessage()));
            }
        }
        if (config.get(GpuOptions.SHUFFLE_TRANSPORT) == Transport.UCX) {
            throw new IllegalConfigurationException(
                    "%s is 'ucx', but UCX cannot be used: %s. With 'auto' or 'tcp', blocks go over TCP.",
                    GpuOptions.SHUFFLE_TRANSPORT.key(), problem.get());
        }
        LOG.info("The shuffle service takes tcp, since UCX cannot be used: {}", problem.get());
        return null;
    }

    private static Optional<String> portProblem(boolean sharesPort) {
        return sharesPort
                ? Optional.of(
                        "it needs ports of its own, and Flink's data port is pinned, as for a firewall (set "
                                + GpuOptions.SHUFFLE_PORT.key()
                                + " to ports that are open)")
                : Optional.empty();
    }

    private static Optional<String> plaintextProblem(Configuration config) {
        if (!SecurityOptions.isInternalSSLEnabled(config)
                || config.get(GpuOptions.SHUFFLE_PLAINTEXT_UCX)) {
            return Optional.empty();
        }
        return Optional.of(
                String.format(
                        "%s is on, and UCX encrypts nothing (set %s to true to accept that)",
                        SecurityOptions.SSL_INTERNAL_ENABLED.key(),
                        GpuOptions.SHUFFLE_PLAINTEXT_UCX.key()));
    }

    /** UCX binds to a GPU as it starts, which is before any task can tell which one is ours. */
    private static Optional<String> deviceProblem(Configuration config) {
        if (GpuResource.choosesDevice(config)
                && Prerequisites.cudfUnavailableReason().isEmpty()
                && PackedTables.deviceCount() > 1) {
            return Optional.of(
                    "an external resource chooses among several GPUs only after UCX has to start (set "
                            + GpuOptions.DEVICE_INDEX.key()
                            + " or CUDA_VISIBLE_DEVICES instead)");
        }
        return Optional.empty();
    }

    private static BlockTransport openUcx(
            Configuration config, ListenSettings listening, Responder responder)
            throws IOException {
        boolean hasGpu = Prerequisites.cudfUnavailableReason().isEmpty();
        int deviceIndex = config.get(GpuOptions.DEVICE_INDEX);
        UcxTransport started =
                new UcxTransport(
                        listening,
                        hasGpu ? () -> PackedTables.bindThread(deviceIndex) : () -> {},
                        responder);
        started.onFailure(cause -> ucxFailed(config.get(GpuOptions.SHUFFLE_TRANSPORT), cause));
        LOG.info(
                "The shuffle service takes ucx, since UCX loads. It listens on {}:{}, and moves {} memory",
                listening.host().getHostAddress(),
                started.port(),
                hasGpu && started.reachesDevice() ? "device and host" : "host");
        if (hasGpu && !started.reachesDevice()) {
            LOG.warn(
                    "This UCX cannot reach GPU memory, so blocks take a detour through the host. Install"
                            + " a build with CUDA support, put the CUDA runtime that it needs on"
                            + " LD_LIBRARY_PATH, and keep cuda_copy and cuda_ipc in UCX_TLS.");
        }
        return started;
    }

    private static void ucxFailed(Transport choice, Throwable cause) {
        if (choice == Transport.UCX) {
            // With no other transport, no block could leave or arrive again.
            FatalExitExceptionHandler.INSTANCE.uncaughtException(Thread.currentThread(), cause);
        } else {
            LOG.warn(
                    "UCX's thread has failed. This TaskManager's blocks go over tcp until it is restarted.",
                    cause);
        }
    }

    /** This TaskManager, under the name by which others reach it. */
    PeerAddress self(String host) {
        return new PeerAddress(host, tcp == null ? 0 : tcp.port(), ucx == null ? 0 : ucx.port());
    }

    /** At least one, with the best first. */
    List<PeerRoute> routesTo(PeerAddress peer) {
        List<PeerRoute> routes = new ArrayList<>();
        if (ucx != null && peer.ucxPort() != 0) {
            routes.add(
                    new PeerRoute(
                            Transport.UCX,
                            ucx,
                            new InetSocketAddress(peer.host(), peer.ucxPort()),
                            false));
        }
        if (tcp != null && peer.tcpPort() != 0) {
            boolean compress =
                    codec.map(chosen -> chosen != CompressionCodec.NONE)
                            .orElseGet(
                                    () ->
                                            !sameMachine.computeIfAbsent(
                                                    peer.host(), Transports::isThisMachine));
            routes.add(
                    new PeerRoute(
                            Transport.TCP,
                            tcp,
                            new InetSocketAddress(peer.host(), peer.tcpPort()),
                            compress));
        }
        if (routes.isEmpty()) {
            throw new IllegalConfigurationException(
                    "This TaskManager has only %s, and the one on %s lacks it. Give all TaskManagers the same %s.",
                    tcp == null ? Transport.UCX : Transport.TCP,
                    peer.host(),
                    GpuOptions.SHUFFLE_TRANSPORT.key());
        }
        return routes;
    }

    private static boolean isThisMachine(String host) {
        try {
            InetAddress address = InetAddress.getByName(host);
            return address.isLoopbackAddress()
                    || NetworkInterface.getByInetAddress(address) != null;
        } catch (IOException unknown) {
            return false;
        }
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            Stream.of(tcp, ucx).filter(Objects::nonNull).forEach(scope::own);
        }
    }
}

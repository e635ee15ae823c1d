package io.flinkgpu.shuffle.store;

import io.flinkgpu.compat.netty.FlinkDataPort;
import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.remote.fetch.BlockFetcher;
import io.flinkgpu.shuffle.remote.fetch.FetchStatistics;
import io.flinkgpu.shuffle.remote.fetch.RemoteBlock;
import io.flinkgpu.shuffle.remote.format.BlockFormats;
import io.flinkgpu.shuffle.remote.format.cudf.DeviceFormats;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import io.flinkgpu.shuffle.remote.server.BlockServer;
import io.flinkgpu.shuffle.remote.server.BlockSource;
import io.flinkgpu.shuffle.transport.ListenSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Moves blocks between this TaskManager and other processes. It owns the transports, the server and
 * the fetcher.
 */
@Internal
public final class BlockNetwork implements AutoCloseable {

    private final Scope resources;
    private final BlockServer server;
    private final Transports transports;
    private final BlockFetcher fetcher;

    /** Starts to listen, and serves the blocks of the source. */
    public BlockNetwork(Configuration config, InetAddress bindHost, BlockSource source)
            throws IOException {
        this(config, bindHost, source, null);
    }

    /** The same, on Flink's data port if one is given. */
    public BlockNetwork(
            Configuration config,
            InetAddress bindHost,
            BlockSource source,
            @Nullable FlinkDataPort shared)
            throws IOException {
        ListenSettings listening = Transports.listening(config, bindHost);
        try (Scope scope = new Scope()) {
            BlockFormats formats =
                    scope.own(new BlockFormats(GpuRuntime::hostAccount, DeviceFormats::of));
            server = scope.own(new BlockServer(source, formats, listening.timeout()));
            transports = new Transports(config, listening, server, shared);
            fetcher = scope.own(new BlockFetcher(formats, transports::routesTo));
            scope.own(transports);
            resources = scope.transfer();
        }
    }

    /** That of this JVM's TaskManager. Where a JVM has several, no block is in another process. */
    public static Optional<BlockNetwork> running() {
        return allRunning().stream().findFirst();
    }

    private static List<BlockNetwork> allRunning() {
        return GpuRuntime.running().stream()
                .flatMap(runtime -> runtime.services().find(BlockNetwork.class).stream())
                .toList();
    }

    /** Where others find it, given the name by which they reach this machine. */
    public PeerAddress address(String host) {
        return transports.self(host);
    }

    /** A handle, which the caller closes. Nothing is fetched until it is asked for. */
    public SpillableBatch open(RemoteBlock block, TaskMemory task) {
        return fetcher.open(block, task);
    }

    public FetchStatistics traffic() {
        return fetcher.traffic();
    }

    /**
     * What this JVM holds for any job, the copies of blocks on their way out included, in words.
     */
    public static List<String> leaks() {
        List<String> leaks = new ArrayList<>(GpuRuntime.leaks());
        for (BlockNetwork network : allRunning()) {
            if (network.server.openTransfers() != 0) {
                leaks.add(network.server.openTransfers() + " open transfers");
            }
            if (network.fetcher.bytesAhead() != 0) {
                leaks.add(network.fetcher.bytesAhead() + " bytes fetched ahead");
            }
        }
        return leaks;
    }

    public void registerMetrics(MetricGroup group) {
        group.gauge("fetchedBlocks", () -> traffic().blocks());
        group.gauge("tcpBytes", () -> traffic().tcpBytes());
        group.gauge("ucxBytes", () -> traffic().ucxBytes());
        group.gauge("deviceBytes", () -> traffic().deviceBytes());
        group.gauge("bytesAhead", fetcher::bytesAhead);
        group.gauge("openTransfers", server::openTransfers);
    }

    @Override
    public void close() {

        resources.close();
    }
}

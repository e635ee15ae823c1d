package io.flinkgpu.shuffle.remote.fetch;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.remote.format.BlockFormats;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.ExecutorUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches the blocks of other processes on background threads. Thread-safe. */
@Internal
public final class BlockFetcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BlockFetcher.class);

    private final BlockFormats formats;
    private final ReceiveBudget budget;
    private final Function<PeerAddress, List<PeerRoute>> routes;

    /** For each peer, the route that worked last and those after it. */
    private final Map<PeerAddress, List<PeerRoute>> remaining = new ConcurrentHashMap<>();

    private final ExecutorService threads =
            Executors.newCachedThreadPool(new ExecutorThreadFactory("flink-gpu-block-fetcher"));
    private final FetchQueue queue = new FetchQueue(threads, this::download);
    private final AtomicReference<FetchStatistics> traffic =
            new AtomicReference<>(FetchStatistics.NONE);

    /**
     * Borrows the formats.
     *
     * @param routes the ways to a peer, best first; one is given up for good when it fails and a
     *     later one works
     */
    public BlockFetcher(BlockFormats formats, Function<PeerAddress, List<PeerRoute>> routes) {
        this.formats = formats;
        this.budget = new ReceiveBudget(formats.host());
        this.routes = routes;
    }

    /** A handle, which the caller closes. Nothing is fetched until it is asked for. */
    public SpillableBatch open(RemoteBlock block, TaskMemory task) {
        return BlockFetch.open(block, task, queue);
    }

    public FetchStatistics traffic() {
        return requireNonNull(traffic.get());
    }

    /** The bytes that count against the cap on reading ahead. */
    public long bytesAhead() {
        return queue.bytesAhead();
    }

    private void download(List<BlockFetch> group) {
        PeerAddress peer = group.get(0).block().peer();
        try {
            List<PeerRoute> known = remaining.get(peer);
            List<PeerRoute> candidates = known == null ? routes.apply(peer) : known;
            BlockDownload failed = null;
            IOException failure = null;
            for (int i = 0; i < candidates.size(); i++) {
                PeerRoute route = candidates.get(i);
                BlockDownload download =
                        new BlockDownload(
                                route,
                                formats,
                                budget,
                                group,
                                more -> traffic.accumulateAndGet(more, FetchStatistics::plus));
                try {
                    download.run(failed);
                    if (download.wasAnswered()
                            && keepOnly(peer, candidates.subList(i, candidates.size()))
                            && failure != null) {
                        LOG.warn(
                                "Blocks from {} come over {} from now on, since {}",
                                peer.host(),
                                route.kind(),
                                failure.getMessage());
                    }
                    return;
                } catch (IOException e) {
                    failed = download;
                    failure =
                            ExceptionUtils.firstOrSuppressed(
                                    new IOException(
                                            route.kind()
                                                    + " to "
                                                    + route.address()
                                                    + " failed: "
                                                    + e.getMessage(),
                                            e),
                                    failure);
                }
            }
            IOException cause = requireNonNull(failure);
            group.forEach(fetch -> fetch.lose(cause));
            queue.loseWaiting(peer, cause);
        } catch (InterruptedException | RuntimeException | Error local) {
            // Running the producer again would not mend what went wrong in this process.
            group.forEach(fetch -> fetch.fail(local));
        }
    }

    /** False if another fetch has already kept as few. */
    private synchronized boolean keepOnly(PeerAddress peer, List<PeerRoute> kept) {
        List<PeerRoute> before = remaining.get(peer);
        boolean fewer = before == null || kept.size() < before.size();
        if (fewer) {
            remaining.put(peer, kept);
        }
        return fewer;
    }

    /** Close the transports first, which ends the fetches under way. */
    @Override
    public void close() {
        ExecutorUtils.gracefulShutdown(5, TimeUnit.SECONDS, threads);
    }
}

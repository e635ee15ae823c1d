package io.flinkgpu.shuffle.remote.fetch;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.shuffle.remote.protocol.BlockRequest;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/**
 * Decides which remote blocks are fetched when. Thread-safe.
 *
 * <p>Blocks that are only hinted at share a cap, which each counts against from the start of its
 * fetch until it is demanded or closed. Demanded blocks ignore the cap and go first, so the cap
 * never makes a task wait. Each peer has fetches of its own, and the tasks that wait for one peer
 * take turns, so neither a slow peer nor a task with a huge partition holds up the others.
 */
final class FetchQueue {
    private static final int FETCHES_PER_PEER = 4;

    /** The cap, in batches of the target size. */
    static final int BATCHES_AHEAD = 4;

    /** Small blocks travel together, up to this fraction of a batch. */
    private static final int GROUPS_PER_BATCH = 2;

    private final Executor threads;
    private final Consumer<List<BlockFetch>> download;
    private final Map<PeerAddress, Lane> lanes = new LinkedHashMap<>();
    private final Map<BlockFetch, State> states = new HashMap<>();
    private long bytesAhead;

    private enum State {
        HINTED,
        DEMANDED,
        /** Started or done, and counted against the cap. */
        AHEAD,
        /** Started or done. */
        CLAIMED
    }

    private static final class Lane {
        /** By reader, with the one whose turn it is first. No set is empty. */
        private final Map<Object, Set<BlockFetch>> hinted = new LinkedHashMap<>();

        private final Map<Object, Set<BlockFetch>> demanded = new LinkedHashMap<>();
        private int running;
    }

    /**
     * @param download ends each of some fetches from one peer for one reader, and never throws
     */
    FetchQueue(Executor threads, Consumer<List<BlockFetch>> download) {
        this.threads = threads;
        this.download = download;
    }

    synchronized long bytesAhead() {
        return bytesAhead;
    }

    synchronized void prefetch(BlockFetch fetch) {
        if (!states.containsKey(fetch) && fetch.block().byteSize() <= cap(fetch)) {
            states.put(fetch, State.HINTED);
            add(lane(fetch).hinted, fetch);
            dispatch();
        }
    }

    synchronized void demand(BlockFetch fetch) {
        State state = states.get(fetch);
        if (state == State.DEMANDED || state == State.CLAIMED) {
            return;
        }
        leave(fetch);
        if (state == State.AHEAD) {
            states.put(fetch, State.CLAIMED);
        } else {
            states.put(fetch, State.DEMANDED);
            add(lane(fetch).demanded, fetch);
        }
        dispatch();
    }

    /** Its last handle is closed. */
    synchronized void forget(BlockFetch fetch) {
        leave(fetch);
        dispatch();
    }

    /** Spares the fetches that wait for a dead or frozen peer a timeout of their own. */
    void loseWaiting(PeerAddress peer, IOException cause) {
        List<BlockFetch> waiting = new ArrayList<>();
        synchronized (this) {
            Lane lane = lanes.getOrDefault(peer, new Lane());
            lane.hinted.values().forEach(waiting::addAll);
            lane.demanded.values().forEach(waiting::addAll);
            for (BlockFetch fetch : waiting) {
                leave(fetch);
                states.put(fetch, State.CLAIMED);
            }
        }
        waiting.forEach(fetch -> fetch.lose(cause));
    }

    private void leave(BlockFetch fetch) {
        State state = states.remove(fetch);
        if (state == State.AHEAD) {
            bytesAhead -= fetch.block().byteSize();
        } else if (state == State.HINTED || state == State.DEMANDED) {
            (state == State.HINTED ? lane(fetch).hinted : lane(fetch).demanded)
                    .computeIfPresent(
                            fetch.block().reader(),
                            (reader, fetches) ->
                                    fetches.remove(fetch) && fetches.isEmpty() ? null : fetches);
        }
    }

    private void dispatch() {
        for (Lane lane : List.copyOf(lanes.values())) {
            while (lane.running < FETCHES_PER_PEER) {
                List<BlockFetch> group =
                        lane.demanded.isEmpty()
                                ? takeGroup(lane.hinted, State.AHEAD)
                                : takeGroup(lane.demanded, State.CLAIMED);
                if (group.isEmpty()) {
                    break;
                }
                start(lane, group);
            }
        }
        lanes.values()
                .removeIf(
                        lane ->
                                lane.running == 0
                                        && lane.hinted.isEmpty()
                                        && lane.demanded.isEmpty());
    }

    /** The first blocks of the reader whose turn it is, which then goes to the back. */
    private List<BlockFetch> takeGroup(Map<Object, Set<BlockFetch>> waiting, State next) {
        List<BlockFetch> group = new ArrayList<>();
        if (waiting.isEmpty()) {
            return group;
        }
        Map.Entry<Object, Set<BlockFetch>> turn = waiting.entrySet().iterator().next();
        long bytes = 0;
        for (BlockFetch fetch : turn.getValue()) {
            bytes += fetch.block().byteSize();
            boolean full =
                    group.size() == BlockRequest.MAX_BLOCKS
                            || bytes > fetch.memory().targetBatchBytes() / GROUPS_PER_BATCH;
            if ((full && !group.isEmpty())
                    || (next == State.AHEAD && bytesAhead + bytes > cap(fetch))) {
                break;
            }
            group.add(fetch);
        }
        Object reader = turn.getKey();
        for (BlockFetch fetch : group) {
            leave(fetch);
            states.put(fetch, next);
            bytesAhead += next == State.AHEAD ? fetch.block().byteSize() : 0;
        }
        Optional.ofNullable(waiting.remove(reader)).ifPresent(rest -> waiting.put(reader, rest));
        return group;
    }

    private void start(Lane lane, List<BlockFetch> group) {
        group.forEach(BlockFetch::retain);
        try {
            threads.execute(() -> run(lane, group));
            lane.running++;
        } catch (RejectedExecutionException e) {
            for (BlockFetch fetch : group) {
                fetch.fail(new IllegalStateException("The TaskManager is shutting down", e));
                fetch.release();
            }
        }
    }

    private void run(Lane lane, List<BlockFetch> group) {
        try (Scope scope = new Scope()) {
            group.forEach(fetch -> scope.own(fetch::release));
            download.accept(group);
        } finally {
            synchronized (this) {
                lane.running--;
                dispatch();
            }
        }
    }

    private Lane lane(BlockFetch fetch) {
        return lanes.computeIfAbsent(fetch.block().peer(), peer -> new Lane());
    }

    private static void add(Map<Object, Set<BlockFetch>> waiting, BlockFetch fetch) {
        waiting.computeIfAbsent(fetch.block().reader(), reader -> new LinkedHashSet<>()).add(fetch);
    }

    private static long cap(BlockFetch fetch) {
        return BATCHES_AHEAD * fetch.memory().targetBatchBytes();
    }
}

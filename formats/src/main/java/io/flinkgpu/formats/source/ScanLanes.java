package io.flinkgpu.formats.source;

import io.flinkgpu.runtime.service.Services;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Limits how many of a scan's tasks in one TaskManager read at a time. Each of those tasks has a
 * <em>lane</em>, and the others wait.
 *
 * <p>A GPU is quicker on a few streams of large batches than on one stream for each core. If the
 * stage turns out to have work for the CPU, the lanes are <em>opened</em>, and all tasks read.
 * Every task gets its turn in the end, so no split is left behind. Without operator chaining the
 * stage may start after its source has ended, which is too late to open them.
 */
final class ScanLanes {
    /** With batches of up to 1 GB, more lanes mostly wait for each other's kernels. */
    static final int DEVICE_LANES = 4;

    /** The lanes of the scans that run in one TaskManager. */
    private static final class Running {
        final Map<UUID, ScanLanes> byScan = new HashMap<>();
    }

    private final Running running;
    private final UUID scan;
    private final int laneCount;
    private final CompletableFuture<Void> opened = new CompletableFuture<>();
    private int users;
    private int arrivals;

    private ScanLanes(Running running, UUID scan, int laneCount) {
        this.running = running;
        this.scan = scan;
        this.laneCount = laneCount;
    }

    /** The caller has to {@link #leave} the result. */
    static ScanLanes join(Services taskManager, UUID scan, int laneCount) {
        Running running = taskManager.get(Running.class, Running::new);
        synchronized (running) {
            ScanLanes lanes =
                    running.byScan.computeIfAbsent(
                            scan, id -> new ScanLanes(running, id, laneCount));
            lanes.users++;
            return lanes;
        }
    }

    /** Opens the lanes of a scan, if it has any here. */
    static void open(Services taskManager, UUID scan) {
        Running running = taskManager.get(Running.class, Running::new);
        ScanLanes lanes;
        synchronized (running) {
            lanes = running.byScan.get(scan);
        }
        if (lanes != null) {
            lanes.open();
        }
    }

    void open() {
        opened.complete(null);
    }

    /** Completes when the calling task may ask for splits. Each task calls it once. */
    synchronized CompletableFuture<Void> enter() {
        return arrivals++ < laneCount ? CompletableFuture.completedFuture(null) : opened.copy();
    }

    /** For how many tasks each one in a lane is working. */
    synchronized int tasksPerLane() {
        return opened.isDone() ? 1 : (arrivals - 1) / laneCount + 1;
    }

    /** Opens the lanes too, since the task may have failed. */
    void leave() {
        synchronized (running) {
            if (--users == 0) {
                running.byScan.remove(scan);
            }
        }
        open();
    }
}

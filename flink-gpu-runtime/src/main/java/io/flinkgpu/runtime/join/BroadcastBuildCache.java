package io.flinkgpu.runtime.join;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Scope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.RuntimeContext;

/**
 * Lets the tasks of a TaskManager share one copy of a broadcast build side, so that it is hashed
 * once. An entry is dropped when every task of its stage has taken it, or when its job ends. If
 * some of the tasks run elsewhere, nothing tells that no more will come here, so an entry is also
 * dropped after a few seconds without a user. A task that comes later builds it again from its own
 * blocks.
 */
@Internal
public final class BroadcastBuildCache implements AutoCloseable {
    /** Many times what Flink takes to start the next task in a slot. */
    private static final long IDLE_SECONDS = 3;

    /** The fingerprint keeps a task from using what the producers gave before they ran again. */
    private record Key(JobID job, UUID stage, int input, int attempt, long fingerprint) {}

    private static final class Entry {
        private final BuildSide build;
        private int takers;
        private int ended;

        Entry(BuildSide build) {
            this.build = build;
        }
    }

    private final Map<Key, Entry> entries = new HashMap<>();
    private final Executor later;

    public BroadcastBuildCache() {
        this(CompletableFuture.delayedExecutor(IDLE_SECONDS, TimeUnit.SECONDS));
    }

    /**
     * @param later runs the task that frees a build side if it is still without a user
     */
    BroadcastBuildCache(Executor later) {
        this.later = later;
    }

    /**
     * Exchanges a task's own copy of a build side for the one that all tasks use.
     *
     * @param taskResources closed when the task ends
     * @param fingerprint that of the blocks in it
     * @param own taken over
     * @return a reference that the caller closes
     */
    public BuildSide share(
            RuntimeContext task,
            Scope taskResources,
            UUID stage,
            int input,
            long fingerprint,
            BuildSide own) {
        JobID job = task.getJobInfo().getJobId();
        task.registerUserCodeClassLoaderReleaseHookIfAbsent(
                BroadcastBuildCache.class.getName() + job, () -> release(job::equals));
        Key key = new Key(job, stage, input, task.getTaskInfo().getAttemptNumber(), fingerprint);
        try (own) {
            synchronized (entries) {
                Entry earlier = entries.get(key);
                if (earlier != null && earlier.build.isLost()) {
                    // What failed for an earlier task may work for this one.
                    entries.remove(key);
                    earlier.build.close();
                }
                Entry entry = entries.computeIfAbsent(key, absent -> new Entry(own.retain()));
                if (++entry.takers < task.getTaskInfo().getNumberOfParallelSubtasks()) {
                    taskResources.own(() -> taskEnded(key, entry));
                    return entry.build.retain();
                }
                entries.remove(key);
                return entry.build;
            }
        }
    }

    private void taskEnded(Key key, Entry entry) {
        synchronized (entries) {
            int takers = entry.takers;
            if (++entry.ended == takers) {
                later.execute(() -> releaseUnlessTaken(key, entry, takers));
            }
        }
    }

    private void releaseUnlessTaken(Key key, Entry entry, int takers) {
        synchronized (entries) {
            if (entry.takers != takers || !entries.remove(key, entry)) {
                return;
            }
        }
        entry.build.close();
    }

    @Override
    public void close() {
        release(job -> true);
    }

    private void release(Predicate<JobID> jobs) {
        try (Scope released = new Scope()) {
            synchronized (entries) {
                List<Key> keys =
                        entries.keySet().stream().filter(key -> jobs.test(key.job())).toList();
                keys.forEach(key -> released.own(requireNonNull(entries.remove(key)).build));
            }
        }
    }
}

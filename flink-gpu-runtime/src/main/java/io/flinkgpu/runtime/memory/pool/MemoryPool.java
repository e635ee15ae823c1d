package io.flinkgpu.runtime.memory.pool;

import static io.flinkgpu.runtime.memory.JobSettings.BATCHES_PER_TASK;
import static io.flinkgpu.runtime.memory.JobSettings.MIN_BATCH_BYTES;
import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.Evictable;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.MemoryShare;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.spill.SpillDisk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;

/**
 * Shares one engine's memory among the jobs and tasks of a JVM. It limits how many tasks use the
 * engine at once, sizes their batches, and spills when memory runs short. Thread-safe.
 */
@Internal
public final class MemoryPool {
    private static final long CUDF_BATCH_BYTES = 512L << 20;
    private static final long HOST_BATCH_BYTES = 8L << 20;

    /** Leaves a batch that overshoots its target within 32-bit offsets and Java arrays. */
    private static final long MAX_BATCH_BYTES = 1L << 30;

    /** A batch of each task can be in transit at once, within this fraction of the host cap. */
    private static final int TRANSIT_DIVISOR = 2;

    /** A failed allocation drops cached columns of this fraction of the engine's capacity. */
    private static final int CACHE_DROP_DIVISOR = 8;

    private static final int FEWEST_DEVICE_PERMITS = 4;
    private static final int MOST_DEVICE_PERMITS = 8;

    private final Engine engine;
    private final FatalFailureTracker loss;
    private final HostMemory host;
    private final CacheStore cache;
    private final int expectedTasks;
    private final int permitCount;
    private final Semaphore permits;
    private final ReadWriteLock gate = new ReentrantReadWriteLock(true);
    private final Set<Registration> evictables = ConcurrentHashMap.newKeySet();

    private final Map<JobID, JobUse> jobs = new HashMap<>();
    private int batchCount;

    private final AtomicReference<MemoryTotals> totals = new AtomicReference<>(MemoryTotals.ZERO);

    /**
     * @param permits how many tasks may use the engine at once
     * @param expectedTasks how many tasks to size batches for
     * @param cacheBytes the most that columns may take that are cached from one job to the next
     */
    public MemoryPool(
            Engine engine, HostMemory host, int permits, int expectedTasks, long cacheBytes) {
        checkArgument(permits > 0 && expectedTasks > 0, "At least one task must be able to run");
        this.engine = engine;
        this.loss = new FatalFailureTracker(engine);
        this.host = host;
        this.cache = new CacheStore(engine, cacheBytes);
        this.permitCount = permits;
        this.permits = new Semaphore(permits, true);
        this.expectedTasks = expectedTasks;
    }

    /** How many tasks keep a GPU of this size busy, with room for full batches if there is that. */
    public static int devicePermits(long capacityBytes, long hostCap) {
        long fitting = batchBytesOfAllTasks(capacityBytes, hostCap) / CUDF_BATCH_BYTES;
        return (int) Math.max(FEWEST_DEVICE_PERMITS, Math.min(fitting, MOST_DEVICE_PERMITS));
    }

    private static long batchBytesOfAllTasks(long budget, long hostCap) {
        return Math.min(budget / BATCHES_PER_TASK, hostCap / TRANSIT_DIVISOR);
    }

    public Engine engine() {
        return engine;
    }

    /** A clause that says how the engine was lost, if it was. Its batches are lost with it. */
    public Optional<String> lossReason() {
        return loss.reason();
    }

    /** The tasks of one job share its limits, which the first of them gives. */
    public TaskMemory openTask(JobID jobId, JobSettings settings, SpillDisk disk) {
        long target = batchBytes(settings, CUDF_BATCH_BYTES);
        // Much of what a call of cuDF's file readers costs does not depend on its size.
        long scanTarget = batchBytes(settings, MAX_BATCH_BYTES);
        synchronized (jobs) {
            JobUse use =
                    jobs.computeIfAbsent(
                            jobId, id -> new JobUse(new JobMemory(this, id, settings, disk)));
            use.users++;
            use.tasks++;
            return new PooledTaskMemory(use.share, target, scanTarget, () -> taskClosed(use.share));
        }
    }

    /** About how many tasks wait for a permit. */
    public int waitingTasks() {
        return permits.getQueueLength();
    }

    public MemoryTotals totals() {
        return requireNonNull(totals.get());
    }

    public CacheStore cache() {
        return cache;
    }

    /** What is held, in words. It empties the column cache, whose memory would hide a leak. */
    public List<String> leaks() {
        List<String> leaks = new ArrayList<>();
        synchronized (jobs) {
            if (batchCount != 0) {
                leaks.add(batchCount + " batches with open handles or leases");
            }
        }
        if (loss.reason().isPresent()) {
            // Work that the loss cut short may have dropped its result, and the memory is gone.
            return leaks;
        }
        cache.clear();
        long engineBytes = engine.allocatedBytes();
        if (engineBytes != 0) {
            leaks.add(engineBytes + " bytes in the " + engine.kind() + " engine");
        }
        long columnBytes = engine.hostAllocator().getAllocatedMemory();
        if (columnBytes != 0) {
            leaks.add(columnBytes + " bytes of host columns of the " + engine.kind() + " engine");
        }
        return leaks;
    }

    FatalFailureTracker loss() {
        return loss;
    }

    HostMemory host() {
        return host;
    }

    Semaphore permits() {
        return permits;
    }

    /** Shared by the tasks whose work is running; exclusive for a task's last try. */
    ReadWriteLock gate() {
        return gate;
    }

    Reservation register(Evictable evictable) {
        Registration registration = new Registration(evictable);
        evictables.add(registration);
        return registration;
    }

    /** Drops some of the cached columns, and says whether there were any. */
    boolean dropCachedColumns() {
        boolean dropped = cache.drop(engine.capacityBytes() / CACHE_DROP_DIVISOR);
        if (dropped) {
            engine.synchronize();
        }
        return dropped;
    }

    /**
     * Spills, starting with the job that holds most, and then evicts, until the goal is met. It
     * also drops any columns that were cached since the task last found none.
     *
     * @return the bytes freed
     */
    long free(long goal) {
        cache.clear();
        long freed = 0;
        for (JobMemory job : largestFirst()) {
            freed += job.spill(goal - freed);
        }
        for (Registration registration : evictables) {
            if (freed < goal) {
                freed += registration.evictable.evict();
            }
        }
        // A device frees in the order of this thread's work, and other threads want the room too.
        engine.synchronize();
        return freed;
    }

    void batchCreated(JobMemory job) {
        synchronized (jobs) {
            batchCount++;
            requireNonNull(jobs.get(job.id())).users++;
        }
    }

    void batchFreed(JobMemory job) {
        synchronized (jobs) {
            batchCount--;
            leave(job);
        }
    }

    private void taskClosed(JobMemory job) {
        synchronized (jobs) {
            requireNonNull(jobs.get(job.id())).tasks--;
            leave(job);
        }
    }

    /** Divides the engine evenly among the jobs that have tasks here, then among those tasks. */
    MemoryShare share(JobMemory job, int parallelism, long batchBytes) {
        synchronized (jobs) {
            long runningJobs = jobs.values().stream().filter(use -> use.tasks > 0).count();
            int tasks =
                    Math.max(
                            requireNonNull(jobs.get(job.id())).tasks,
                            Math.min(parallelism, expectedTasks));
            return new MemoryShare(
                    Math.min(engine.capacityBytes() / runningJobs, job.deviceLimit()),
                    tasks,
                    Math.min(tasks, permitCount),
                    batchBytes);
        }
    }

    /** Counts one more user of a job that has some. */
    void join(JobMemory job) {
        synchronized (jobs) {
            requireNonNull(jobs.get(job.id())).users++;
        }
    }

    /** Forgets a job once it has neither tasks nor batches here. */
    void leave(JobMemory job) {
        synchronized (jobs) {
            if (--requireNonNull(jobs.get(job.id())).users == 0) {
                jobs.remove(job.id());
            }
        }
    }

    void count(MemoryTotals more) {
        totals.accumulateAndGet(more, MemoryTotals::plus);
    }

    private long batchBytes(JobSettings settings, long cudfDefault) {
        long wanted = settings.batchBytes();
        if (wanted == 0) {
            wanted = engine.kind() == EngineKind.CUDF ? cudfDefault : HOST_BATCH_BYTES;
        }
        long budget = Math.min(engine.capacityBytes(), settings.deviceLimit());
        long allowed = batchBytesOfAllTasks(budget, host.cap()) / expectedTasks;
        return Math.min(wanted, Math.max(MIN_BATCH_BYTES, Math.min(allowed, MAX_BATCH_BYTES)));
    }

    private List<JobMemory> largestFirst() {
        // The sizes keep changing, so the sort works on a snapshot of them.
        Map<JobMemory, Long> sizes = new HashMap<>();
        synchronized (jobs) {
            jobs.values().forEach(use -> sizes.put(use.share, use.share.residentBytes()));
        }
        return sizes.entrySet().stream()
                .sorted(Map.Entry.<JobMemory, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    private static final class JobUse {
        private final JobMemory share;

        /** Open tasks and live batches. */
        private int users;

        private int tasks;

        JobUse(JobMemory share) {
            this.share = share;
        }
    }

    private final class Registration implements Reservation {
        private final Evictable evictable;

        Registration(Evictable evictable) {
            this.evictable = evictable;
        }

        @Override
        public void close() {
            evictables.remove(this);
        }
    }
}

package io.flinkgpu.formats.files;

import io.flinkgpu.runtime.service.Services;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Runs a group of reads in parallel, on threads that all scans of a JVM share. One thread owns the
 * group, waits for it and closes it. Any thread may add reads to it.
 */
@Internal
public final class ParallelReads implements AutoCloseable {
    private static final int THREADS = Math.max(8, Runtime.getRuntime().availableProcessors());

    /** These mostly wait, for tens of milliseconds a request. */
    private static final int REMOTE_THREADS =
            Math.max(64, 8 * Runtime.getRuntime().availableProcessors());

    /** The other cores read and drive the GPU. Taking half of them slows that down. */
    private static final int SPARE_THREADS =
            Math.max(1, Runtime.getRuntime().availableProcessors() / 5);

    /** The JVM's threads, which a client and a JobManager need too. They end when they are idle. */
    private static final class Pools {
        final ExecutorService data = newPool("read", THREADS);

        /**
         * A task waits for these small reads at once, so they do not queue behind reading ahead.
         */
        final ExecutorService metadata = newPool("metadata", THREADS);

        final ExecutorService remote = newPool("remote-read", REMOTE_THREADS);
        final ExecutorService spare = newPool("spare", SPARE_THREADS);
    }

    private final Pools pools = Services.ofProcess().get(Pools.class, Pools::new);
    private final Queue<Future<?>> submitted = new ConcurrentLinkedQueue<>();

    /** Shared by the running reads, so that closing can wait for them. */
    private final ReadWriteLock running = new ReentrantReadWriteLock();

    private volatile boolean closed;

    /** Starts a read, which must not wait for another. */
    public void submit(Runnable read) {
        submit(pools.data, read);
    }

    /** Starts a read of a file, with more others beside it if the file is on another machine. */
    public void submit(Path file, Runnable read) {
        submit(isRemote(file) ? pools.remote : pools.data, read);
    }

    /** Starts work that nobody will wait for, on threads that hold up no read. */
    public void submitSpare(Runnable work) {
        submit(pools.spare, work);
    }

    public static boolean isRemote(Path file) {
        String scheme = file.toUri().getScheme();
        return scheme != null && !scheme.equals("file");
    }

    private void submit(ExecutorService pool, Runnable read) {
        submitted.add(
                pool.submit(
                        () -> {
                            running.readLock().lock();
                            try {
                                if (!closed) {
                                    read.run();
                                }
                            } finally {
                                running.readLock().unlock();
                            }
                        }));
    }

    /**
     * Applies a function that reads a file's metadata to each item in parallel, and keeps their
     * order.
     */
    public static <T, R> List<R> map(List<T> items, Function<T, Path> fileOf, Function<T, R> read) {
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        try (ParallelReads reads = new ParallelReads()) {
            for (int i = 0; i < items.size(); i++) {
                int index = i;
                reads.submit(
                        isRemote(fileOf.apply(items.get(i)))
                                ? reads.pools.remote
                                : reads.pools.metadata,
                        () -> results.set(index, read.apply(items.get(index))));
            }
            reads.await();
        }
        return IntStream.range(0, items.size()).mapToObj(results::get).toList();
    }

    public boolean isDone() {
        return submitted.stream().allMatch(Future::isDone);
    }

    /** Waits for all reads, and throws the failure of the first that failed. */
    public void await() {
        try {
            // A read may add others before it ends.
            while (!submitted.isEmpty()) {
                submitted.element().get();
                submitted.remove();
            }
        } catch (ExecutionException e) {
            ExceptionUtils.rethrow(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FlinkRuntimeException("Interrupted while waiting for a file", e);
        }
    }

    /** Cancels the reads. Once this returns, none runs, so their targets can be freed. */
    @Override
    public void close() {
        closed = true;
        submitted.forEach(read -> read.cancel(true));
        running.writeLock().lock();
        running.writeLock().unlock();
    }

    private static ExecutorService newPool(String purpose, int threads) {
        AtomicInteger count = new AtomicInteger();
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(
                        threads,
                        threads,
                        1,
                        TimeUnit.MINUTES,
                        new LinkedBlockingQueue<>(),
                        work -> {
                            // The threads outlive the job that starts them, and inherit nothing
                            // from it.
                            String name = "flink-gpu-" + purpose + "-" + count.incrementAndGet();
                            Thread thread = new Thread(null, work, name, 0, false);
                            thread.setContextClassLoader(ParallelReads.class.getClassLoader());
                            thread.setDaemon(true);
                            return thread;
                        });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}

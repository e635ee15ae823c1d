package io.flinkgpu.shuffle.transport.ucx;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a UCX worker on the one thread that may touch it. Other threads hand it tasks. */
final class UcxLoop implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UcxLoop.class);

    /** How long the thread polls without a pause after the last event of a running operation. */
    private static final long SPIN_NANOSECONDS = 2_000_000;

    private static final long PAUSE_NANOSECONDS = 100_000;
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(5);

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<UcpWorker> worker = new CompletableFuture<>();
    private final List<UcpRequest> closings = new ArrayList<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Thread thread;
    private volatile @Nullable Throwable failure;
    private volatile boolean reachesDevice;
    private volatile boolean stopping;

    /**
     * @param bindThread runs first on the thread, and gives it its CUDA context
     * @param busy is asked on the thread, after tasks have run, whether an operation is under way
     * @param disconnect runs on the thread after the last task, even if the thread has failed
     */
    UcxLoop(
            Map<String, String> options,
            Runnable bindThread,
            BooleanSupplier busy,
            Runnable disconnect) {
        thread = new Thread(() -> run(options, bindThread, busy, disconnect), "flink-gpu-ucx");
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
        worker.join();
    }

    UcpWorker worker() {
        return worker.join();
    }

    boolean reachesDevice() {
        return reachesDevice;
    }

    /** What has made the loop stop, if it did so by itself. */
    Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Done once the thread has closed UCX, so that it touches no more memory. */
    CompletionStage<Void> ended() {
        return ended;
    }

    /** Returns false, and never runs the task, once the loop is closed or has failed. */
    synchronized boolean execute(Runnable task) {
        if (stopping) {
            return false;
        }
        tasks.add(task);
        worker().signal();
        return true;
    }

    /** Keeps the worker going until an endpoint has closed. Call it on the loop's thread. */
    void watchClosing(UcpRequest request) {
        closings.add(request);
    }

    private void run(
            Map<String, String> options,
            Runnable bindThread,
            BooleanSupplier busy,
            Runnable disconnect) {
        try {
            bindThread.run();
            UcpParams parameters = new UcpParams().requestAmFeature().requestWakeupFeature();
            options.forEach(parameters::setConfig);
            try (UcpContext context = new UcpContext(parameters);
                    UcpWorker own = context.newWorker(new UcpWorkerParams())) {
                reachesDevice =
                        MEMORY_TYPE.isMemTypeSupported(
                                context.getMemoryTypesMask(), MEMORY_TYPE.UCS_MEMORY_TYPE_CUDA);
                worker.complete(own);
                try {
                    serve(own, busy);
                } catch (RuntimeException | Error e) {
                    failure = e;
                } finally {
                    stop();
                }
                try {
                    runTasks();
                } finally {
                    disconnect.run();
                }
                long deadline = System.nanoTime() + CLOSE_PATIENCE.toNanos() / 2;
                while (isClosingEndpoints() && System.nanoTime() - deadline < 0) {
                    progress(own);
                }
            }
        } catch (RuntimeException | Error e) {
            if (!worker.completeExceptionally(e)) {
                LOG.warn("UCX did not close cleanly", e);
            }
        } finally {
            ended.complete(null);
        }
    }

    private void serve(UcpWorker own, BooleanSupplier busy) {
        long lastEvent = System.nanoTime();
        while (!stopping) {
            boolean ranTasks = runTasks();
            if (progress(own) || ranTasks) {
                lastEvent = System.nanoTime();
            } else if (!busy.getAsBoolean() && !isClosingEndpoints()) {
                own.waitForEvents();
            } else if (System.nanoTime() - lastEvent < SPIN_NANOSECONDS) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(PAUSE_NANOSECONDS);
            }
        }
    }

    private boolean isClosingEndpoints() {
        closings.removeIf(UcpRequest::isCompleted);
        return !closings.isEmpty();
    }

    private boolean runTasks() {
        boolean any = false;
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            any = true;
            try {
                task.run();
            } catch (RuntimeException e) {
                LOG.warn("A UCX operation failed", e);
            }
        }
        return any;
    }

    private static boolean progress(UcpWorker own) {
        try {
            return own.progress() != 0;
        } catch (Exception e) {
            LOG.warn("A UCX callback failed", e);
            return true;
        }
    }

    private synchronized void stop() {
        if (!stopping) {
            stopping = true;
            worker().signal();
        }
    }

    /** Runs the tasks that wait, then closes UCX. */
    @Override
    public void close() {
        stop();
        try {
            thread.join(CLOSE_PATIENCE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

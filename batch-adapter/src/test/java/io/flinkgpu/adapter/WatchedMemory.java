package io.flinkgpu.adapter;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.ColumnCache;
import io.flinkgpu.runtime.memory.Evictable;
import io.flinkgpu.runtime.memory.MemoryShare;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.types.logical.LogicalType;

/** A task's memory that shows whether the permit is held, and lets a test disturb other threads. */
final class WatchedMemory implements TaskMemory {
    private final TaskMemory task;
    private final long targetBatchBytes;
    private final Thread taskThread = Thread.currentThread();
    private final AtomicInteger backgroundCopies = new AtomicInteger();
    private volatile IntConsumer beforeBackgroundCopy = number -> {};
    private final AtomicLong reservedBytes = new AtomicLong();
    private final AtomicLong copiedBytes = new AtomicLong();
    private boolean hostMemoryFree = true;
    private boolean hasPermit;

    WatchedMemory(TaskMemory task, long targetBatchBytes) {
        this.task = task;
        this.targetBatchBytes = targetBatchBytes;
    }

    boolean hasPermit() {
        return hasPermit;
    }

    /** How many uploads and downloads other threads have begun. */
    int backgroundCopies() {
        return backgroundCopies.get();
    }

    /** The action runs on the copying thread, and is told the copy's number, from 0. */
    void beforeBackgroundCopy(IntConsumer action) {
        beforeBackgroundCopy = action;
    }

    /** The host memory that has been asked for so far. */
    long reservedBytes() {
        return reservedBytes.get();
    }

    /** The size of all the batches that other threads' copies have given. */
    long copiedBytes() {
        return copiedBytes.get();
    }

    void exhaustHostMemory() {
        hostMemoryFree = false;
    }

    @Override
    public Engine engine() {
        return (Engine)
                Proxy.newProxyInstance(
                        Engine.class.getClassLoader(),
                        new Class<?>[] {Engine.class},
                        (proxy, method, arguments) -> call(method, arguments));
    }

    @Override
    public long targetBatchBytes() {
        return targetBatchBytes;
    }

    @Override
    public MemoryShare share(int parallelism) {
        return task.share(parallelism);
    }

    @Override
    public MemoryTotals takeTotals() {
        return task.takeTotals();
    }

    @Override
    public <T> T retryWithHost(Supplier<T> work) {
        return task.retryWithHost(work);
    }

    @Override
    public SpillableBatch hold(Batch batch) {
        return task.hold(batch);
    }

    @Override
    public SpillableBatch holdPacked(byte[] packed, List<LogicalType> types) {
        return task.holdPacked(packed, types);
    }

    @Override
    public SpillableBatch holdPacked(ArrowBuf packed, int rowCount, List<LogicalType> types) {
        return task.holdPacked(packed, rowCount, types);
    }

    @Override
    public TaskMemory fork() {
        return task.fork();
    }

    @Override
    public <T> T decoding(List<Path> files, Supplier<T> work) {
        return task.decoding(files, work);
    }

    @Override
    public void failIfFatal(Throwable failure) {
        task.failIfFatal(failure);
    }

    @Override
    public ColumnCache columnCache() {
        return task.columnCache();
    }

    @Override
    public Reservation register(Evictable evictable) {
        return task.register(evictable);
    }

    @Override
    public <T> T retry(Supplier<T> work) {
        hasPermit = true;
        return task.retry(work);
    }

    @Override
    public long permitWaitNanos() {
        return task.permitWaitNanos();
    }

    @Override
    public void releasePermit() {
        hasPermit = false;
        task.releasePermit();
    }

    @Override
    public Optional<Reservation> tryReserveHost(long bytes) {
        reservedBytes.addAndGet(bytes);
        return hostMemoryFree ? task.tryReserveHost(bytes) : Optional.empty();
    }

    @Override
    public void close() {
        task.close();
    }

    private Object call(Method method, Object[] arguments) throws Throwable {
        boolean isBackgroundCopy =
                Thread.currentThread() != taskThread && method.getReturnType() == Batch.class;
        if (isBackgroundCopy) {
            beforeBackgroundCopy.accept(backgroundCopies.getAndIncrement());
        }
        try {
            Object result = method.invoke(task.engine(), arguments);
            if (isBackgroundCopy) {
                copiedBytes.addAndGet(((Batch) result).byteSize());
            }
            return result;
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}

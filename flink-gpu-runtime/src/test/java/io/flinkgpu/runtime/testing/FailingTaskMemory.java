package io.flinkgpu.runtime.testing;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.JoinTable;
import io.flinkgpu.runtime.engine.RowPairs;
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
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.types.logical.LogicalType;

/** A task's memory whose engine can be made to run out of memory by seed. */
public final class FailingTaskMemory implements TaskMemory {
    private static final Set<Class<?>> ALLOCATED_RESULTS =
            Set.of(
                    Batch.class,
                    Column.class,
                    List.class,
                    Optional.class,
                    JoinTable.class,
                    RowPairs.class);

    private final TaskMemory task;
    private final long targetBatchBytes;
    private Engine engine;
    private long jobBytes;
    private Random random = new Random(0);
    private double probability;
    private boolean retrying;
    private boolean firstRun;

    public FailingTaskMemory(TaskMemory task, long targetBatchBytes) {
        this.task = task;
        this.targetBatchBytes = targetBatchBytes;
    }

    /** With 0, the share is the real one. */
    public void setShare(long bytes) {
        jobBytes = bytes;
    }

    public void failAllocations(long seed, double failureProbability) {
        random = new Random(seed);
        probability = failureProbability;
        engine =
                (Engine)
                        Proxy.newProxyInstance(
                                Engine.class.getClassLoader(),
                                new Class<?>[] {Engine.class},
                                (proxy, method, arguments) -> callOrFail(method, arguments));
    }

    @Override
    public Engine engine() {
        return engine == null ? task.engine() : engine;
    }

    @Override
    public long targetBatchBytes() {
        return targetBatchBytes;
    }

    @Override
    public MemoryShare share(int parallelism) {
        MemoryShare share = task.share(parallelism);
        return new MemoryShare(
                jobBytes == 0 ? share.jobBytes() : jobBytes,
                share.tasks(),
                share.running(),
                targetBatchBytes);
    }

    @Override
    public MemoryTotals takeTotals() {
        return task.takeTotals();
    }

    @Override
    public <T> T retryWithHost(Supplier<T> work) {
        return failingOnce(task::retryWithHost, work);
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
        return new FailingTaskMemory(task.fork(), targetBatchBytes());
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
        return failingOnce(task::retry, work);
    }

    /** Only the first run of the outermost retry can fail, or the failure could not be overcome. */
    private <T> T failingOnce(Function<Supplier<T>, T> retry, Supplier<T> work) {
        if (retrying) {
            return retry.apply(work);
        }
        retrying = true;
        firstRun = true;
        try {
            return retry.apply(
                    () -> {
                        try {
                            return work.get();
                        } finally {
                            firstRun = false;
                        }
                    });
        } finally {
            retrying = false;
            firstRun = false;
        }
    }

    @Override
    public long permitWaitNanos() {
        return task.permitWaitNanos();
    }

    @Override
    public void releasePermit() {
        task.releasePermit();
    }

    @Override
    public Optional<Reservation> tryReserveHost(long bytes) {
        return task.tryReserveHost(bytes);
    }

    @Override
    public void close() {
        task.close();
    }

    private Object callOrFail(Method method, Object[] arguments) throws Throwable {
        if (firstRun
                && ALLOCATED_RESULTS.contains(method.getReturnType())
                && random.nextDouble() < probability) {
            throw new OutOfMemoryException("Injected into " + method.getName());
        }
        try {
            return method.invoke(task.engine(), arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}

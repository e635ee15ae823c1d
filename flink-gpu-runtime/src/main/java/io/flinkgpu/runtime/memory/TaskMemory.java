package io.flinkgpu.runtime.memory;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * One task's access to the memory of its TaskManager. Only the task's thread calls it, except where
 * a method says otherwise. Handles outlive the task that made them.
 */
@Internal
public interface TaskMemory extends AutoCloseable {
    Engine engine();

    /** The bytes that a batch should have, given the options and the budgets. */
    long targetBatchBytes();

    /** The same for a batch that is decoded from files, which may be larger. */
    default long scanBatchBytes() {
        return targetBatchBytes();
    }

    /**
     * What this task may use now. It changes as other tasks and jobs come and go.
     *
     * @param parallelism the tasks of this stage, some of which may be about to start here
     */
    MemoryShare share(int parallelism);

    /** What has happened to the job's memory here since one of its tasks last asked. */
    MemoryTotals takeTotals();

    /** Takes over a batch of this engine, after waiting for the work that makes it. */
    SpillableBatch hold(Batch batch);

    /** Holds a batch that is in the wire format, without bringing it into the engine. */
    SpillableBatch holdPacked(byte[] packed, List<LogicalType> types);

    /** The same for a block that fills a buffer, which is copied. */
    SpillableBatch holdPacked(ArrowBuf packed, int rowCount, List<LogicalType> types);

    /**
     * Another access for the same job, with a permit of its own, for work on another thread or
     * after the task has ended. Any thread may call it. The caller closes the result.
     */
    TaskMemory fork();

    /** Lets memory pressure call the evictable, until the reservation is closed. */
    Reservation register(Evictable evictable);

    /**
     * Runs work that allocates engine memory, taking the permit first if the task lacks it. When an
     * allocation fails, spills or waits for other tasks and runs the work again, so the work must
     * change nothing until it succeeds. In a nested call the outermost one does the retrying.
     *
     * @throws BatchTooLargeException if nothing more can be freed; the caller may split its input
     */
    <T> T retry(Supplier<T> work);

    /**
     * For work that cannot be split: like {@link #retry}, but in the last try {@link #engine} gives
     * the CPU each call that finds no room on the device.
     */
    <T> T retryWithHost(Supplier<T> work);

    /** Runs work that decodes these files, so that a loss of the engine meanwhile names them. */
    <T> T decoding(List<Path> files, Supplier<T> work);

    /**
     * Returns unless the failure is fatal to the engine, which this JVM then gives up. Work inside
     * {@link #retry} needs no call of this.
     *
     * @throws EngineLostException in place of a fatal failure
     */
    void failIfFatal(Throwable failure);

    /**
     * Gives up the permit to use the engine, if the task has it. Call it before blocking on input,
     * output or another task. It is cheap when the task has none.
     */
    void releasePermit();

    /** How long this task has queued for its permit so far. */
    long permitWaitNanos();

    /**
     * Claims host memory under the TaskManager's cap, for reading ahead. Any thread may call it.
     *
     * @return empty if that much is not free now
     */
    Optional<Reservation> tryReserveHost(long bytes);

    /** Releases the permit. */
    @Override
    void close();
}

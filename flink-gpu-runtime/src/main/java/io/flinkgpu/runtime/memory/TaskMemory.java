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
 * Gives one task its engine and manages the task's memory. A step uses it to keep batches in a form
 * that can be spilled ({@link #hold}), and to run work that allocates ({@link #retry}).
 *
 * <p>Only a few tasks may use a GPU at once. A task gets such a permit in {@link #retry}, and keeps
 * it until {@link #releasePermit}.
 *
 * <p>Only the task's thread may call these methods, except where one says otherwise. A handle stays
 * valid after the task that created it has ended.
 */
@Internal
public interface TaskMemory extends AutoCloseable {
    /** The engine that this task runs on. */
    Engine engine();

    /**
     * The size that steps should aim for when they make a batch. It follows from the options and
     * the budgets.
     */
    long targetBatchBytes();

    /** The same for a batch that is decoded from files, which may be larger. */
    default long scanBatchBytes() {
        return targetBatchBytes();
    }

    /**
     * Says how much engine memory this task may use now. That changes as other tasks and jobs come
     * and go.
     *
     * @param parallelism the number of tasks of this stage, some of which may be about to start
     *     here
     */
    MemoryShare share(int parallelism);

    /**
     * Returns the job's spills and retries in this JVM since one of its tasks last asked, so that
     * each is reported once.
     */
    MemoryTotals takeTotals();

    /**
     * Takes ownership of a batch in this engine, and returns a handle through which it can be
     * spilled. It first waits for the queued work that computes the batch.
     */
    SpillableBatch hold(Batch batch);

    /**
     * Returns a handle on a batch in the wire format. The batch enters the engine only when it is
     * leased.
     */
    SpillableBatch holdPacked(byte[] packed, List<LogicalType> types);

    /** The same for a block that fills a buffer, which is copied. */
    SpillableBatch holdPacked(ArrowBuf packed, int rowCount, List<LogicalType> types);

    /**
     * Creates another {@code TaskMemory} for the same job, with a permit of its own. It is for work
     * on another thread, or after the task has ended. Any thread may call it. The caller closes the
     * result.
     */
    TaskMemory fork();

    /**
     * Offers something to drop when memory runs short, until the returned reservation is closed.
     */
    Reservation register(Evictable evictable);

    /** The columns that earlier scans have left in this engine. */
    ColumnCache columnCache();

    /**
     * Runs work that allocates engine memory, taking the permit first if the task lacks it. When an
     * allocation fails, spills or waits for other tasks and runs the work again, so the work must
     * change nothing until it succeeds. In a nested call the outermost one does the retrying.
     *
     * @throws BatchTooLargeException if nothing more can be freed; the caller may split its input
     */
    <T> T retry(Supplier<T> work);

    /**
     * Like {@link #retry}, for work whose input cannot be split. In the last try, each call of
     * {@link #engine} that finds no room on the device runs on the CPU instead.
     */
    <T> T retryWithHost(Supplier<T> work);

    /**
     * Runs work that decodes these files. If the GPU fails meanwhile, the error names the files,
     * since a damaged one may be the cause.
     */
    <T> T decoding(List<Path> files, Supplier<T> work);

    /**
     * Checks whether a failure has made the engine unusable. If so, this JVM stops using the
     * engine, and otherwise nothing happens. {@link #retry} makes this check itself.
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

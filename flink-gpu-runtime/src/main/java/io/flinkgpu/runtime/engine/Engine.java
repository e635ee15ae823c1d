package io.flinkgpu.runtime.engine;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The operations on columns, such as filter, sort, group and join, that every step is built from.
 * One implementation runs them on the GPU and one on the CPU, so each step is written once. An
 * engine is thread-safe.
 *
 * <p>A method never closes its arguments, and the caller closes its result. Every method accepts
 * batches with no rows and batches with no columns, and leaks nothing when it fails. Row numbers
 * are INT columns and masks are BOOLEAN columns.
 *
 * <p>Two keys are equal if they have the same bits, as in Flink's hash operators: NaN equals NaN,
 * and -0.0 differs from 0.0. A nested key has no floats, and NULL equals NULL inside it.
 */
@Internal
public interface Engine {
    /**
     * Up to this many rows, {@link #groupAndReduce} adds floats in the order of the rows. On a GPU
     * that takes a sort and one thread for each group, which is too slow for a large batch.
     */
    int MOST_ROWS_SUMMED_IN_ORDER = 1 << 14;

    EngineKind kind();

    /**
     * The allocator for {@link HostColumn}s that are going to be uploaded or have been downloaded.
     */
    BufferAllocator hostAllocator();

    /**
     * Copies a batch of {@link HostColumn}s into this engine's memory. The input may be closed at
     * once.
     */
    Batch upload(Batch hostBatch);

    /** Copies a batch out of this engine into {@link HostColumn}s, which any thread may read. */
    Batch download(Batch batch);

    /** Creates a column that repeats one value. */
    Column constant(Expression.Literal value, int rowCount);

    /** Creates a BIGINT column that counts up from {@code first}. */
    Column sequence(long first, int rowCount);

    /** Returns the rows at the given row numbers. Every number must be in range, and not NULL. */
    Batch gather(Batch batch, Column rows);

    /** Returns the rows in which the mask is TRUE, in their order. */
    Batch filter(Batch batch, Column mask);

    /** Copies the rows from {@code from} up to {@code to}, so that the input can be freed. */
    Batch slice(Batch batch, int from, int to);

    /**
     * Joins one or more batches end to end. The batches must agree in physical types and decimal
     * scales; the result has the types of the first.
     */
    Batch concatenate(List<Batch> batches);

    /**
     * Returns the same numbers in fewer bytes, as a {@link NarrowIntegers#typeFor narrower type} of
     * integers, or else the column itself. A decimal gives its unscaled values, and a date its
     * days.
     */
    Column narrow(Column column);

    /**
     * Undoes {@link #narrow}, in whole or in part. The type is the original one or one of integers,
     * and is no narrower than the column's. If it is as wide, the result is the column itself.
     */
    Column widen(Column column, LogicalType type);

    /**
     * Splits the rows into {@code count} batches, possibly empty, that can be freed one by one.
     * Both engines send a key to the same batch, so the tasks of one exchange may run on either.
     * They follow cuDF's Murmur3 {@code hashPartition}, and hash a float as the integer of its bits
     * and a nested value as its {@link NestedKeyDigest}.
     */
    List<Batch> partition(Batch batch, int[] keys, int count);

    /**
     * Returns the row numbers in sorted order, for {@link #gather}. Ties come in any order. Strings
     * compare as unsigned bytes. In ascending order, -0.0 precedes 0.0 and NaN follows every
     * number. Inside a nested value NULL is the least, and a list comes after its prefixes, so [1]
     * precedes [1, 2].
     */
    Column sortOrder(Batch batch, List<SortKey> keys);

    /**
     * Groups the rows, and returns one row for each distinct key, in any order. Its columns are the
     * keys and then the reductions. NULL is a key like any other. With no keys there is exactly one
     * row, even for an empty batch.
     */
    Batch groupAndReduce(Batch batch, int[] keys, List<Reduction> reductions);

    /**
     * Computes a {@link Percentile} of each row's histogram, or NULL if that is empty. The result
     * has a DOUBLE column for each fraction, which lies from 0 to 1. -0.0 precedes 0.0 and NaN
     * follows every number.
     *
     * @param histograms maps, none of them NULL, from DOUBLE values to their positive BIGINT counts
     */
    Batch percentiles(Column histograms, List<Double> fractions);

    /**
     * Finds where the window frame of each of {@code rows} starts or ends. The result is an INT
     * column that counts the {@code source} rows before that boundary. Both batches must be sorted
     * by the boundary's keys, and have the same types in them.
     */
    Column findBoundaries(Batch source, Batch rows, FrameBoundary boundary);

    /**
     * Computes an aggregate over each of many ranges of rows, such as the frames of a window. Range
     * i runs from {@code starts[i]} up to {@code ends[i]}, and is empty unless the end is after the
     * start. Neither column may decrease or have NULLs, and the reduction must read a single
     * column.
     */
    Column reduceRanges(Batch batch, Column starts, Column ends, Reduction reduction);

    /**
     * Builds a join's hash table over one or more key columns. The table keeps its own references
     * to what it needs.
     *
     * @param nullsEqual whether NULL matches NULL; otherwise it matches nothing
     */
    JoinTable buildJoinTable(Batch keys, boolean nullsEqual);

    /**
     * Lists every pair of a probe row and a build row, ordered by probe row. The number of pairs
     * must fit an int.
     */
    RowPairs crossJoin(int probeRows, int buildRows);

    /**
     * Lists the next few pairs to test in a semi or anti join, which stops at a row's first match.
     * Probe row i has the candidates from {@code starts[i]} up to {@code ends[i]}, and they are
     * tried from both ends in turn: 0 to 4 come as 0, 4, 1, 3, 2. This skips the first {@code
     * skipped} of each row's candidates, and pairs the row with up to {@code count} of the rest.
     * That count times the number of rows must fit an int.
     *
     * @param ends for each range, the number after its last
     */
    RowPairs candidatePairs(Column starts, Column ends, int skipped, int count);

    /**
     * Returns a copy of a mask in which the given rows are set to {@code value}. The mask must have
     * no NULLs, and a row may be given twice.
     */
    Column setInMask(Column mask, Column rows, boolean value);

    /**
     * Evaluates an expression whose calls all have kernels. It gives exactly Flink's result, or
     * else it declines by returning nothing, and the caller runs Flink's code instead. It never
     * raises a SQL error: where Flink might raise one, it declines.
     */
    Optional<Column> evaluate(Expression expression, Batch batch);

    /**
     * Like {@link #evaluate} for several expressions, but an engine may compute what they have in
     * common only once, and may say which rows it declines.
     */
    default List<KernelResult> evaluateAll(List<Expression> expressions, Batch batch) {
        try (Scope made = new Scope()) {
            List<KernelResult> results =
                    expressions.stream()
                            .map(
                                    expression ->
                                            evaluate(expression, batch)
                                                    .<KernelResult>map(KernelResult.Values::new)
                                                    .orElseGet(KernelResult.DeclinedBatch::new))
                            .map(made::own)
                            .toList();
            made.transfer();
            return results;
        }
    }

    /**
     * Returns a row for each element of a column of arrays, multisets or maps, in order. It returns
     * nothing if there would be more than {@code mostRows}, so that the caller can split its input.
     *
     * @param numbered whether the row number of each element's collection comes before the wanted
     *     columns
     */
    Optional<Batch> unnest(
            Column collections, UnnestSpec unnesting, boolean numbered, int mostRows);

    /**
     * Waits until the work that the calling thread has queued is done. Call it before another
     * thread reads a result, and before another thread may free an input.
     */
    void synchronize();

    /** Names the calling thread's work in a profiler's timeline, until the result is closed. */
    default Trace trace(String name) {
        return () -> {};
    }

    /** The bytes of engine memory in use now. */
    long allocatedBytes();

    /** The most engine memory that may be in use. */
    long capacityBytes();

    /** Whether this failure of an engine call means that freeing memory could let it succeed. */
    boolean isOutOfMemory(Throwable failure);

    /** Whether this failure leaves the engine unusable for as long as the process lives. */
    default boolean isFatal(Throwable failure) {
        return false;
    }

    /**
     * Called once after a fatal failure. From then on, closing a column does not wait for the
     * device, which may never answer.
     */
    default void markLost() {}

    /** A range in a timeline. */
    interface Trace extends AutoCloseable {
        @Override
        void close();
    }
}

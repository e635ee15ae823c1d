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

/**
 * Column primitives, on which every step is written once. An engine is thread-safe.
 *
 * <p>Arguments are borrowed and results belong to the caller. Every method accepts batches with no
 * rows and batches with no columns, and leaks nothing when it fails. Row numbers are INT columns
 * and masks are BOOLEAN columns.
 *
 * <p>Keys are equal when their bits are, as in Flink's hash operators: NaN equals NaN, and -0.0
 * differs from 0.0. A nested key has no floats, and NULL equals NULL inside it.
 */
@Internal
public interface Engine {
    /**
     * Up to this many rows, {@link #groupAndReduce} adds floats in the order of the rows. On a GPU
     * that takes a sort and one thread for each group, which is too slow for a large batch.
     */
    int MOST_ROWS_SUMMED_IN_ORDER = 1 << 14;

    EngineKind kind();

    /** Where to allocate {@link HostColumn}s that are on their way to or from this engine. */
    BufferAllocator hostAllocator();

    /** Turns a batch of {@link HostColumn}s into this engine's. The input may be closed at once. */
    Batch upload(Batch hostBatch);

    /** Turns this engine's batch into {@link HostColumn}s, which any thread may read. */
    Batch download(Batch batch);

    /** A column that repeats one value. */
    Column constant(Expression.Literal value, int rowCount);

    /** A BIGINT column that counts up from {@code first}. */
    Column sequence(long first, int rowCount);

    /** The rows at the given row numbers, which are all in range and not NULL. */
    Batch gather(Batch batch, Column rows);

    /** The rows where the mask is TRUE, in their order. */
    Batch filter(Batch batch, Column mask);

    /** Copies the rows from {@code from} up to {@code to}, so that the input can be freed. */
    Batch slice(Batch batch, int from, int to);

    /**
     * The rows of one or more batches, in their order. The batches agree in physical types and
     * decimal scales; the result has the types of the first.
     */
    Batch concatenate(List<Batch> batches);

    /**
     * Splits the rows into {@code count} batches, possibly empty, that can be freed one by one.
     * Both engines send a key to the same batch: that of cuDF's Murmur3 {@code hashPartition}, with
     * floats hashed as the integers of their bits and nested values as their {@link
     * NestedKeyDigest}.
     */
    List<Batch> partition(Batch batch, int[] keys, int count);

    /**
     * The row numbers in sorted order; ties come in any order. Strings compare as unsigned bytes.
     * Ascending, -0.0 precedes 0.0 and NaN follows every number. Inside a nested value NULL is the
     * least, and a list follows its own beginning.
     */
    Column sortOrder(Batch batch, List<SortKey> keys);

    /**
     * One row for each distinct key, in any order: the keys, then the reductions. NULL is a key
     * like any other. With no keys there is exactly one row, even for an empty batch.
     */
    Batch groupAndReduce(Batch batch, int[] keys, List<Reduction> reductions);

    /**
     * A DOUBLE column for each fraction from 0 to 1, with that {@link Percentile} of each row's
     * values, or NULL if it has none. -0.0 precedes 0.0 and NaN follows every number.
     *
     * @param histograms maps, none of them NULL, from DOUBLE values to their positive BIGINT counts
     */
    Batch percentiles(Column histograms, List<Double> fractions);

    /**
     * For each of {@code rows}, how many of the {@code source} rows lie before its boundary, as
     * INT. Both batches are sorted by the boundary's keys, in which they have the same types.
     */
    Column findBoundaries(Batch source, Batch rows, FrameBoundary boundary);

    /**
     * For each start and end, reduces the rows from the one up to the other, or none if the end is
     * not after the start. Neither column decreases or has NULLs. It takes the reductions that read
     * one column.
     */
    Column reduceRanges(Batch batch, Column starts, Column ends, Reduction reduction);

    /**
     * Hashes one or more key columns. The table keeps its own references to what it needs.
     *
     * @param nullsEqual whether NULL matches NULL; otherwise it matches nothing
     */
    JoinTable buildJoinTable(Batch keys, boolean nullsEqual);

    /** Every pair of a probe row and a build row, by probe row. The product fits an int. */
    RowPairs crossJoin(int probeRows, int buildRows);

    /**
     * Pairs the number of each range with some of the numbers in it. A range lists its numbers from
     * both ends in turn: first, last, second and so on. This skips some of that list and takes up
     * to {@code count} of the rest. That count times the number of ranges fits an int.
     *
     * @param ends for each range, the number after its last
     */
    RowPairs candidatePairs(Column starts, Column ends, int skipped, int count);

    /**
     * A copy of a mask that has no NULLs, with {@code value} at the given rows, which may repeat.
     */
    Column setInMask(Column mask, Column rows, boolean value);

    /**
     * Evaluates an expression whose calls all have kernels, giving exactly Flink's result, or
     * declines. It never raises a SQL error: where Flink might, it declines.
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
     * The rows for the elements of a column's collections, in their order, or nothing if they would
     * be more than {@code mostRows}.
     *
     * @param numbered whether the row number of each element's collection comes before the wanted
     *     columns
     */
    Optional<Batch> unnest(
            Column collections, UnnestSpec unnesting, boolean numbered, int mostRows);

    /**
     * Waits for the calling thread's work. Needed before another thread reads a result, and before
     * another thread may free an input.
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

    /** Called once after a fatal failure. From then on, closing a column waits for no device. */
    default void markLost() {}

    /** A range in a timeline. */
    interface Trace extends AutoCloseable {
        @Override
        void close();
    }
}

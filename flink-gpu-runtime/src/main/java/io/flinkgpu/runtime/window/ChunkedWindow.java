package io.flinkgpu.runtime.window;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.RowNumbers;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.IntType;
import org.jspecify.annotations.Nullable;

/**
 * Computes window functions over a partition that does not fit in memory, with two chunks of its
 * rows in the engine at a time.
 *
 * <p>Frames only move forward. So for all rows of a chunk, most other chunks lie wholly outside the
 * frame, or wholly inside, where a summary stands for them. The first and last rows of the chunks
 * tell which; the few others are read.
 */
final class ChunkedWindow implements AutoCloseable {
    /** Merging numbers a chunk's rows on the heap, which may be small. */
    private static final int MAX_CHUNK_ROWS = 1 << 21;

    /**
     * @param position that of its first row
     */
    private record Chunk(SpillableBatch rows, long position) {}

    /**
     * For one call, the places of the frames of the chunks' edges among those edges. Chunk {@code
     * i} has the edges {@code 2i} and {@code 2i + 1}.
     */
    private record Reach(long[] starts, long[] ends) {
        int firstTouched(int chunk) {
            return (int) (starts[2 * chunk] / 2);
        }

        int endOfTouched(int chunk) {
            return (int) ((ends[2 * chunk + 1] + 1) / 2);
        }

        int firstCovered(int chunk) {
            return (int) ((starts[2 * chunk + 1] + 1) / 2);
        }

        int endOfCovered(int chunk) {
            return (int) (ends[2 * chunk] / 2);
        }
    }

    private final WindowStep.Factory plan;
    private final TaskMemory memory;

    /** The columns that the boundaries read, the position aside. */
    private final int[] keyColumns;

    private final BatchQueue undivided = new BatchQueue();
    private final List<Chunk> chunks = new ArrayList<>();

    /** A row for each chunk, and a column for each call. */
    private final BatchQueue summaries = new BatchQueue();

    /** For each call; empty until the chunks have been read once. */
    private List<Reach> reaches = List.of();

    private int mostRows = MAX_CHUNK_ROWS;
    private long givenRows;
    private int next;

    /** Empties the queue. */
    ChunkedWindow(WindowStep.Factory plan, BatchQueue rows, StepContext context) {
        this.plan = plan;
        this.memory = context.memory();
        this.keyColumns =
                plan.calls().stream()
                        .flatMap(call -> Stream.of(call.start(), call.end()))
                        .flatMap(boundary -> boundary.keys().stream())
                        .mapToInt(SortKey::column)
                        .filter(column -> column >= 0)
                        .distinct()
                        .sorted()
                        .toArray();
        rows.moveTo(undivided);
        context.count(MemoryMetric.CHUNKED_WINDOWS);
    }

    /** The next chunk with its results, or null after the last. */
    @Nullable Batch next() {
        while (true) {
            divide();
            if (next == chunks.size()) {
                return null;
            }
            try {
                return advance();
            } catch (BatchTooLargeException e) {
                int longest =
                        chunks.stream()
                                .mapToInt(chunk -> chunk.rows().rowCount())
                                .max()
                                .orElseThrow();
                if (longest == 1) {
                    return memory.retryWithHost(this::advance);
                }
                mostRows = (longest + 1) / 2;
                chunks.forEach(chunk -> undivided.add(chunk.rows()));
                chunks.clear();
                reaches = List.of();
            }
        }
    }

    /** Chunks are only ever halved, so the rows that are given already end with one. */
    private void divide() {
        long position = 0;
        while (!undivided.isEmpty()) {
            int rows = undivided.first().rowCount();
            if (rows > mostRows
                    || rows > 1 && undivided.first().byteSize() > memory.targetBatchBytes()) {
                undivided.halveFirst(memory);
            } else if (rows == 0) {
                undivided.removeFirst().close();
            } else {
                chunks.add(new Chunk(undivided.removeFirst(), position));
                position += rows;
                next = position <= givenRows ? chunks.size() : next;
            }
        }
    }

    private Batch advance() {
        if (reaches.isEmpty()) {
            summarizeChunks();
        }
        Batch batch = memory.retry(() -> withRows(next, this::reduceNext));
        givenRows += batch.rowCount();
        next++;
        return batch;
    }

    private void summarizeChunks() {
        summaries.close();
        try (BatchQueue edges = new BatchQueue()) {
            for (int i = 0; i < chunks.size(); i++) {
                int chunk = i;
                edges.add(memory.hold(memory.retry(() -> withRows(chunk, this::edges))));
                summaries.add(memory.hold(memory.retry(() -> withRows(chunk, this::summary))));
            }
            summaries.replaceAll(memory, Batch::retain);
            reaches = edges.consumeAll(memory, this::reaches);
        }
    }

    private <T> T withRows(int chunk, Function<Batch, T> work) {
        try (SpillableBatch.Lease lease = chunks.get(chunk).rows().lease(memory);
                Batch rows =
                        WindowFrames.withPositions(
                                memory.engine(), lease.batch(), chunks.get(chunk).position())) {
            return work.apply(rows);
        }
    }

    private Batch edges(Batch rows) {
        int[] columns =
                IntStream.concat(Arrays.stream(keyColumns), IntStream.of(rows.columnCount() - 1))
                        .toArray();
        try (Column numbers =
                        RowNumbers.upload(memory.engine(), new int[] {0, rows.rowCount() - 1});
                Batch keys = rows.select(columns)) {
            return memory.engine().gather(keys, numbers);
        }
    }

    private Batch summary(Batch rows) {
        return memory.engine()
                .groupAndReduce(
                        rows,
                        new int[0],
                        plan.calls().stream().map(FrameReduction::reduction).toList());
    }

    private List<Reach> reaches(Batch edges) {
        try (WindowFrames frames = new WindowFrames(memory.engine(), edges, edges)) {
            Function<FrameBoundary, long[]> places =
                    boundary ->
                            RowNumbers.download(
                                    memory.engine(),
                                    frames.locate(
                                            WindowFrames.renumber(
                                                    boundary,
                                                    column ->
                                                            column < 0
                                                                    ? column
                                                                    : Arrays.binarySearch(
                                                                            keyColumns, column))));
            return plan.calls().stream()
                    .map(call -> new Reach(places.apply(call.start()), places.apply(call.end())))
                    .toList();
        }
    }

    private Batch reduceNext(Batch rows) {
        try (Batch results =
                Batch.build(plan.calls().size(), rows.rowCount(), call -> reduce(rows, call))) {
            return plan.output(rows, results);
        }
    }

    /** Merges, in their order, the parts that the chunks have in the frames of these rows. */
    private Column reduce(Batch rows, int callNumber) {
        FrameReduction call = plan.calls().get(callNumber);
        Reach reach = reaches.get(callNumber);
        int firstCovered = reach.firstCovered(next);
        int endOfCovered = reach.endOfCovered(next);
        try (Scope total = new Scope()) {
            Column merged = null;
            for (int chunk = reach.firstTouched(next); chunk < reach.endOfTouched(next); ) {
                boolean covered = chunk == firstCovered && chunk < endOfCovered;
                try (Scope parts = total.transfer()) {
                    Column part =
                            parts.own(
                                    covered
                                            ? summarize(
                                                    callNumber,
                                                    firstCovered,
                                                    endOfCovered,
                                                    rows.rowCount())
                                            : reduceChunk(chunk, rows, call));
                    merged =
                            total.own(
                                    merged == null
                                            ? part.retain()
                                            : merge(merged, part, call.reduction()));
                }
                chunk = covered ? endOfCovered : chunk + 1;
            }
            return merged == null ? summarize(callNumber, 0, 0, rows.rowCount()) : merged.retain();
        }
    }

    private Column reduceChunk(int chunk, Batch rows, FrameReduction call) {
        return withRows(
                chunk,
                source -> {
                    try (WindowFrames frames = new WindowFrames(memory.engine(), source, rows)) {
                        return frames.reduce(call);
                    }
                });
    }

    /** The result over a range of whole chunks, repeated. */
    private Column summarize(int callNumber, int from, int to, int rowCount) {
        Engine engine = memory.engine();
        Reduction merge = plan.calls().get(callNumber).reduction().merging(callNumber);
        try (Column starts =
                        engine.constant(
                                new Expression.Literal((long) from, new IntType()), rowCount);
                Column ends =
                        engine.constant(
                                new Expression.Literal((long) to, new IntType()), rowCount)) {
            return summaries.applyToFirst(
                    memory, all -> engine.reduceRanges(all, starts, ends, merge));
        }
    }

    /** Interleaves two columns of partial results, and reduces each pair. */
    private Column merge(Column earlier, Column later, Reduction reduction) {
        Engine engine = memory.engine();
        int rows = earlier.rowCount();
        try (Scope scope = new Scope()) {
            Batch both =
                    scope.own(
                            engine.concatenate(
                                    List.of(
                                            scope.own(Batch.of(earlier.retain())),
                                            scope.own(Batch.of(later.retain())))));
            Batch pairs =
                    scope.own(
                            engine.gather(
                                    both, scope.own(numbers(2 * rows, i -> i / 2 + i % 2 * rows))));
            return engine.reduceRanges(
                    pairs,
                    scope.own(numbers(rows, i -> 2 * i)),
                    scope.own(numbers(rows, i -> 2 * i + 2)),
                    reduction.merging(0));
        }
    }

    private Column numbers(int count, IntUnaryOperator number) {
        return RowNumbers.upload(memory.engine(), IntStream.range(0, count).map(number).toArray());
    }

    @Override
    public void close() {
        undivided.close();
        summaries.close();
        chunks.forEach(chunk -> chunk.rows().close());
        chunks.clear();
    }
}

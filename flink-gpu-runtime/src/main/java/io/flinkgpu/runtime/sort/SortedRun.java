package io.flinkgpu.runtime.sort;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.RowNumbers;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One run of an external sort: rows in order, cut into small spillable pieces, with the keys of
 * each piece's first row.
 */
final class SortedRun implements AutoCloseable {
    private final BatchQueue pieces = new BatchQueue();
    private final BatchQueue heads = new BatchQueue();

    /** Takes over a batch whose rows follow those of the run. */
    void append(Batch sorted, List<SortKey> keys, long pieceBytes, TaskMemory memory) {
        try (BatchQueue whole = new BatchQueue()) {
            whole.add(memory.hold(sorted));
            long rows = whole.rowCount();
            int count = (int) Math.min(rows, whole.byteSize() / pieceBytes + 1);
            if (count == 0) {
                return;
            }
            int[] starts = IntStream.range(0, count).map(i -> (int) (rows * i / count)).toArray();
            heads.add(
                    memory.hold(
                            whole.applyToFirst(
                                    memory,
                                    batch -> keysAt(starts, batch, keys, memory.engine()))));
            for (int i = 0; i < count; i++) {
                pieces.add(
                        whole.sliceFirst(
                                memory, starts[i], i + 1 < count ? starts[i + 1] : (int) rows));
            }
        }
    }

    private static Batch keysAt(int[] rows, Batch batch, List<SortKey> keys, Engine engine) {
        try (Column numbers = RowNumbers.upload(engine, rows);
                Batch keyColumns =
                        batch.select(keys.stream().mapToInt(SortKey::column).toArray())) {
            return engine.gather(keyColumns, numbers);
        }
    }

    /** Borrowed. */
    BatchQueue pieces() {
        return pieces;
    }

    /** Borrowed: a row for each piece, with a column for each key. */
    BatchQueue heads() {
        return heads;
    }

    @Override
    public void close() {
        pieces.close();
        heads.close();
    }
}

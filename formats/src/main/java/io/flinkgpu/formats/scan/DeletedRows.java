package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.BitSet;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a file still stores and its table has deleted.
 *
 * @param positions counted from the first row of the file, or of the blocks in question
 */
@Internal
public record DeletedRows(BitSet positions) {
    public static final DeletedRows NONE = new DeletedRows(new BitSet());

    public boolean isEmpty() {
        return positions.isEmpty();
    }

    public int count() {
        return positions.cardinality();
    }

    /**
     * Those in some blocks of the file, such as row groups.
     *
     * @param rowCounts by the index of a block
     */
    public DeletedRows inBlocks(int firstBlock, int endBlock, IntToLongFunction rowCounts) {
        if (isEmpty()) {
            return this;
        }
        long first = IntStream.range(0, firstBlock).mapToLong(rowCounts).sum();
        long end = first + IntStream.range(firstBlock, endBlock).mapToLong(rowCounts).sum();
        return between(first, end);
    }

    private DeletedRows between(long first, long end) {
        int length = positions.length();
        return new DeletedRows(
                positions.get((int) Math.min(first, length), (int) Math.min(end, length)));
    }

    /** Makes a new batch without these rows. It allocates engine memory. */
    public Batch dropFrom(Batch batch, Engine engine) {
        if (isEmpty()) {
            return batch.retain();
        }
        BitSet kept = new BitSet();
        kept.set(0, batch.rowCount());
        kept.andNot(positions);
        return RowMask.keep(kept, batch, engine);
    }

    /**
     * Wraps a reader of all the stored rows, in their order, so that it leaves these out. It takes
     * over the reader.
     */
    public BatchReader dropFrom(BatchReader stored, TaskMemory memory) {
        return isEmpty() ? stored : new Remaining(stored, memory, this);
    }

    private static final class Remaining implements BatchReader {
        private final BatchReader stored;
        private final TaskMemory memory;
        private final DeletedRows deleted;
        private long position;

        Remaining(BatchReader stored, TaskMemory memory, DeletedRows deleted) {
            this.stored = stored;
            this.memory = memory;
            this.deleted = deleted;
        }

        @Override
        public @Nullable Batch next() {
            try (Batch batch = stored.next()) {
                if (batch == null) {
                    return null;
                }
                DeletedRows here = deleted.between(position, position + batch.rowCount());
                position += batch.rowCount();
                return memory.retry(() -> here.dropFrom(batch, memory.engine()));
            }
        }

        @Override
        public void close() {
            stored.close();
        }
    }
}

package io.flinkgpu.formats.text.csv;

import io.flinkgpu.formats.fallback.FlinkRowReader;
import io.flinkgpu.formats.text.load.TextBlock;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import java.util.List;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Holds the few odd rows of a CSV load, as Flink's reader has parsed them, and inserts each at its
 * place in the batch that the GPU has decoded. So a header or a blank line does not cut the batch
 * up.
 */
final class OddRowPatches implements AutoCloseable {
    private static final int EXPECTED_ROWS = 64;

    private final Engine engine;
    private final BatchWriter writer;
    private @Nullable Batch all;

    /**
     * @param first the number of its first row among those of all patches
     * @param rows how many rows Flink's reader gives for the text, possibly none
     */
    record Patch(CheckedCsvRows.Odd text, int first, int rows) {}

    OddRowPatches(Engine engine, List<LogicalType> types) {
        this.engine = engine;
        this.writer = new BatchWriter(types, engine.hostAllocator(), EXPECTED_ROWS);
    }

    /** Reads and closes the rows. All patches are added before any is applied. */
    Patch add(CheckedCsvRows.Odd text, FlinkRowReader rows) {
        int first = writer.rowCount();
        try (rows) {
            while (rows.copyRow(writer::write)) {}
        }
        return new Patch(text, first, writer.rowCount() - first);
    }

    /**
     * All rows of the blocks, which the caller closes.
     *
     * @param plain their plain rows; borrowed
     */
    Batch apply(Batch plain, List<TextBlock<Patch>> blocks) {
        int rows = TextBlock.rows(blocks);
        if (rows == plain.rowCount()) {
            return plain.retain();
        }
        if (all == null) {
            all = writer.take();
        }
        try (Scope scope = new Scope()) {
            Batch joined =
                    scope.own(engine.concatenate(List.of(plain, scope.own(engine.upload(all)))));
            Batch order = scope.own(engine.upload(scope.own(order(blocks, plain.rowCount()))));
            return engine.gather(joined, order.column(0));
        }
    }

    /** The row numbers, where the rows of all patches follow the plain ones. */
    private Batch order(List<TextBlock<Patch>> blocks, int plainRows) {
        int rows = TextBlock.rows(blocks);
        try (RawBuffer numbers =
                RawBuffer.allocate(engine.hostAllocator(), (long) rows * Integer.BYTES)) {
            int at = 0;
            int plain = 0;
            for (TextBlock<Patch> block : blocks) {
                int firstPlain = plain;
                long end = at + block.rows();
                for (Patch patch : block.findings()) {
                    while (plain < firstPlain + patch.text().rowsBefore()) {
                        numbers.putInt(at++, plain++);
                    }
                    for (int row = 0; row < patch.rows(); row++) {
                        numbers.putInt(at++, plainRows + patch.first() + row);
                    }
                }
                while (at < end) {
                    numbers.putInt(at++, plain++);
                }
            }
            return Batch.of(new HostColumn(new IntType(false), rows, null, null, numbers.take()));
        }
    }

    @Override
    public void close() {
        try (writer) {
            if (all != null) {
                all.close();
            }
        }
    }
}

package io.flinkgpu.formats.fallback;

import io.flinkgpu.adapter.RowsToBatches;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Collects the rows of a {@link FlinkRowReader} into batches. */
final class FlinkBatchReader implements BatchReader {
    private final StepContext context;
    private final FlinkFormatScan scan;
    private final FlinkRowReader rows;
    private final BatchQueue ready = new BatchQueue();
    private @Nullable Step<RowData> coalescer;
    private boolean ended;

    /** Takes over the rows. */
    FlinkBatchReader(StepContext context, FlinkFormatScan scan, FlinkRowReader rows) {
        this.context = context;
        this.scan = scan;
        this.rows = rows;
    }

    @Override
    public @Nullable Batch next() {
        if (ready.isEmpty()) {
            Batch stored = nextStored();
            if (stored == null) {
                return null;
            }
            context.countHostEvaluated(stored.rowCount());
            ready.add(context.memory().hold(stored));
        }
        Map<Integer, Literal> constants = scan.constants(rows.file());
        return ready.consumeSome(
                context.memory(),
                stored ->
                        new ConstantColumns()
                                .add(constants, stored.rowCount())
                                .addTo(stored, context.engine()));
    }

    private @Nullable Batch nextStored() {
        if (coalescer == null) {
            coalescer = new RowsToBatches.Factory(scan.storedTypes()).create(context);
        }
        context.memory().releasePermit();
        Consumer<RowData> target = coalescer::add;
        Batch batch = coalescer.next();
        while (batch == null && !ended) {
            if (!rows.copyRow(target)) {
                ended = true;
                coalescer.finish();
            }
            batch = coalescer.next();
        }
        return batch;
    }

    @Override
    public void close() {
        rows.close();
        try (ready) {
            if (coalescer != null) {
                coalescer.close();
                coalescer = null;
            }
        }
    }
}

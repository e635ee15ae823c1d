package io.flinkgpu.formats.scan.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.cudf.DecodeWatchdog;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Runs one of cuDF's readers over pinned memory, and declines what it fails on. */
@Internal
public abstract class PinnedDecoder implements ByteDecoder {
    private final Engine engine;

    protected PinnedDecoder(Engine engine) {
        this.engine = engine;
    }

    /** Gives one column for each type, all valid until the workspace is closed. */
    protected abstract Table read(HostMemoryBuffer bytes, List<LogicalType> types, Workspace work);

    /** Turns a column that was read into the engine's type. */
    protected abstract ColumnView convert(ColumnView column, LogicalType type, Workspace work);

    /** The memory is pageable if the pinned pool has too little. */
    @Override
    public Body allocate(long bytes) {
        HostMemoryBuffer buffer = HostMemoryBuffer.allocate(bytes, true);
        return new Body() {
            @Override
            public ByteBuffer window(long offset, int length) {
                return buffer.asByteBuffer(offset, length);
            }

            @Override
            public Batch decode(long from, long to, List<LogicalType> types, int rows) {
                try (HostMemoryBuffer range = buffer.slice(from, to - from)) {
                    return declining(() -> decodeAll(range, types, rows));
                } finally {
                    // Copies out of the buffer may still be queued, and the caller is about to free
                    // it.
                    engine.synchronize();
                }
            }

            @Override
            public void close() {
                DecodeWatchdog.free(buffer);
            }
        };
    }

    private Batch decodeAll(HostMemoryBuffer bytes, List<LogicalType> types, int rows) {
        try (Workspace work = new Workspace()) {
            Table table = read(bytes, types, work);
            if (table.getNumberOfColumns() != types.size() || table.getRowCount() != rows) {
                throw new DeclinedException(
                        String.format(
                                "cuDF finds %d rows of %d columns, and not %d of %d",
                                table.getRowCount(),
                                table.getNumberOfColumns(),
                                rows,
                                types.size()),
                        null);
            }
            return convertAll(table::getColumn, types, rows);
        }
    }

    protected final Batch convertAll(
            IntFunction<ColumnView> columns, List<LogicalType> types, int rows) {
        return Batch.build(
                types.size(),
                rows,
                i -> {
                    try (Workspace temporaries = new Workspace()) {
                        return temporaries.export(
                                types.get(i), convert(columns.apply(i), types.get(i), temporaries));
                    }
                });
    }

    /** Leaves to Flink's reader what cuDF fails on, unless the device is full or lost. */
    protected final Batch declining(Supplier<Batch> decoding) {
        try {
            return decoding.get();
        } catch (CudfException e) {
            if (engine.isOutOfMemory(e) || engine.isFatal(e)) {
                throw e;
            }
            throw new DeclinedException("cuDF fails on them: " + e.getMessage(), e);
        }
    }
}

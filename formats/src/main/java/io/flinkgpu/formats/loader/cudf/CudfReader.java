package io.flinkgpu.formats.loader.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.DataSource;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.MultiBufferDataSource;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.device.DecodeWatchdog;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Runs one of cuDF's file readers over extents of {@link PinnedBuffer}s, and counts its time. */
@Internal
public final class CudfReader {
    /** Waiting for a smaller copy would take about as long as the copy. */
    private static final long TIMED_COPY_BYTES = 1 << 20;

    private final StepContext context;

    public CudfReader(StepContext context) {
        this.context = context;
    }

    /**
     * The caller closes the table, and may close the buffers at once.
     *
     * @param tail the bytes that follow the extents
     * @throws DeclinedException unless the table has so many columns and rows
     */
    public Table read(
            List<Extent> extents,
            byte[] tail,
            Function<DataSource, Table> reader,
            int columns,
            int rows) {
        long start = System.nanoTime();
        AtomicLong copyNanos = new AtomicLong();
        Table table;
        try (Scope scope = new Scope()) {
            List<HostMemoryBuffer> parts = new ArrayList<>();
            extents.forEach(extent -> parts.add(scope.own(PinnedBuffer.slice(extent))));
            if (tail.length > 0) {
                HostMemoryBuffer last = scope.own(HostMemoryBuffer.allocate(tail.length, false));
                last.setBytes(0, tail, 0, tail.length);
                parts.add(last);
            }
            HostMemoryBuffer[] input = parts.toArray(HostMemoryBuffer[]::new);
            table =
                    DecodeWatchdog.read(
                            () -> {
                                try (DataSource source = new TimedSource(input, copyNanos)) {
                                    return reader.apply(source);
                                }
                            },
                            input);
        } finally {
            context.count(ScanPhase.COPY, copyNanos.get());
            context.count(ScanPhase.DECODE, System.nanoTime() - start - copyNanos.get());
        }
        if (table.getNumberOfColumns() != columns || table.getRowCount() != rows) {
            try (table) {
                throw new DeclinedException(
                        "cuDF finds %d rows of %d columns, and not %d of %d"
                                .formatted(
                                        table.getRowCount(),
                                        table.getNumberOfColumns(),
                                        rows,
                                        columns),
                        null);
            }
        }
        return table;
    }

    /**
     * Makes a batch of columns in the engine's types.
     *
     * @param columns gives the column at a position, and may keep temporaries in the workspace
     */
    public static Batch convert(
            List<LogicalType> types, int rows, BiFunction<Integer, Workspace, ColumnView> columns) {
        return Batch.build(
                types.size(),
                rows,
                i -> {
                    try (Workspace temporaries = new Workspace()) {
                        return temporaries.export(types.get(i), columns.apply(i, temporaries));
                    }
                });
    }

    /** Leaves to Flink's reader what cuDF fails on, unless the device is full or lost. */
    public Batch declineOnFailure(Supplier<Batch> decoding) {
        try {
            return decoding.get();
        } catch (CudfException e) {
            if (context.engine().isOutOfMemory(e) || context.engine().isFatal(e)) {
                throw e;
            }
            throw new DeclinedException("cuDF fails on them: " + e.getMessage(), e);
        }
    }

    private static final class TimedSource extends MultiBufferDataSource {
        private final AtomicLong copyNanos;

        TimedSource(HostMemoryBuffer[] input, AtomicLong copyNanos) {
            super(input);
            this.copyNanos = copyNanos;
        }

        @Override
        public long deviceRead(long offset, DeviceMemoryBuffer target, Cuda.Stream stream) {
            long start = System.nanoTime();
            long bytes = super.deviceRead(offset, target, stream);
            if (bytes >= TIMED_COPY_BYTES) {
                stream.sync();
            }
            copyNanos.addAndGet(System.nanoTime() - start);
            return bytes;
        }
    }
}

package io.flinkgpu.formats.orc.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.ORCOptions;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.cudf.CudfReader;
import io.flinkgpu.formats.loader.cudf.PinnedBuffer;
import io.flinkgpu.formats.orc.OrcDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Decodes images with cuDF's ORC reader. */
@Internal
public final class CudfOrcDecoder implements OrcDecoder {
    /** Up to this many milliseconds after 1970, nanoseconds fit 64 bits. */
    private static final long NANOSECOND_REACH = Long.MAX_VALUE / 1_000_000 - 1;

    private final CudfReader reader;

    private CudfOrcDecoder(StepContext context) {
        this.reader = new CudfReader(context);
    }

    public static OrcDecoder create(StepContext context) {
        return new CudfOrcDecoder(context);
    }

    @Override
    public HostBuffer allocate(long bytes) {
        return PinnedBuffer.allocate(bytes);
    }

    @Override
    public Batch decode(Extent body, byte[] tail, List<LogicalType> types, int rows) {
        return reader.declining(
                () -> {
                    checkRange(body, tail, types, rows);
                    ORCOptions options = options(DType.TIMESTAMP_NANOSECONDS).build();
                    try (Table table = read(body, tail, options, types.size(), rows)) {
                        return CudfReader.convert(
                                types,
                                rows,
                                (i, work) -> convert(table.getColumn(i), types.get(i), work));
                    }
                });
    }

    private Table read(Extent body, byte[] tail, ORCOptions options, int columns, int rows) {
        return reader.read(
                List.of(body), tail, source -> Table.readORC(options, source), columns, rows);
    }

    /**
     * Nanoseconds overflow silently, and readers disagree about fractions of a second before 1970.
     */
    private void checkRange(Extent body, byte[] tail, List<LogicalType> types, int rows) {
        String[] timestamps =
                IntStream.range(0, types.size())
                        .filter(i -> types.get(i).is(LogicalTypeFamily.TIMESTAMP))
                        .mapToObj(i -> "c" + i)
                        .toArray(String[]::new);
        if (timestamps.length == 0) {
            return;
        }
        try (Workspace work = new Workspace()) {
            ORCOptions.Builder options = options(DType.TIMESTAMP_MILLISECONDS);
            options.includeColumn(timestamps);
            Table table = work.own(read(body, tail, options.build(), timestamps.length, rows));
            for (int i = 0; i < table.getNumberOfColumns(); i++) {
                ColumnView ticks = work.reinterpret(table.getColumn(i), DType.INT64);
                if (work.any(work.compare(BinaryOp.LESS, ticks, 0))
                        || work.any(work.compare(BinaryOp.GREATER, ticks, NANOSECOND_REACH))) {
                    throw new DeclinedException(
                            "a timestamp lies outside the years 1970 to 2261", null);
                }
            }
        }
    }

    private static ORCOptions.Builder options(DType unit) {
        return ORCOptions.builder()
                .withNumPyTypes(false)
                .withTimeUnit(unit)
                .ignoreTimezoneInStripeFooter();
    }

    private ColumnView convert(ColumnView column, LogicalType type, Workspace work) {
        DType read = column.getType();
        if (read.equals(DType.TIMESTAMP_NANOSECONDS) && type.is(LogicalTypeFamily.TIMESTAMP)) {
            return work.cast(work.reinterpret(column, CudfTypes.decimal64(0)), Workspace.INT128);
        }
        if (read.equals(DType.TIMESTAMP_DAYS)) {
            return work.reinterpret(column, DType.INT32);
        }
        if (read.isTimestampType()) {
            throw new DeclinedException("cuDF gives " + type + " as " + read, null);
        }
        return work.cast(column, CudfTypes.of(type));
    }
}

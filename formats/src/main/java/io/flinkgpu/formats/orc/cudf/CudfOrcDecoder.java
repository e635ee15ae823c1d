package io.flinkgpu.formats.orc.cudf;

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
import io.flinkgpu.formats.time.ReadShift;
import io.flinkgpu.formats.time.cudf.DecodedTimestamps;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Decodes in-memory files with cuDF's ORC reader. */
@Internal
public final class CudfOrcDecoder implements OrcDecoder {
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
    public Batch decode(
            Extent body, byte[] tail, List<LogicalType> types, int rows, ReadShift shift) {
        List<Integer> timestamps =
                IntStream.range(0, types.size())
                        .filter(i -> types.get(i).is(LogicalTypeFamily.TIMESTAMP))
                        .boxed()
                        .toList();
        ORCOptions.Builder coarse = options(DType.TIMESTAMP_MILLISECONDS);
        coarse.includeColumn(timestamps.stream().map(i -> "c" + i).toArray(String[]::new));
        ORCOptions all = options(DType.TIMESTAMP_NANOSECONDS).build();
        return reader.declining(
                () -> {
                    try (Table milliseconds =
                                    timestamps.isEmpty()
                                            ? null
                                            : read(
                                                    body,
                                                    tail,
                                                    coarse.build(),
                                                    timestamps.size(),
                                                    rows);
                            Table table = read(body, tail, all, types.size(), rows)) {
                        return CudfReader.convert(
                                types,
                                rows,
                                (i, work) ->
                                        milliseconds != null && timestamps.contains(i)
                                                ? new DecodedTimestamps(shift, work)
                                                        .convert(
                                                                milliseconds.getColumn(
                                                                        timestamps.indexOf(i)),
                                                                table.getColumn(i))
                                                : convert(table.getColumn(i), types.get(i), work));
                    }
                });
    }

    private Table read(Extent body, byte[] tail, ORCOptions options, int columns, int rows) {
        return reader.read(
                List.of(body), tail, source -> Table.readORC(options, source), columns, rows);
    }

    private static ORCOptions.Builder options(DType unit) {
        return ORCOptions.builder()
                .withNumPyTypes(false)
                .withTimeUnit(unit)
                .ignoreTimezoneInStripeFooter();
    }

    private ColumnView convert(ColumnView column, LogicalType type, Workspace work) {
        DType read = column.getType();
        if (read.equals(DType.TIMESTAMP_DAYS)) {
            return work.reinterpret(column, DType.INT32);
        }
        if (read.isTimestampType()) {
            throw new DeclinedException("cuDF gives " + type + " as " + read, null);
        }
        return work.cast(column, CudfTypes.of(type));
    }
}

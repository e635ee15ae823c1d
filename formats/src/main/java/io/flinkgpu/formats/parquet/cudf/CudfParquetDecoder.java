package io.flinkgpu.formats.parquet.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.ParquetOptions;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.cudf.CudfReader;
import io.flinkgpu.formats.loader.cudf.PinnedBuffer;
import io.flinkgpu.formats.parquet.DecoderColumn;
import io.flinkgpu.formats.parquet.ParquetDecoder;
import io.flinkgpu.formats.time.ReadShift;
import io.flinkgpu.formats.time.cudf.DecodedTimestamps;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.parquet.format.Type;

/** Decodes in-memory files from pinned memory with cuDF's Parquet reader. */
@Internal
public final class CudfParquetDecoder implements ParquetDecoder {
    private final CudfReader reader;
    private final ReadShift shift;

    private CudfParquetDecoder(StepContext context, boolean utcTimestamps) {
        this.reader = new CudfReader(context);
        this.shift = new ReadShift.Parquet(utcTimestamps);
    }

    public static ParquetDecoder create(StepContext context, boolean utcTimestamps) {
        return new CudfParquetDecoder(context, utcTimestamps);
    }

    @Override
    public HostBuffer allocate(long bytes) {
        return PinnedBuffer.allocate(bytes);
    }

    @Override
    public Batch decode(List<Extent> body, byte[] footer, List<DecoderColumn> columns, int rows) {
        return reader.declining(() -> read(body, footer, columns, rows));
    }

    private Batch read(List<Extent> body, byte[] footer, List<DecoderColumn> columns, int rows) {
        List<DecoderColumn> int96 =
                columns.stream().filter(column -> column.storedType() == Type.INT96).toList();
        ParquetOptions.Builder coarse =
                ParquetOptions.builder().withTimeUnit(DType.TIMESTAMP_MILLISECONDS);
        try (Table milliseconds =
                        int96.isEmpty() ? null : readTable(body, footer, int96, rows, coarse);
                Table table = readTable(body, footer, columns, rows, ParquetOptions.builder())) {
            return CudfReader.convert(
                    columns.stream().map(DecoderColumn::type).toList(),
                    rows,
                    (i, work) ->
                            milliseconds != null && int96.contains(columns.get(i))
                                    ? new DecodedTimestamps(shift, work)
                                            .convert(
                                                    milliseconds.getColumn(
                                                            int96.indexOf(columns.get(i))),
                                                    table.getColumn(i))
                                    : convert(table.getColumn(i), columns.get(i).type(), work));
        }
    }

    private Table readTable(
            List<Extent> body,
            byte[] footer,
            List<DecoderColumn> columns,
            int rows,
            ParquetOptions.Builder options) {
        options.includeColumn(columns.stream().map(DecoderColumn::name).toArray(String[]::new));
        return reader.read(
                body,
                footer,
                source -> Table.readParquet(options.build(), source),
                columns.size(),
                rows);
    }

    private ColumnView convert(ColumnView decoded, LogicalType type, Workspace work) {
        if (type.is(LogicalTypeFamily.TIMESTAMP)) {
            return new DecodedTimestamps(shift, work).convert(decoded);
        }
        // Narrows integers as Java does, and changes the width of decimals but not their scale.
        return work.cast(decoded, CudfTypes.of(type));
    }
}

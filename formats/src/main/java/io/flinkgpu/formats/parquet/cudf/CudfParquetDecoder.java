package io.flinkgpu.formats.parquet.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.DType;
import ai.rapids.cudf.ParquetOptions;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.cudf.CudfReader;
import io.flinkgpu.formats.loader.cudf.PinnedBuffer;
import io.flinkgpu.formats.parquet.load.DecoderColumn;
import io.flinkgpu.formats.parquet.load.DecoderLeaf;
import io.flinkgpu.formats.parquet.load.ParquetDecoder;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.format.Type;

/** Decodes in-memory files from pinned memory with cuDF's Parquet reader. */
@Internal
public final class CudfParquetDecoder implements ParquetDecoder {
    private final CudfReader reader;
    private final ReadZoneShift shift;

    private CudfParquetDecoder(StepContext context, boolean utcTimestamps) {
        this.reader = new CudfReader(context);
        this.shift = new ReadZoneShift.Parquet(utcTimestamps);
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
        return reader.declineOnFailure(() -> read(body, footer, columns, rows));
    }

    private Batch read(List<Extent> body, byte[] footer, List<DecoderColumn> columns, int rows) {
        List<DecoderLeaf> leaves =
                columns.stream().flatMap(column -> column.leaves().stream()).toList();
        List<DecoderLeaf> int96 =
                leaves.stream().filter(leaf -> leaf.storedType() == Type.INT96).toList();
        ParquetOptions.Builder coarse =
                ParquetOptions.builder().withTimeUnit(DType.TIMESTAMP_MILLISECONDS);
        try (Table milliseconds =
                        int96.isEmpty() ? null : readTable(body, footer, int96, rows, coarse);
                Table table = readTable(body, footer, leaves, rows, ParquetOptions.builder())) {
            return CudfReader.convert(
                    columns.stream().map(DecoderColumn::type).toList(),
                    rows,
                    (i, work) ->
                            new LeafAssembly(
                                            leaf -> table.getColumn(leaves.indexOf(leaf)),
                                            leaf ->
                                                    requireNonNull(milliseconds)
                                                            .getColumn(int96.indexOf(leaf)),
                                            shift,
                                            work)
                                    .assemble(columns.get(i)));
        }
    }

    private Table readTable(
            List<Extent> body,
            byte[] footer,
            List<DecoderLeaf> leaves,
            int rows,
            ParquetOptions.Builder options) {
        options.includeColumn(leaves.stream().map(DecoderLeaf::name).toArray(String[]::new));
        return reader.read(
                body,
                footer,
                source -> Table.readParquet(options.build(), source),
                leaves.size(),
                rows);
    }
}

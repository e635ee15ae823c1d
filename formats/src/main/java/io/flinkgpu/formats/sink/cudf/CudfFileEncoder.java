package io.flinkgpu.formats.sink.cudf;

import ai.rapids.cudf.ColumnView;
import io.flinkgpu.formats.orc.metadata.OrcRowIndex;
import io.flinkgpu.formats.parquet.write.ParquetRewriter;
import io.flinkgpu.formats.sink.encoding.FileEncoder;
import io.flinkgpu.formats.sink.encoding.FileEncoding;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.formats.time.cudf.EncodedTimestamps;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** Encodes files with cuDF's writers, in the stored types that Flink's readers expect. */
@Internal
public final class CudfFileEncoder implements FileEncoder {
    private static final int PIECE_BYTES = 1 << 20;

    private final RowType fileType;
    private final FileEncoding encoding;
    private final CudfWriter writer;

    private CudfFileEncoder(Engine engine, SinkTable table) {
        this.fileType = table.fileType();
        this.encoding = FileEncoding.of(table.options());
        this.writer =
                new CudfWriter(
                        engine,
                        table.rowType(),
                        table.storedColumns(),
                        encoding.orc(),
                        encoding.codec());
    }

    public static FileEncoder create(Engine engine, SinkTable table) {
        return new CudfFileEncoder(engine, table);
    }

    @Override
    public Encoded encode(Batch batch) {
        CudfWriter.Buffers written = writer.write(batch, this::convert);
        return new Encoded() {
            @Override
            public void forEachPiece(Consumer<byte[]> output) {
                rewrite(written.file(), buffer -> cut(buffer, output));
            }

            @Override
            public void close() {
                written.close();
            }
        };
    }

    private ColumnView convert(ColumnView column, LogicalType type, Workspace work) {
        if (!type.is(LogicalTypeFamily.TIMESTAMP)) {
            return column;
        }
        return encoding.orc()
                ? EncodedTimestamps.forOrc(column, work)
                : EncodedTimestamps.forParquet(column, encoding.utcTimestamps(), work);
    }

    private void rewrite(List<ByteBuffer> file, Consumer<ByteBuffer> output) {
        if (encoding.orc()) {
            boolean nested = fileType.getChildren().stream().anyMatch(PhysicalType::isNested);
            (nested ? OrcRowIndex.switchOff(file) : file).forEach(output);
        } else {
            ParquetRewriter.rewrite(file, fileType, encoding.codec(), output);
        }
    }

    private static void cut(ByteBuffer buffer, Consumer<byte[]> output) {
        for (ByteBuffer rest = buffer.duplicate(); rest.hasRemaining(); ) {
            byte[] piece = new byte[Math.min(PIECE_BYTES, rest.remaining())];
            rest.get(piece);
            output.accept(piece);
        }
    }
}

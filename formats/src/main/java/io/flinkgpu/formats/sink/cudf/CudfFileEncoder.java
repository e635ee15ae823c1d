package io.flinkgpu.formats.sink.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.CompressionMetadataWriterOptions;
import ai.rapids.cudf.CompressionType;
import ai.rapids.cudf.CudfException;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostBufferConsumer;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.ORCWriterOptions;
import ai.rapids.cudf.ParquetWriterOptions;
import ai.rapids.cudf.Table;
import ai.rapids.cudf.TableWriter;
import io.flinkgpu.formats.orc.metadata.OrcRowIndex;
import io.flinkgpu.formats.parquet.write.ParquetRewriter;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.sink.encoding.FileEncoder;
import io.flinkgpu.formats.sink.encoding.FileEncoding;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.formats.time.cudf.EncodedTimestamps;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Encodes files with cuDF's writers, in the stored types that Flink's readers expect. */
@Internal
public final class CudfFileEncoder implements FileEncoder {

    private static final int PIECE_BYTES = 1 << 20;

    private final Engine engine;
    private final SinkTable table;
    private final FileEncoding encoding;

    private CudfFileEncoder(Engine engine, SinkTable table) {
        this.engine = engine;
        this.table = table;
        this.encoding = FileEncoding.of(table.options());
    }

    public static FileEncoder create(Engine engine, SinkTable table) {
        return new CudfFileEncoder(engine, table);
    }

    @Override
    public Encoded encode(Batch batch) {
        List<RowType.RowField> fields = table.rowType().getFields();
        for (int i = 0; i < fields.size(); i++) {
            if (!fields.get(i).getType().isNullable()
                    && CudfColumn.vector(batch.column(i)).hasNulls()) {
                throw new DeclinedException(
                        "the column " + fields.get(i).getName() + " is NOT NULL and has a NULL",
                        null);
            }
        }
        try (Workspace work = new Workspace();
                Scope result = new Scope()) {
            List<ColumnView> columns = new ArrayList<>();
            for (int i : table.storedColumns()) {
                columns.add(
                        NestedViews.mapLeaves(
                                CudfColumn.vector(batch.column(i)),
                                fields.get(i).getType(),
                                work,
                                (leaf, type) -> convert(leaf, type, work)));
            }
            Buffers file = result.own(new Buffers());
            try (TableWriter writer =
                    encoding.orc()
                            ? Table.writeORCChunked(orcOptions(columns, work), file)
                            : Table.writeParquetChunked(parquetOptions(columns, work), file)) {
                writer.write(work.table(columns));
            }
            engine.synchronize();
            result.transfer();
            return file;
        } catch (CudfException e) {
            if (engine.isOutOfMemory(e) || engine.isFatal(e)) {
                throw e;
            }
            throw new DeclinedException("cuDF fails on them: " + e.getMessage(), e);
        }
    }

    private ColumnView convert(ColumnView column, LogicalType type, Workspace work) {
        if (type.is(LogicalTypeFamily.TIMESTAMP)) {
            return encoding.orc()
                    ? EncodedTimestamps.forOrc(column, work)
                    : EncodedTimestamps.forParquet(column, encoding.utcTimestamps(), work);
        }
        if (type.is(LogicalTypeRoot.DATE)) {
            return work.reinterpret(column, DType.TIMESTAMP_DAYS);
        }
        if (!encoding.orc() && type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
            // cuDF's dictionaries take -0.0 and 0.0 for one value, but tell their bits apart.
            boolean single = type.is(LogicalTypeRoot.FLOAT);
            ColumnView bits = work.reinterpret(column, single ? DType.INT32 : DType.INT64);
            long negativeZero = single ? Integer.MIN_VALUE : Long.MIN_VALUE;
            return work.least(bits).longValueExact() == negativeZero ? bits : column;
        }
        if (type instanceof DecimalType decimal) {
            if (work.magnitude(column).compareTo(BigInteger.TEN.pow(decimal.getPrecision())) >= 0) {
                throw new DeclinedException("a value has more digits than its " + type, null);
            }
            // cuDF prints a warning if it is given up to nine digits in 64 bits.
            if (decimal.getPrecision() <= DType.DECIMAL32_MAX_PRECISION) {
                return work.cast(
                        column, DType.create(DType.DTypeEnum.DECIMAL32, -decimal.getScale()));
            }
        }
        return column;
    }

    private ParquetWriterOptions parquetOptions(List<ColumnView> columns, Workspace work) {
        ParquetWriterOptions.Builder options = ParquetWriterOptions.builder();
        describe(options, columns, work);
        return options.build();
    }

    private ORCWriterOptions orcOptions(List<ColumnView> columns, Workspace work) {
        ORCWriterOptions.Builder options = ORCWriterOptions.builder();
        describe(options, columns, work);
        OrcRowGroups rowGroups = new OrcRowGroups(work);
        columns.forEach(rowGroups::check);
        if (rowGroups.needOwnStripes()) {
            options.withStripeSizeRows(OrcRowGroups.ROWS);
        }
        return options.build();
    }

    private void describe(
            CompressionMetadataWriterOptions.Builder<?, ?> options,
            List<ColumnView> columns,
            Workspace work) {
        options.withCompressionType(
                encoding.codec().equals("UNCOMPRESSED")
                        ? CompressionType.NONE
                        : CompressionType.valueOf(encoding.codec()));
        WriterSchema schema = new WriterSchema(encoding.orc(), work);
        List<RowType.RowField> fields = table.fileType().getFields();
        for (int i = 0; i < fields.size(); i++) {
            schema.add(options, fields.get(i), columns.get(i));
        }
    }

    /** Owns the buffers that a writer has filled. */
    private final class Buffers implements HostBufferConsumer, Encoded {
        private final Scope owned = new Scope();
        private final List<ByteBuffer> bytes = new ArrayList<>();

        @Override
        public void handleBuffer(HostMemoryBuffer buffer, long length) {
            owned.own(buffer);
            for (long at = 0; at < length; at += Integer.MAX_VALUE) {
                bytes.add(buffer.asByteBuffer(at, (int) Math.min(Integer.MAX_VALUE, length - at)));
            }
        }

        @Override
        public void forEachPiece(Consumer<byte[]> output) {
            if (encoding.orc()) {
                boolean nested =
                        table.fileType().getChildren().stream().anyMatch(PhysicalType::isNested);
                (nested ? OrcRowIndex.switchOff(bytes) : bytes)
                        .forEach(buffer -> cut(buffer, output));
            } else {
                ParquetRewriter.rewrite(
                        bytes, table.fileType(), encoding.codec(), buffer -> cut(buffer, output));
            }
        }

        private static void cut(ByteBuffer buffer, Consumer<byte[]> output) {
            for (ByteBuffer rest = buffer.duplicate(); rest.hasRemaining(); ) {
                byte[] piece = new byte[Math.min(PIECE_BYTES, rest.remaining())];
                rest.get(piece);
                output.accept(piece);
            }
        }

        @Override
        public void close() {
            owned.close();
        }
    }
}

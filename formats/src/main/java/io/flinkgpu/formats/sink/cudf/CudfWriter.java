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
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.sink.encoding.RowGroupEncoder;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Encodes a batch as a whole file with one of cuDF's writers. */
final class CudfWriter {
    private final Engine engine;
    private final RowType rowType;
    private final int[] storedColumns;
    private final boolean orc;
    private final String codec;

    /** Gives times of day and timestamps the form that the file stores. */
    interface Times {
        /** Is called for those leaves in the order of the schema. */
        ColumnView convert(ColumnView leaf, LogicalType type, Workspace work);
    }

    /**
     * @param codec in upper case, as the format spells it
     */
    CudfWriter(Engine engine, RowType rowType, int[] storedColumns, boolean orc, String codec) {
        this.engine = engine;
        this.rowType = rowType;
        this.storedColumns = storedColumns;
        this.orc = orc;
        this.codec = codec;
    }

    /**
     * @throws DeclinedException if a writer of rows must take these
     */
    Buffers write(Batch batch, Times times) {
        List<RowType.RowField> fields = rowType.getFields();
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
            for (int i : storedColumns) {
                columns.add(
                        NestedViews.mapLeaves(
                                CudfColumn.vector(batch.column(i)),
                                fields.get(i).getType(),
                                work,
                                (leaf, type) -> convert(leaf, type, times, work)));
            }
            Buffers file = result.own(new Buffers());
            try (TableWriter writer =
                    orc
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

    private ColumnView convert(ColumnView column, LogicalType type, Times times, Workspace work) {
        if (type.isAnyOf(LogicalTypeFamily.TIME, LogicalTypeFamily.TIMESTAMP)) {
            return times.convert(column, type, work);
        }
        if (type.is(LogicalTypeRoot.DATE)) {
            return work.reinterpret(column, DType.TIMESTAMP_DAYS);
        }
        if (!orc && type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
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
                codec.equals("UNCOMPRESSED")
                        ? CompressionType.NONE
                        : CompressionType.valueOf(codec));
        WriterSchema schema = new WriterSchema(orc, work);
        for (int i = 0; i < storedColumns.length; i++) {
            schema.add(options, rowType.getFields().get(storedColumns[i]), columns.get(i));
        }
    }

    /** Owns the buffers that a writer has filled. */
    static final class Buffers implements HostBufferConsumer, RowGroupEncoder.RowGroups {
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
        public List<ByteBuffer> file() {
            return bytes;
        }

        @Override
        public void close() {
            owned.close();
        }
    }
}

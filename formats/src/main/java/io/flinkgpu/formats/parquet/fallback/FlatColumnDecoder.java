package io.flinkgpu.formats.parquet.fallback;

import io.flinkgpu.formats.parquet.metadata.FlinkReaderGaps;
import io.flinkgpu.formats.parquet.metadata.ParquetFallbackReasons;
import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import io.flinkgpu.formats.parquet.page.ChunkPageReader;
import io.flinkgpu.runtime.batch.HostColumn;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.formats.parquet.vector.ParquetSplitReaderUtil;
import org.apache.flink.formats.parquet.vector.reader.ColumnReader;
import org.apache.flink.formats.parquet.vector.reader.FixedLenBytesColumnReader;
import org.apache.flink.table.data.columnar.vector.writable.WritableColumnVector;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Decodes a flat column with Flink's reader for its type, or with parquet-java's where Flink has
 * none.
 */
final class FlatColumnDecoder implements ColumnDecoder {
    private final LogicalType type;
    private final ColumnReader<WritableColumnVector> reader;
    private final WritableColumnVector vector;

    FlatColumnDecoder(
            StoredLeaf column,
            ColumnChunkMetaData chunk,
            ChunkPageReader pages,
            boolean utcTimestamps,
            int mostRows)
            throws IOException {
        this.type = column.type();
        this.reader =
                FlinkReaderGaps.coversChunk(column, chunk)
                        ? new ParquetJavaColumnReader(column, pages, utcTimestamps)
                        : flinksReader(column, pages, utcTimestamps);
        this.vector = column.newVector(mostRows);
    }

    @SuppressWarnings("unchecked")
    private static ColumnReader<WritableColumnVector> flinksReader(
            StoredLeaf column, ChunkPageReader pages, boolean utcTimestamps) throws IOException {
        if (column.type() instanceof DecimalType decimal
                && column.descriptor().getPrimitiveType().getPrimitiveTypeName()
                        == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                && ParquetFallbackReasons.typeFallbackReason(column).isEmpty()) {
            return new FixedLenBytesColumnReader<>(
                    column.descriptor(), pages, decimal.getPrecision()) {
                /** A vector of integers cannot look its values up in a dictionary of bytes. */
                @Override
                protected boolean supportLazyDecode() {
                    return false;
                }
            };
        }
        return ParquetSplitReaderUtil.createColumnReader(
                utcTimestamps,
                column.type(),
                column.field(),
                List.of(column.descriptor()),
                pages,
                null,
                0);
    }

    @Override
    public void decode(int rows) throws IOException {
        vector.reset();
        reader.readToVector(rows, vector);
    }

    @Override
    public HostColumn copy(int from, int rows, BufferAllocator allocator) {
        return VectorCopy.of(vector, type, from, rows, allocator);
    }
}

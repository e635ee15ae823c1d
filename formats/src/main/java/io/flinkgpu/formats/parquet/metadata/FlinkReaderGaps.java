package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.formats.parquet.utils.ParquetSchemaConverter;
import org.apache.flink.table.data.columnar.vector.heap.HeapBytesVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapIntVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapLongVector;
import org.apache.flink.table.data.columnar.vector.writable.WritableColumnVector;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.statistics.LongStatistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/**
 * Recognizes valid Parquet columns that Flink's reader refuses although their values are not in
 * doubt, such as those in a delta encoding. The plugin reads these too.
 */
@Internal
public final class FlinkReaderGaps {
    private static final Set<Encoding> REFUSED_ENCODINGS =
            EnumSet.of(
                    Encoding.DELTA_BINARY_PACKED,
                    Encoding.DELTA_LENGTH_BYTE_ARRAY,
                    Encoding.DELTA_BYTE_ARRAY,
                    Encoding.BYTE_STREAM_SPLIT);
    private static final int UNSIGNED_LONG_DIGITS = 20;

    private FlinkReaderGaps() {}

    /** Whether Flink refuses the stored type, although the declared one holds it exactly. */
    static boolean coversType(StoredLeaf column) {
        if (!isFlat(column)) {
            return false;
        }
        PrimitiveType stored = column.descriptor().getPrimitiveType();
        PrimitiveTypeName physical = stored.getPrimitiveTypeName();
        if (column.type() instanceof DecimalType declared
                && stored.getLogicalTypeAnnotation()
                        instanceof DecimalLogicalTypeAnnotation decimal) {
            return declared.getPrecision() == decimal.getPrecision()
                    && declared.getScale() == decimal.getScale()
                    && physical != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                    && physical != expectedByFlink(declared);
        }
        return widensUnsigned(column)
                || (column.type().is(LogicalTypeFamily.BINARY_STRING)
                        && physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY);
    }

    /** Whether unsigned integers are declared as a wider type. */
    public static boolean widensUnsigned(StoredLeaf column) {
        PrimitiveType stored = column.descriptor().getPrimitiveType();
        if (!(stored.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer)
                || integer.isSigned()) {
            return false;
        }
        return stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32
                ? column.type().is(LogicalTypeRoot.BIGINT)
                : column.type() instanceof DecimalType declared
                        && declared.getScale() == 0
                        && declared.getPrecision() >= UNSIGNED_LONG_DIGITS;
    }

    /**
     * Whether Flink's reader would, or might, refuse a chunk that {@code ParquetJavaColumnReader}
     * reads.
     */
    public static boolean coversChunk(StoredLeaf column, ColumnChunkMetaData chunk) {
        return coversType(column)
                || (isFlat(column)
                        && (!Collections.disjoint(chunk.getEncodings(), REFUSED_ENCODINGS)
                                || mayHaveRunsOfBooleans(column, chunk)
                                || mayPrecede1970(column, chunk)));
    }

    /** The list of encodings does not tell those of values from those of levels. */
    private static boolean mayHaveRunsOfBooleans(StoredLeaf column, ColumnChunkMetaData chunk) {
        EncodingStats pages = chunk.getEncodingStats();
        return column.type().is(LogicalTypeRoot.BOOLEAN)
                && (pages == null ? chunk.getEncodings() : pages.getDataEncodings())
                        .contains(Encoding.RLE);
    }

    private static boolean mayPrecede1970(StoredLeaf column, ColumnChunkMetaData chunk) {
        return column.type().is(LogicalTypeFamily.TIMESTAMP)
                && column.descriptor().getPrimitiveType().getLogicalTypeAnnotation()
                        instanceof TimestampLogicalTypeAnnotation
                && !(chunk.getStatistics() instanceof LongStatistics range
                        && range.hasNonNullValue()
                        && range.getMin() >= 0);
    }

    private static PrimitiveTypeName expectedByFlink(DecimalType type) {
        if (ParquetSchemaConverter.is32BitDecimal(type.getPrecision())) {
            return PrimitiveTypeName.INT32;
        }
        return ParquetSchemaConverter.is64BitDecimal(type.getPrecision())
                ? PrimitiveTypeName.INT64
                : PrimitiveTypeName.BINARY;
    }

    private static boolean isFlat(StoredLeaf column) {
        return !column.nested()
                && column.field().isPrimitive()
                && !column.field().isRepetition(Type.Repetition.REPEATED);
    }

    /** A vector for a column whose type {@link #coversType} accepts. */
    static WritableColumnVector newVector(LogicalType type, int rows) {
        if (type instanceof DecimalType decimal
                && ParquetSchemaConverter.is32BitDecimal(decimal.getPrecision())) {
            return new HeapIntVector(rows);
        }
        return PhysicalType.of(type) == PhysicalType.INT64
                ? new HeapLongVector(rows)
                : new HeapBytesVector(rows);
    }
}

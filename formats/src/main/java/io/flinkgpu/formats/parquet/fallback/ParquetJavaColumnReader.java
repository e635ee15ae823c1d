package io.flinkgpu.formats.parquet.fallback;

import io.flinkgpu.formats.parquet.metadata.FlinkReaderGaps;
import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import java.math.BigInteger;
import java.sql.Timestamp;
import org.apache.flink.formats.parquet.vector.reader.ColumnReader;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.columnar.vector.heap.HeapBooleanVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapByteVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapBytesVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapDoubleVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapFloatVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapIntVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapLongVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapShortVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapTimestampVector;
import org.apache.flink.table.data.columnar.vector.writable.WritableColumnVector;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** Fills Flink's vectors with parquet-java's reader, which is slower but knows every encoding. */
final class ParquetJavaColumnReader implements ColumnReader<WritableColumnVector> {
    private static final int NANOSECONDS_PER_MILLISECOND = 1_000_000;
    private static final int MILLISECONDS_PER_SECOND = 1000;

    private final StoredLeaf column;
    private final PrimitiveType stored;
    private final boolean unsigned;
    private final boolean utcTimestamps;
    private final ColumnReaderImpl values;

    ParquetJavaColumnReader(StoredLeaf column, PageReader pages, boolean utcTimestamps) {
        this.column = column;
        this.stored = column.descriptor().getPrimitiveType();
        this.unsigned = FlinkReaderGaps.widensUnsigned(column);
        this.utcTimestamps = utcTimestamps;
        this.values =
                new ColumnReaderImpl(column.descriptor(), pages, new PrimitiveConverter() {}, null);
    }

    @Override
    public void readToVector(int rows, WritableColumnVector vector) {
        int present = column.descriptor().getMaxDefinitionLevel();
        for (int row = 0; row < rows; row++) {
            if (values.getCurrentDefinitionLevel() == present) {
                copy(vector, row);
            } else {
                vector.setNullAt(row);
            }
            values.consume();
        }
    }

    private void copy(WritableColumnVector vector, int row) {
        if (vector instanceof HeapIntVector ints) {
            ints.setInt(row, (int) integer());
        } else if (vector instanceof HeapLongVector longs) {
            longs.setLong(row, integer());
        } else if (vector instanceof HeapBytesVector strings) {
            byte[] bytes =
                    column.type() instanceof DecimalType
                            ? wideInteger().toByteArray()
                            : values.getBinary().getBytesUnsafe();
            strings.appendBytes(row, bytes, 0, bytes.length);
        } else if (vector instanceof HeapDoubleVector doubles) {
            doubles.setDouble(row, values.getDouble());
        } else if (vector instanceof HeapFloatVector floats) {
            floats.setFloat(row, values.getFloat());
        } else if (vector instanceof HeapShortVector shorts) {
            shorts.setShort(row, (short) integer());
        } else if (vector instanceof HeapByteVector bytes) {
            bytes.setByte(row, (byte) integer());
        } else if (vector instanceof HeapBooleanVector flags) {
            flags.setBoolean(row, values.getBoolean());
        } else {
            ((HeapTimestampVector) vector)
                    .setTimestamp(row, timestamp(values.getLong(), stored, utcTimestamps));
        }
    }

    private long integer() {
        return switch (stored.getPrimitiveTypeName()) {
            case INT32 ->
                    unsigned ? Integer.toUnsignedLong(values.getInteger()) : values.getInteger();
            case INT64 -> values.getLong();
            default -> wideInteger().longValue();
        };
    }

    private BigInteger wideInteger() {
        return switch (stored.getPrimitiveTypeName()) {
            case INT32, INT64 ->
                    unsigned
                            ? new BigInteger(Long.toUnsignedString(integer()))
                            : BigInteger.valueOf(integer());
            default -> new BigInteger(values.getBinary().getBytesUnsafe());
        };
    }

    /** As Flink converts 64 bits, except that it rounds down and so survives times before 1970. */
    static TimestampData timestamp(long ticks, PrimitiveType stored, boolean utcTimestamps) {
        if (!(stored.getLogicalTypeAnnotation()
                instanceof TimestampLogicalTypeAnnotation annotation)) {
            throw new IllegalArgumentException("The timestamps have no time unit");
        }
        int perMillisecond =
                switch (annotation.getUnit()) {
                    case MILLIS -> 1;
                    case MICROS -> 1000;
                    case NANOS -> NANOSECONDS_PER_MILLISECOND;
                };

        long milliseconds = Math.floorDiv(ticks, perMillisecond);
        int nanoseconds =
                Math.floorMod(ticks, perMillisecond)
                        * (NANOSECONDS_PER_MILLISECOND / perMillisecond);
        if (utcTimestamps) {
            return TimestampData.fromEpochMillis(milliseconds, nanoseconds);
        }
        Timestamp local = new Timestamp(milliseconds);
        local.setNanos(
                Math.floorMod(milliseconds, MILLISECONDS_PER_SECOND) * NANOSECONDS_PER_MILLISECOND
                        + nanoseconds);
        return TimestampData.fromTimestamp(local);
    }
}

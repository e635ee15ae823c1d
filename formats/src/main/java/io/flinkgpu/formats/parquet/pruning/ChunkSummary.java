package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.formats.parquet.metadata.ParquetFallbackReasons;
import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import io.flinkgpu.formats.pruning.ValueBounds;
import io.flinkgpu.formats.pruning.ValueSummary;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.time.ZonedBounds;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Turns the statistics of a Parquet column chunk into a {@link ValueSummary} of the values that
 * Flink would read from it. parquet-java has already dropped statistics in the legacy signed order,
 * from writers that it knows to be faulty, and with a NaN.
 */
final class ChunkSummary {

    /** The name of Arrow's writer in the versions that misorder negative binary decimals. */
    private static final String MISORDERS_DECIMALS = "parquet-cpp version";

    /**
     * Arrow's writer before version 12, which gave wrong bounds and NULL counts for dictionaries of
     * strings (ARROW-12513, apache/arrow#15042).
     */
    private static final Pattern MISCOUNTS_STRINGS =
            Pattern.compile("parquet-cpp version|parquet-cpp-arrow version (\\d|1[01])\\.");

    private ChunkSummary() {}

    static ValueSummary of(
            ScanColumn column,
            StoredLeaf.Finder finder,
            BlockMetaData block,
            String writer,
            boolean utcTimestamps) {
        StoredLeaf stored = finder.find(column);
        if (stored == null) {
            return column.origin() == ScanColumn.Origin.FILE && column.type().isNullable()
                    ? ValueSummary.MISSING
                    : ValueSummary.UNKNOWN;
        }
        ColumnChunkMetaData chunk = stored.chunk(block);
        if (chunk == null
                || chunk.isEncrypted()
                || chunk.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY
                        && MISCOUNTS_STRINGS.matcher(writer).lookingAt()
                || ParquetFallbackReasons.typeFallbackReason(stored).isPresent()) {
            return ValueSummary.UNKNOWN;
        }
        Statistics<?> statistics = chunk.getStatistics();
        if (statistics == null || statistics.isEmpty()) {
            return ValueSummary.UNKNOWN;
        }
        boolean counted = statistics.isNumNullsSet();
        return new ValueSummary(
                !counted || statistics.getNumNulls() > 0,
                !counted
                        || statistics.getNumNulls() != block.getRowCount()
                        || statistics.hasNonNullValue(),
                bounds(column.type(), statistics, writer, utcTimestamps));
    }

    /** Those of the values as Flink reads them, for a column that it reads as they are stored. */
    static @Nullable ValueBounds bounds(
            LogicalType type, Statistics<?> statistics, String writer, boolean utcTimestamps) {
        if (!statistics.hasNonNullValue()) {
            return null;
        }
        LogicalTypeAnnotation annotation = statistics.type().getLogicalTypeAnnotation();
        PrimitiveTypeName stored = statistics.type().getPrimitiveTypeName();
        if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
            boolean orderedAsBytes =
                    !(annotation instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation);
            return stored == PrimitiveTypeName.BINARY && orderedAsBytes
                    ? new ValueBounds.Text(statistics.getMinBytes(), statistics.getMaxBytes())
                    : null;
        }
        if (statistics.genericGetMin() instanceof Binary
                && (!(type instanceof DecimalType) || writer.startsWith(MISORDERS_DECIMALS))) {
            return null;
        }
        BigDecimal least = number(statistics.genericGetMin());
        BigDecimal greatest = number(statistics.genericGetMax());
        // Unsigned values on both sides of the sign bit come out in the wrong order.
        if (least == null || greatest == null || least.compareTo(greatest) > 0) {
            return null;
        }
        ValueBounds.Numbers raw = new ValueBounds.Numbers(type, least, greatest);
        if (type instanceof DecimalType decimal) {
            return raw.scaledByPowerOfTen(-decimal.getScale());
        }
        if (type.is(LogicalTypeFamily.TIMESTAMP)) {
            return annotation
                            instanceof
                            LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp
                    ? timestamps(raw, timestamp.getUnit(), utcTimestamps)
                    : null;
        }
        return switch (type.getTypeRoot()) {
            case TINYINT -> raw.isWithin(Byte.MIN_VALUE, Byte.MAX_VALUE) ? raw : null;
            case SMALLINT -> raw.isWithin(Short.MIN_VALUE, Short.MAX_VALUE) ? raw : null;
            case INTEGER, BIGINT, FLOAT, DOUBLE, DATE, TIME_WITHOUT_TIME_ZONE -> raw;
            default -> null;
        };
    }

    private static @Nullable ValueBounds timestamps(
            ValueBounds.Numbers raw, LogicalTypeAnnotation.TimeUnit unit, boolean utc) {
        ValueBounds.Numbers nanoseconds =
                raw.scaledByPowerOfTen(
                        switch (unit) {
                            case MILLIS -> 6;
                            case MICROS -> 3;
                            case NANOS -> 0;
                        });
        return utc ? nanoseconds : ZonedBounds.of(nanoseconds);
    }

    private static @Nullable BigDecimal number(Object value) {
        if (value instanceof Binary binary) {
            return binary.length() == 0 ? null : new BigDecimal(new BigInteger(binary.getBytes()));
        }
        if (value instanceof Float || value instanceof Double) {
            double floating = ((Number) value).doubleValue();
            return Double.isFinite(floating) ? new BigDecimal(floating) : null;
        }
        return value instanceof Number integer ? BigDecimal.valueOf(integer.longValue()) : null;
    }
}

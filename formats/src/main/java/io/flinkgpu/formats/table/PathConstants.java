package io.flinkgpu.formats.table;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.batch.row.Int128Values;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.utils.PartitionPathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Computes the columns that follow from a file's path and listing: its partition keys, and metadata
 * such as {@code file.name}.
 */
final class PathConstants {
    private static final Map<String, Function<DataFile, Serializable>> METADATA =
            Map.of(
                    "file.path", file -> file.path().getPath(),
                    "file.name", file -> file.path().getName(),
                    "file.size", DataFile::length,
                    "file.modification-time",
                            file ->
                                    Int128Values.nanoseconds(
                                            TimestampData.fromEpochMillis(
                                                    file.modificationTime())));

    private PathConstants() {}

    static boolean isMetadataKey(String key) {
        return METADATA.containsKey(key);
    }

    /** The value in every row of a file that does not store the column. */
    static Literal of(FileTable table, DataFile file, ScanColumn column) {
        return new Literal(
                switch (column.origin()) {
                    case FILE, UNUSED -> null;
                    case PARTITION ->
                            parse(table.partitionValue(file, column.name()), file, column);
                    case METADATA ->
                            Objects.requireNonNull(METADATA.get(column.name())).apply(file);
                },
                column.type());
    }

    private static @Nullable Serializable parse(
            @Nullable String text, DataFile file, ScanColumn column) {
        if (text == null) {
            return null;
        }
        LogicalType type = column.type();
        Object value;
        try {
            // Flink itself reads no decimals here, and no timestamps as Hive and Spark spell them.
            if (type instanceof DecimalType decimal) {
                return unscaled(new BigDecimal(text), decimal);
            }
            value =
                    PartitionPathUtils.convertStringToInternalValue(
                            type.is(LogicalTypeFamily.TIMESTAMP) ? text.replace(' ', 'T') : text,
                            DataTypes.of(type));
        } catch (RuntimeException e) {
            throw new FileReadException(
                    file.path(),
                    "the partition folder " + column.name() + "=" + text + " names no " + type,
                    e);
        }
        if (value instanceof TimestampData timestamp) {
            return Int128Values.nanoseconds(timestamp);
        }
        if (value instanceof Float || value instanceof Double) {
            return ((Number) value).doubleValue();
        }
        if (value instanceof Number integer) {
            return integer.longValue();
        }
        return value instanceof Boolean flag ? flag : value.toString();
    }

    private static BigInteger unscaled(BigDecimal value, DecimalType type) {
        if (value.precision() - value.scale() > type.getPrecision() - type.getScale()
                && value.signum() != 0) {
            throw new ArithmeticException("Too many digits");
        }
        return value.setScale(type.getScale(), RoundingMode.UNNECESSARY).unscaledValue();
    }
}

package io.flinkgpu.formats.parquet;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * A column of an in-memory file. Flink reads the stored bits as the declared type and ignores the
 * file's annotations, so an in-memory file is annotated from the declared type: with its scale, and
 * never unsigned.
 *
 * @param length the bytes of a value of fixed length, or 0
 * @param unit that of a 64-bit timestamp, or null
 */
@Internal
public record DecoderColumn(
        String name,
        LogicalType type,
        Type storedType,
        int length,
        boolean optional,
        LogicalTypeAnnotation.@Nullable TimeUnit unit) {

    static DecoderColumn of(String name, StoredColumn column) {
        PrimitiveType stored = column.leaf().getPrimitiveType();
        Type storedType =
                stored.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY
                        ? Type.BYTE_ARRAY
                        : Type.valueOf(stored.getPrimitiveTypeName().name());
        return new DecoderColumn(
                name,
                column.type(),
                storedType,
                storedType == Type.FIXED_LEN_BYTE_ARRAY ? stored.getTypeLength() : 0,
                column.leaf().getMaxDefinitionLevel() > 0,
                column.type().is(LogicalTypeFamily.TIMESTAMP)
                                && stored.getLogicalTypeAnnotation()
                                        instanceof
                                        LogicalTypeAnnotation.TimestampLogicalTypeAnnotation
                                                timestamp
                        ? timestamp.getUnit()
                        : null);
    }

    SchemaElement schemaElement() {
        SchemaElement element =
                new SchemaElement(name)
                        .setType(storedType)
                        .setRepetition_type(
                                optional
                                        ? FieldRepetitionType.OPTIONAL
                                        : FieldRepetitionType.REQUIRED);
        if (length > 0) {
            element.setType_length(length);
        }
        org.apache.parquet.format.LogicalType annotation =
                new org.apache.parquet.format.LogicalType();
        if (type instanceof DecimalType decimal) {
            int digits = Math.max(storableDigits(), decimal.getScale());
            annotation.setDECIMAL(
                    new org.apache.parquet.format.DecimalType(decimal.getScale(), digits));
            element.setConverted_type(ConvertedType.DECIMAL)
                    .setScale(decimal.getScale())
                    .setPrecision(digits);
        } else if (unit != null) {
            annotation.setTIMESTAMP(new TimestampType(true, footerUnit(unit)));
        } else if (storedType == Type.BYTE_ARRAY) {
            annotation.setSTRING(new StringType());
            element.setConverted_type(ConvertedType.UTF8);
        }
        return annotation.isSet() ? element.setLogicalType(annotation) : element;
    }

    private int storableDigits() {
        int bytes =
                switch (storedType) {
                    case INT32 -> Integer.BYTES;
                    case INT64 -> Long.BYTES;
                    case FIXED_LEN_BYTE_ARRAY -> length;
                    default -> 2 * Long.BYTES;
                };
        return (int) ((bytes * Byte.SIZE - 1) * Math.log10(2));
    }

    private static TimeUnit footerUnit(LogicalTypeAnnotation.TimeUnit unit) {
        return switch (unit) {
            case MILLIS -> TimeUnit.MILLIS(new MilliSeconds());
            case MICROS -> TimeUnit.MICROS(new MicroSeconds());
            case NANOS -> TimeUnit.NANOS(new NanoSeconds());
        };
    }
}

package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import java.util.ArrayList;
import java.util.List;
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
 * Describes one column of the in-memory file that a {@link ParquetDecoder} reads. It holds one leaf
 * of a scan's column. Flink reads the stored bits as the declared type and ignores the file's
 * annotations, so an in-memory file is annotated from the declared type: with its scale, and never
 * unsigned.
 *
 * <p>A nested leaf is inside standard lists, whatever layout its file has, and inside a row of one
 * field for each further definition level. The innermost node between two lists is optional if any
 * is. So the decoder marks a required field of a NULL row as NULL, where cuDF would otherwise leave
 * a string's length undefined.
 *
 * @param index its position among the leaves that the scan reads
 * @param optionals for each list around it, and then for the leaf, the optional nodes from the
 *     previous list down to it
 * @param length the bytes of a value of fixed length, or 0
 * @param unit that of a 64-bit timestamp, or null
 */
@Internal
public record DecoderLeaf(
        int index,
        LogicalType type,
        Type storedType,
        int length,
        List<Integer> optionals,
        LogicalTypeAnnotation.@Nullable TimeUnit unit) {
    private static final String ELEMENT = "element";

    static DecoderLeaf of(int index, StoredLeaf column, List<Integer> optionals) {
        PrimitiveType stored = column.descriptor().getPrimitiveType();
        Type storedType =
                stored.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY
                        ? Type.BYTE_ARRAY
                        : Type.valueOf(stored.getPrimitiveTypeName().name());
        return new DecoderLeaf(
                index,
                column.type(),
                storedType,
                storedType == Type.FIXED_LEN_BYTE_ARRAY ? stored.getTypeLength() : 0,
                optionals,
                column.type().is(LogicalTypeFamily.TIMESTAMP)
                                && stored.getLogicalTypeAnnotation()
                                        instanceof
                                        LogicalTypeAnnotation.TimestampLogicalTypeAnnotation
                                                timestamp
                        ? timestamp.getUnit()
                        : null);
    }

    public String name() {
        return "c" + index;
    }

    int maxRepetition() {
        return optionals.size() - 1;
    }

    int maxDefinition() {
        return maxRepetition() + optionals.stream().mapToInt(Integer::intValue).sum();
    }

    /** From the top-level field down to the leaf. */
    List<SchemaElement> schemaElements() {
        List<SchemaElement> path = new ArrayList<>();
        for (int lists = 0; lists <= maxRepetition(); lists++) {
            for (int row = 1; row < optionals.get(lists); row++) {
                path.add(group(ELEMENT, FieldRepetitionType.OPTIONAL));
            }
            FieldRepetitionType repetition =
                    optionals.get(lists) > 0
                            ? FieldRepetitionType.OPTIONAL
                            : FieldRepetitionType.REQUIRED;
            if (lists < maxRepetition()) {
                path.add(group(ELEMENT, repetition).setConverted_type(ConvertedType.LIST));
                path.add(group("list", FieldRepetitionType.REPEATED));
            } else {
                path.add(primitive().setRepetition_type(repetition));
            }
        }
        path.get(0).setName(name());
        return path;
    }

    private static SchemaElement group(String name, FieldRepetitionType repetition) {
        return new SchemaElement(name).setRepetition_type(repetition).setNum_children(1);
    }

    private SchemaElement primitive() {
        SchemaElement element = new SchemaElement(ELEMENT).setType(storedType);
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

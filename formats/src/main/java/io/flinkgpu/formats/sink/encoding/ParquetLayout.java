package io.flinkgpu.formats.sink.encoding;

import io.flinkgpu.formats.parquet.write.ParquetRewriter;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/**
 * Describes how the Parquet files of a Paimon or Iceberg table have to be written: the schema that
 * the table format prescribes, with its field ids, and the codec.
 */
@Internal
public final class ParquetLayout implements Serializable {
    private static final long serialVersionUID = 1L;

    private final RowType rowType;
    private final byte[] emptyFooter;
    private final String codec;

    /** How a file stores a time of day or a timestamp. */
    public enum TimeForm {
        MILLIS,
        MICROS,
        NANOS,
        INT96
    }

    /**
     * @param rowType has the columns of the files, in their order
     * @param emptyFooter that of a file without rows, in Thrift, since each connector has its own
     *     copy of Parquet's classes
     */
    public ParquetLayout(RowType rowType, byte[] emptyFooter, String codec) {
        this.rowType = rowType;
        this.emptyFooter = emptyFooter.clone();
        this.codec = codec.toUpperCase(Locale.ROOT);
    }

    public RowType rowType() {
        return rowType;
    }

    /** In upper case, as Parquet spells it. */
    public String codec() {
        return codec;
    }

    /** Starts a file. The caller closes the stream. */
    public ParquetRewriter newFile(OutputStream stream) {
        WritableByteChannel channel = Channels.newChannel(stream);
        return new ParquetRewriter(
                footer(),
                codec,
                bytes -> {
                    try {
                        channel.write(bytes.duplicate());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    /** The form of each leaf that is a time of day or a timestamp, in the order of the schema. */
    public List<TimeForm> timeForms() {
        return schema().getColumns().stream()
                .flatMap(column -> timeForm(column.getPrimitiveType()).stream())
                .toList();
    }

    private static Optional<TimeForm> timeForm(PrimitiveType leaf) {
        if (leaf.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
            return Optional.of(TimeForm.INT96);
        }
        LogicalTypeAnnotation meaning = leaf.getLogicalTypeAnnotation();
        Optional<TimeUnit> unit =
                meaning instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp
                        ? Optional.of(timestamp.getUnit())
                        : meaning instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time
                                ? Optional.of(time.getUnit())
                                : Optional.empty();
        return unit.map(known -> TimeForm.valueOf(known.name()));
    }

    /** Why an encoder cannot write these files, if so. */
    public Optional<String> fallbackReason() {
        if (!FileEncoding.PARQUET_CODECS.contains(codec)) {
            return Optional.of("the GPU does not write the codec " + codec);
        }
        MessageType schema = schema();
        if (schema.getFieldCount() != rowType.getFieldCount()) {
            return Optional.of("the table's files do not store every column");
        }
        return IntStream.range(0, rowType.getFieldCount())
                .filter(i -> !fits(rowType.getTypeAt(i), schema.getType(i)))
                .mapToObj(rowType.getFields()::get)
                .findFirst()
                .map(
                        field ->
                                "the GPU does not write the column %s of type %s as the table stores it"
                                        .formatted(
                                                field.getName(),
                                                field.getType().asSummaryString()));
    }

    private static boolean fits(LogicalType type, Type stored) {
        if (type.isNullable() != stored.isRepetition(Type.Repetition.OPTIONAL)) {
            return false;
        }
        if (stored.isPrimitive()) {
            return fitsLeaf(type, stored.asPrimitiveType());
        }
        GroupType group = stored.asGroupType();
        List<LogicalType> parts = PhysicalType.partTypes(type);
        return switch (type.getTypeRoot()) {
            case ROW -> !parts.isEmpty() && fitFields(parts, group);
            case ARRAY -> fitFields(parts, group.getType(0).asGroupType());
            case MAP, MULTISET ->
                    fitFields(
                            List.of(parts.get(0).copy(false), parts.get(1)),
                            group.getType(0).asGroupType());
            default -> false;
        };
    }

    private static boolean fitFields(List<LogicalType> types, GroupType group) {
        return types.size() == group.getFieldCount()
                && IntStream.range(0, types.size())
                        .allMatch(i -> fits(types.get(i), group.getType(i)));
    }

    private static boolean fitsLeaf(LogicalType type, PrimitiveType leaf) {
        PrimitiveTypeName stored = leaf.getPrimitiveTypeName();
        Optional<TimeForm> time = timeForm(leaf);
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> stored == PrimitiveTypeName.BOOLEAN;
            case TINYINT, SMALLINT, INTEGER, DATE ->
                    stored == PrimitiveTypeName.INT32 && time.isEmpty();
            case BIGINT -> stored == PrimitiveTypeName.INT64 && time.isEmpty();
            case FLOAT -> stored == PrimitiveTypeName.FLOAT;
            case DOUBLE -> stored == PrimitiveTypeName.DOUBLE;
            case CHAR, VARCHAR, BINARY, VARBINARY -> stored == PrimitiveTypeName.BINARY;
            case DECIMAL -> fitsDecimal((DecimalType) type, leaf);
            case TIME_WITHOUT_TIME_ZONE ->
                    time.filter(form -> form == TimeForm.MILLIS || form == TimeForm.MICROS)
                            .isPresent();
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> time.isPresent();
            default -> false;
        };
    }

    /** Both table formats take the narrowest of INT32, INT64 and a fixed length, as encoders do. */
    private static boolean fitsDecimal(DecimalType type, PrimitiveType leaf) {
        return LogicalTypeAnnotation.decimalType(type.getScale(), type.getPrecision())
                .equals(leaf.getLogicalTypeAnnotation());
    }

    private FileMetaData footer() {
        try {
            return Util.readFileMetaData(new ByteArrayInputStream(emptyFooter));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private MessageType schema() {
        try {
            return new ParquetMetadataConverter()
                    .fromParquetMetadata(footer())
                    .getFileMetaData()
                    .getSchema();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package io.flinkgpu.formats.parquet;

import io.flinkgpu.compat.Reflection;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.scan.FileOutline;
import io.flinkgpu.formats.scan.SchemaField;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Describes a Parquet file by its own annotations. A column has a known type only if both the GPU
 * and Flink's column readers, which stand in for it, give exactly the values of that type.
 */
@Internal
public final class ParquetOutline {
    private static final Set<CompressionCodecName> CODECS =
            EnumSet.of(
                    CompressionCodecName.UNCOMPRESSED,
                    CompressionCodecName.SNAPPY,
                    CompressionCodecName.GZIP,
                    CompressionCodecName.ZSTD,
                    CompressionCodecName.LZ4_RAW);

    /** Flink does not bring this library, and the plugin cannot see a copy that a job has. */
    private static final boolean HAS_ZSTD =
            Reflection.findClass(
                            "com.github.luben.zstd.Zstd", ParquetOutline.class.getClassLoader())
                    .isPresent();

    /** Flink's reader of nested columns knows no others. */
    @SuppressWarnings("deprecation") // Current writers still use them.
    private static final Set<Encoding> NESTED_ENCODINGS =
            EnumSet.of(
                    Encoding.PLAIN,
                    Encoding.PLAIN_DICTIONARY,
                    Encoding.RLE_DICTIONARY,
                    Encoding.RLE,
                    Encoding.BIT_PACKED);

    private ParquetOutline() {}

    /**
     * @throws FileReadException if the file is missing, encrypted or not Parquet
     */
    public static FileOutline read(DataFile file) {
        ParquetMetadata footer = ParquetFooters.read(file);
        Set<String> unreadable =
                footer.getBlocks().stream()
                        .flatMap(block -> block.getColumns().stream())
                        .filter(chunk -> !isReadable(chunk))
                        .map(chunk -> chunk.getPath().toArray()[0])
                        .collect(Collectors.toSet());
        return new FileOutline(
                footer.getFileMetaData().getSchema().getFields().stream()
                        .map(
                                column ->
                                        unreadable.contains(column.getName())
                                                ? unknown(column)
                                                : field(column))
                        .toList(),
                footer.getBlocks().stream().map(ParquetOutline::block).toList());
    }

    /** In parquet-java, a row group belongs to the range that has its middle. */
    private static FileOutline.Block block(BlockMetaData group) {
        return new FileOutline.Block(
                group.getColumns().isEmpty()
                        ? 0
                        : group.getStartingPos() + group.getCompressedSize() / 2,
                group.getRowCount());
    }

    private static boolean isReadable(ColumnChunkMetaData chunk) {
        return !chunk.isEncrypted()
                && CODECS.contains(chunk.getCodec())
                && (HAS_ZSTD || chunk.getCodec() != CompressionCodecName.ZSTD)
                && (chunk.getPath().size() == 1
                        || NESTED_ENCODINGS.containsAll(chunk.getEncodings())
                                && (chunk.getEncodingStats() == null
                                        || !chunk.getEncodingStats().usesV2Pages()));
    }

    private static SchemaField field(Type stored) {
        if (stored.isRepetition(Type.Repetition.REPEATED)) {
            return unknown(stored);
        }
        if (stored.isPrimitive()) {
            return SchemaField.leaf(stored.getName(), id(stored), type(stored.asPrimitiveType()));
        }
        GroupType group = stored.asGroupType();
        LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
        if (annotation == null) {
            return SchemaField.row(stored.getName(), id(stored), fields(group));
        }
        if (group.getFieldCount() != 1
                || group.getType(0).isPrimitive()
                || !group.getType(0).isRepetition(Type.Repetition.REPEATED)) {
            return unknown(stored);
        }
        List<SchemaField> parts = fields(group.getType(0).asGroupType());
        if (annotation instanceof ListLogicalTypeAnnotation
                && parts.size() == 1
                && group.getFieldName(0).equals("list")) {
            return SchemaField.array(stored.getName(), id(stored), parts.get(0));
        }
        return annotation instanceof MapLogicalTypeAnnotation && parts.size() == 2
                ? SchemaField.map(stored.getName(), id(stored), parts.get(0), parts.get(1))
                : unknown(stored);
    }

    private static List<SchemaField> fields(GroupType group) {
        return group.getFields().stream().map(ParquetOutline::field).toList();
    }

    private static SchemaField unknown(Type stored) {
        return SchemaField.leaf(stored.getName(), id(stored), SchemaField.UNKNOWN);
    }

    private static @Nullable Integer id(Type stored) {
        return stored.getId() == null ? null : stored.getId().intValue();
    }

    private static LogicalType type(PrimitiveType stored) {
        LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
        if (annotation == null || annotation instanceof UUIDLogicalTypeAnnotation) {
            return plainType(stored);
        }
        if (annotation instanceof IntLogicalTypeAnnotation integer && integer.isSigned()) {
            return switch (integer.getBitWidth()) {
                case Byte.SIZE -> new TinyIntType();
                case Short.SIZE -> new SmallIntType();
                default -> plainType(stored);
            };
        }
        if (annotation instanceof DecimalLogicalTypeAnnotation decimal
                && decimal.getPrecision() <= DecimalType.MAX_PRECISION) {
            return new DecimalType(decimal.getPrecision(), decimal.getScale());
        }
        if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
            return new TimestampType(
                    switch (timestamp.getUnit()) {
                        case MILLIS -> 3;
                        case MICROS -> 6;
                        case NANOS -> 9;
                    });
        }
        if (annotation instanceof TimeLogicalTypeAnnotation time
                && time.getUnit() == TimeUnit.MILLIS) {
            return new TimeType(3);
        }
        if (annotation instanceof DateLogicalTypeAnnotation) {
            return new DateType();
        }
        return annotation instanceof StringLogicalTypeAnnotation
                ? VarCharType.STRING_TYPE
                : SchemaField.UNKNOWN;
    }

    private static LogicalType plainType(PrimitiveType stored) {
        return switch (stored.getPrimitiveTypeName()) {
            case BOOLEAN -> new BooleanType();
            case INT32 -> new IntType();
            case INT64 -> new BigIntType();
            // Flink's reader fails on those that Paimon writes for times before 1970.
            case INT96 -> SchemaField.UNKNOWN;
            case FLOAT -> new FloatType();
            case DOUBLE -> new DoubleType();
            case BINARY, FIXED_LEN_BYTE_ARRAY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
        };
    }
}

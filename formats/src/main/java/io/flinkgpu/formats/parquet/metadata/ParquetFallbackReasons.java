package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.formats.scan.BatchReader;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/**
 * Finds the reasons to leave a Parquet row group to Flink's reader, because cuDF would fail on it
 * or give other values.
 */
@Internal
public final class ParquetFallbackReasons {
    private static final Set<CompressionCodecName> CODECS =
            EnumSet.of(
                    CompressionCodecName.UNCOMPRESSED,
                    CompressionCodecName.SNAPPY,
                    CompressionCodecName.GZIP,
                    CompressionCodecName.ZSTD,
                    CompressionCodecName.BROTLI,
                    CompressionCodecName.LZ4_RAW);

    private static final Pattern UNDERSTATES_CHUNKS =
            Pattern.compile("parquet-mr( version 1\\.[0-2]\\..*)?");
    private static final int INT_DIGITS = 9;
    private static final int LONG_DIGITS = 18;

    private ParquetFallbackReasons() {}

    /** Why Flink's reader must decode the row group, if it must. */
    public static Optional<String> fallbackReason(RowGroup group) {
        String writer = group.file().footer().getFileMetaData().getCreatedBy();
        if (writer != null && UNDERSTATES_CHUNKS.matcher(writer).matches()) {
            return Optional.of("its writer, " + writer + ", understates the size of column chunks");
        }
        if (group.rows() > BatchReader.MAX_BATCH_ROWS) {
            return Optional.of("a row group has more rows than a batch can");
        }
        for (StoredColumn column : group.file().stored()) {
            if (!column.hasRegularLevels()) {
                return Optional.of(
                        "the column "
                                + column.name()
                                + " has a repeated field that Flink does not take for a list");
            }
        }
        List<StoredLeaf> leaves = group.file().leaves();
        for (int i = 0; i < leaves.size(); i++) {
            StoredLeaf column = leaves.get(i);
            ColumnChunkMetaData chunk = group.chunks().get(i);
            Optional<String> fallbackReason =
                    typeFallbackReason(column)
                            .or(() -> decoderFallbackReason(column, chunk))
                            .or(() -> chunkFallbackReason(column, chunk, group.rows()));
            if (fallbackReason.isPresent()) {
                return Optional.of("the column " + column.name() + " " + fallbackReason.get());
            }
        }
        return Optional.empty();
    }

    /** Why Flink's values are not simply the stored ones, time zones and narrow integers aside. */
    public static Optional<String> typeFallbackReason(StoredLeaf column) {
        if (!column.nested()
                && (!column.field().isPrimitive()
                        || column.field().isRepetition(Type.Repetition.REPEATED))) {
            return Optional.of("is nested in the file");
        }
        if (FlinkReaderGaps.widensUnsigned(column)) {
            return Optional.of("is unsigned in the file");
        }
        PrimitiveType stored = column.descriptor().getPrimitiveType();
        if (column.type() instanceof DecimalType declared
                && !fits(stored, declared.getPrecision(), column.nested())) {
            return Optional.of("is stored wider than its declared " + declared);
        }
        if (column.type().is(LogicalTypeFamily.TIMESTAMP)
                && stored.getPrimitiveTypeName() == PrimitiveTypeName.INT64
                && !(stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation)) {
            return Optional.of("has no time unit");
        }
        return Optional.empty();
    }

    /**
     * Flink drops bits of a narrow decimal that is stored wide. It checks the digits of a wide one,
     * and of a nested one that is stored as bytes.
     */
    private static boolean fits(PrimitiveType stored, int declaredDigits, boolean nested) {
        if (!(stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal)) {
            return false;
        }
        int length =
                stored.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                        ? stored.getTypeLength()
                        : 0;
        if (declaredDigits > LONG_DIGITS || nested && length > 0) {
            return decimal.getPrecision() <= declaredDigits && length <= 2 * Long.BYTES;
        }
        return length <= Long.BYTES
                && (declaredDigits > INT_DIGITS || decimal.getPrecision() <= INT_DIGITS);
    }

    private static Optional<String> decoderFallbackReason(
            StoredLeaf column, ColumnChunkMetaData chunk) {
        PrimitiveTypeName stored = column.descriptor().getPrimitiveType().getPrimitiveTypeName();
        if (!(column.type() instanceof DecimalType)) {
            return stored == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                    ? Optional.of("holds bytes of a fixed length")
                    : Optional.empty();
        }
        // cuDF 26.08 makes a misaligned access on these, after which the process cannot use its
        // GPU.
        if (stored == PrimitiveTypeName.BINARY) {
            return Optional.of("holds decimals of variable length");
        }
        // cuDF's kernel for this encoding writes only strings.
        return chunk.getEncodings().contains(Encoding.DELTA_BYTE_ARRAY)
                ? Optional.of("holds decimals as deltas of bytes")
                : Optional.empty();
    }

    private static Optional<String> chunkFallbackReason(
            StoredLeaf column, ColumnChunkMetaData chunk, long rows) {
        if (!CODECS.contains(chunk.getCodec())) {
            return Optional.of("has the codec " + chunk.getCodec());
        }

        long mostValues =
                column.descriptor().getMaxRepetitionLevel() == 0 ? rows : Integer.MAX_VALUE;
        if (chunk.getValueCount() < rows || chunk.getValueCount() > mostValues) {
            return Optional.of("has " + chunk.getValueCount() + " values for " + rows + " rows");
        }
        return Optional.empty();
    }
}

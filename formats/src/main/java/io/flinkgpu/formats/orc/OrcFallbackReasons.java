package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.orc.metadata.OrcColumn;
import io.flinkgpu.formats.orc.metadata.OrcFile;
import io.flinkgpu.formats.orc.metadata.OrcStripe;
import io.flinkgpu.formats.scan.BatchReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.Type.Kind;

/**
 * Finds the reasons to leave an ORC file or stripe to Flink's reader, because cuDF would give other
 * values. One is that Flink converts a stored type to the declared one.
 */
final class OrcFallbackReasons {
    private static final Set<String> CODECS = Set.of("NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD");

    /** These only steer a writer. */
    private static final Pattern HARMLESS_OPTIONS =
            Pattern.compile(
                    "compress.*|stripe\\..*|row\\.index\\.stride|create\\.index|bloom\\.filter\\..*|dictionary\\..*|block\\..*|encoding\\.strategy");

    /**
     * Hive's names for columns that are matched by position, and for those of a transactional
     * table.
     */
    private static final Pattern SPECIAL_NAMES = Pattern.compile("_col\\d+|originalTransaction");

    private OrcFallbackReasons() {}

    /** An option that only Flink's reader follows. */
    static Optional<String> readingOption(OrcScan scan) {
        return scan.options().keySet().stream()
                .filter(HARMLESS_OPTIONS.asMatchPredicate().negate())
                .findFirst();
    }

    /** Why Flink's reader must decode the file, if it must. */
    static Optional<String> fallbackReason(OrcScan scan, OrcFile file) {
        Optional<String> option = readingOption(scan);
        if (option.isPresent()) {
            return Optional.of("the table sets 'orc." + option.get() + "'");
        }
        if (!CODECS.contains(file.compression().name())) {
            return Optional.of("it has the codec " + file.compression().name());
        }
        if (file.postScript().getVersionCount() > 0 && file.postScript().getVersion(0) != 0) {
            return Optional.of("it has the format version " + file.postScript().getVersionList());
        }
        OrcProto.Type root = file.footer().getTypes(0);
        if (root.getKind() != Kind.STRUCT
                || root.getFieldNamesList().stream().anyMatch(SPECIAL_NAMES.asMatchPredicate())) {
            return Optional.of("its columns are not matched by name");
        }
        RowType declared = scan.stock().fileType();
        for (String name : scan.stock().parsed()) {
            int number = file.columnNumber(name);
            LogicalType type = declared.getTypeAt(declared.getFieldIndex(name));
            if (number >= 0 && OrcColumn.match(file.footer(), number, type, type).isEmpty()) {
                return Optional.of("the column " + name + " is not stored as its declared " + type);
            }
        }
        return Optional.empty();
    }

    /**
     * Why Flink's reader must decode a stripe of a file that has no fallback reason, if it must.
     */
    static Optional<String> fallbackReason(OrcStripe stripe) {
        if (stripe.rows() > BatchReader.MAX_BATCH_ROWS) {
            return Optional.of("a stripe has more rows than a batch can");
        }
        OrcProto.StripeInformation place = stripe.place();
        List<OrcProto.Stream> streams = stripe.footer().getStreamsList();
        long bytes = place.getIndexLength() + place.getDataLength();
        if (streams.stream()
                        .anyMatch(stream -> stream.getLength() < 0 || stream.getLength() > bytes)
                || streams.stream().mapToLong(OrcProto.Stream::getLength).sum() != bytes
                || !stripe.columns().stream()
                        .allMatch(column -> hasEncodings(stripe, column, false))) {
            return Optional.of("the footer of a stripe does not fit the stripe");
        }
        if (streams.stream()
                .anyMatch(
                        stream ->
                                stream.getColumn() == 0
                                        && stream.getKind() == OrcProto.Stream.Kind.PRESENT
                                        && stream.getLength() > 0)) {
            return Optional.of("whole rows may be NULL");
        }
        return Optional.empty();
    }

    /** Whether the stripe's footer describes the columns, with no more words than values. */
    private static boolean hasEncodings(OrcStripe stripe, OrcColumn column, boolean inList) {
        int number = column.number();
        long values =
                inList ? Math.max(stripe.rows(), stripe.file().valueCount(number)) : stripe.rows();
        return number < stripe.footer().getColumnsCount()
                && Integer.toUnsignedLong(stripe.footer().getColumns(number).getDictionarySize())
                        <= values
                && column.children().stream()
                        .allMatch(
                                child ->
                                        hasEncodings(
                                                stripe,
                                                child,
                                                inList
                                                        || column.stored().getKind()
                                                                != Kind.STRUCT));
    }
}

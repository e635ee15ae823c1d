package io.flinkgpu.formats.sink.encoding;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * The format and codec in which a table's files are written. It also tells whether the GPU can
 * write them.
 *
 * @param codec in upper case, as the format spells it
 * @param utcTimestamps the option {@code parquet.utc-timezone}
 */
@Internal
public record FileEncoding(boolean orc, String codec, boolean utcTimestamps)
        implements Serializable {
    static final Set<String> PARQUET_CODECS = Set.of("UNCOMPRESSED", "SNAPPY", "ZSTD");
    private static final Set<String> ORC_CODECS = Set.of("NONE", "SNAPPY", "ZLIB");
    private static final Set<String> PARQUET_OPTIONS =
            Set.of("compression", "utc-timezone", "batch-size");
    private static final Set<LogicalTypeRoot> TYPES =
            EnumSet.of(
                    LogicalTypeRoot.BOOLEAN,
                    LogicalTypeRoot.TINYINT,
                    LogicalTypeRoot.SMALLINT,
                    LogicalTypeRoot.INTEGER,
                    LogicalTypeRoot.BIGINT,
                    LogicalTypeRoot.FLOAT,
                    LogicalTypeRoot.DOUBLE,
                    LogicalTypeRoot.DECIMAL,
                    LogicalTypeRoot.CHAR,
                    LogicalTypeRoot.VARCHAR,
                    LogicalTypeRoot.DATE,
                    LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE,
                    LogicalTypeRoot.ROW,
                    LogicalTypeRoot.ARRAY,
                    LogicalTypeRoot.MAP);

    /** Of these, Flink's ORC format has only binary strings, which cuDF would write as text. */
    private static final Set<LogicalTypeRoot> PARQUET_TYPES =
            EnumSet.of(
                    LogicalTypeRoot.BINARY,
                    LogicalTypeRoot.VARBINARY,
                    LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE,
                    LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE,
                    LogicalTypeRoot.MULTISET);

    /** From the options of a table whose format is Parquet or ORC, with Flink's defaults. */
    public static FileEncoding of(Configuration table) {
        boolean orc = table.get(FactoryUtil.FORMAT).equals("orc");
        Map<String, String> options = FlinkFormatScan.formatOptions(table).toMap();
        return new FileEncoding(
                orc,
                (orc
                                ? options.getOrDefault("compress", "ZLIB")
                                : options.getOrDefault("compression", "SNAPPY"))
                        .toUpperCase(Locale.ROOT),
                Boolean.parseBoolean(options.get("utc-timezone")));
    }

    /** Why only Flink's writer can write such files, if so. */
    public static Optional<String> fallbackReason(Configuration table, RowType fileType) {
        FileEncoding encoding = of(table);
        for (String option : new TreeSet<>(FlinkFormatScan.formatOptions(table).keySet())) {
            if (!(encoding.orc ? option.equals("compress") : PARQUET_OPTIONS.contains(option))) {
                return Optional.of(
                        "the table sets '"
                                + table.get(FactoryUtil.FORMAT)
                                + "."
                                + option
                                + "'; remove that option");
            }
        }
        if (!(encoding.orc ? ORC_CODECS : PARQUET_CODECS).contains(encoding.codec)) {
            return Optional.of(
                    "the GPU does not write the codec "
                            + encoding.codec
                            + "; choose one of "
                            + String.join(
                                    ", ",
                                    new TreeSet<>(encoding.orc ? ORC_CODECS : PARQUET_CODECS)));
        }
        return fileType.getFields().stream()
                .filter(field -> !encoding.supports(field.getType()))
                .findFirst()
                .map(
                        field ->
                                "the GPU does not write the type "
                                        + field.getType().asSummaryString()
                                        + " of the column "
                                        + field.getName()
                                        + "; give the column another type");
    }

    /** ORC's writer cuts and pads strings to a declared length. */
    private boolean supports(LogicalType type) {
        boolean bounded =
                type.is(LogicalTypeRoot.CHAR)
                        || (type instanceof VarCharType text
                                && text.getLength() < VarCharType.MAX_LENGTH);
        LogicalTypeRoot root = type.getTypeRoot();
        return (TYPES.contains(root) || (!orc && PARQUET_TYPES.contains(root)))
                && !(orc && bounded)
                && !(root == LogicalTypeRoot.ROW && type.getChildren().isEmpty())
                && type.getChildren().stream().allMatch(this::supports);
    }
}

package io.flinkgpu.formats;

import io.flinkgpu.compat.Reflection;
import io.flinkgpu.formats.arrow.ArrowFormatFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Checks whether the optional libraries that a file format needs are on the classpath. It loads
 * even if they are missing.
 */
@Internal
public final class FormatLibraries {
    private static final String CONNECTOR =
            "org.apache.flink.connector.file.src.enumerate.FileEnumerator";
    private static final String HADOOP = "org.apache.hadoop.conf.Configuration";
    private static final Map<String, List<String>> NEEDED =
            Map.of(
                    "parquet",
                    List.of(
                            CONNECTOR,
                            "org.apache.flink.formats.parquet.vector.ParquetSplitReaderUtil",
                            "org.apache.parquet.hadoop.CodecFactory",
                            HADOOP),
                    "orc",
                    List.of(CONNECTOR, "org.apache.orc.OrcProto", HADOOP),
                    ArrowFormatFactory.IDENTIFIER,
                    List.of(CONNECTOR),
                    "csv",
                    List.of(CONNECTOR),
                    "json",
                    List.of(CONNECTOR));

    private FormatLibraries() {}

    /**
     * Why the plugin cannot read a format, if so. Then no other class of this module may be used
     * for it.
     */
    public static Optional<String> unavailableReason(String format) {
        return unavailableReason(format, FormatLibraries.class.getClassLoader());
    }

    static Optional<String> unavailableReason(String format, ClassLoader loader) {
        List<String> needed = NEEDED.get(format);
        if (needed == null) {
            return Optional.of(
                    "the format '"
                            + format
                            + "' has no GPU reader; store the table as Parquet, ORC, Arrow, CSV or JSON");
        }
        return needed.stream()
                .filter(name -> Reflection.findClass(name, loader).isEmpty())
                .findFirst()
                .map(
                        name ->
                                "the plugin cannot load "
                                        + name
                                        + "; put its jar in lib/ or on the classpath");
    }
}

package io.flinkgpu.cli.install;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Chooses the third-party jars that {@code install} copies into Flink's lib/ beside the plugin:
 * libraries with native code and, on request, Parquet and Hadoop. It leaves out those that lib/ has
 * already.
 */
@Internal
public final class LibraryJars {
    /** An entry of Flink's Parquet format. */
    public static final String PARQUET =
            "org/apache/flink/formats/parquet/ParquetFileFormatFactory.class";

    /** An entry of Hadoop's client. */
    public static final String HADOOP = "org/apache/hadoop/conf/Configuration.class";

    private static final List<String> PARQUET_PARTS =
            List.of(
                    PARQUET,
                    "org/apache/parquet/column/ColumnDescriptor.class",
                    "org/apache/parquet/bytes/BytesInput.class",
                    "org/apache/parquet/column/values/bitpacking/Packer.class",
                    "org/apache/parquet/format/FileMetaData.class",
                    "org/apache/parquet/hadoop/CodecFactory.class",
                    "shaded/parquet/com/fasterxml/jackson/databind/ObjectMapper.class",
                    "org/apache/commons/pool/ObjectPool.class",
                    "io/airlift/compress/Decompressor.class");

    /**
     * The plugin's jar cannot hold these under other names: their native code finds them by name.
     */
    private static final List<String> NATIVE =
            List.of(
                    "org/xerial/snappy/Snappy.class",
                    "com/github/luben/zstd/Zstd.class",
                    "com/sun/jna/Native.class");

    private static final List<String> HADOOP_PARTS =
            List.of(
                    HADOOP,
                    "org/apache/hadoop/shaded/com/ctc/wstx/stax/WstxInputFactory.class",
                    "org/apache/commons/logging/Log.class");

    private LibraryJars() {}

    /** Those of the command's jars that lib/ lacks for the plugin. */
    static List<Path> forPlugin(Jars lib, Jars available) {
        return missing(NATIVE, lib, available);
    }

    /** The same, with Flink's Parquet format and Hadoop. Parts of two versions are never mixed. */
    static List<Path> forParquet(Jars lib, Jars available, boolean hasOwnHadoop) {
        List<String> wanted = new ArrayList<>(NATIVE);
        if (lib.holding(PARQUET).isEmpty()) {
            wanted.addAll(PARQUET_PARTS);
        }
        if (!hasOwnHadoop && lib.holding(HADOOP).isEmpty()) {
            wanted.addAll(HADOOP_PARTS);
        }
        return missing(wanted, lib, available);
    }

    /** Of several jars with an entry, the larger ones only bundle the library. */
    private static List<Path> missing(List<String> wanted, Jars lib, Jars available) {
        return wanted.stream()
                .filter(entry -> lib.holding(entry).isEmpty())
                .flatMap(
                        entry ->
                                available
                                        .allHolding(entry)
                                        .min(Comparator.comparingLong(jar -> jar.toFile().length()))
                                        .stream())
                .distinct()
                .toList();
    }
}

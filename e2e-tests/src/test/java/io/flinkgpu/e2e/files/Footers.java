package io.flinkgpu.e2e.files;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;

/** What a reader has to support to read the files of a table. */
final class Footers {
    private Footers() {}

    /** The distinct schemas, codecs and versions of the files in a folder. */
    static Set<String> describe(Path folder, String format) throws IOException {
        Set<String> facts = new TreeSet<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "part-*")) {
            for (Path file : files) {
                if (format.equals("orc")) {
                    describeOrc(file, facts);
                } else {
                    describeParquet(file, facts);
                }
            }
        }
        return facts;
    }

    private static void describeOrc(Path file, Set<String> facts) throws IOException {
        Reader reader =
                OrcFile.createReader(
                        new org.apache.hadoop.fs.Path(file.toUri()),
                        OrcFile.readerOptions(new Configuration(false)));
        facts.add(reader.getSchema().toString());
        facts.add(reader.getCompressionKind().name());
        facts.add(reader.getFileVersion().getName());
    }

    private static void describeParquet(Path file, Set<String> facts) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
            facts.add(reader.getFileMetaData().getSchema().toString());
            reader.getRowGroups().stream()
                    .flatMap(group -> group.getColumns().stream())
                    // cuDF stores a chunk as it is if the codec would not make it smaller.
                    .filter(chunk -> chunk.getCodec() != CompressionCodecName.UNCOMPRESSED)
                    .forEach(chunk -> facts.add(chunk.getCodec().name()));
        }
    }
}

package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.scan.TestTables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.StripeInformation;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** A kind of file that goes to the GPU, and how to damage its pages or streams. */
record DamageableFile(String format, String codec, boolean dictionary, boolean checksums) {
    static final RowType TYPE =
            TestTables.rowType("i INT, l BIGINT, x DOUBLE, s STRING, m DECIMAL(15, 2), b BOOLEAN");
    private static final int ROWS = 3000;

    /** The body of a page, or a stream. */
    private record Range(String name, int start, int length) {}

    /** Brotli is missing, since Flink can neither write nor read it. */
    static List<DamageableFile> all() {
        List<DamageableFile> all = new ArrayList<>();
        for (boolean checksums : List.of(true, false)) {
            for (String codec : List.of("UNCOMPRESSED", "SNAPPY", "LZ4_RAW", "GZIP", "ZSTD")) {
                all.add(new DamageableFile("parquet", codec, true, checksums));
                all.add(new DamageableFile("parquet", codec, false, checksums));
            }
        }
        for (String codec : List.of("NONE", "SNAPPY", "LZ4", "ZLIB")) {
            all.add(new DamageableFile("orc", codec, true, false));
            all.add(new DamageableFile("orc", codec, false, false));
        }
        return all;
    }

    boolean isOrc() {
        return format.equals("orc");
    }

    void write(Path file) throws IOException {
        if (isOrc()) {
            TestTables.write(
                    file,
                    TYPE,
                    TestTables.options(
                            format,
                            "compress=" + codec,
                            "compress.size=4096",
                            "dictionary.key.threshold=" + (dictionary ? 1 : 0)),
                    IntStream.range(0, ROWS).mapToObj(this::row).toList());
        } else {
            new Fixture(
                            "optional int32 i; optional int64 l; optional double x; optional binary s (STRING); optional int64 m (DECIMAL(15,2)); optional boolean b;")
                    .codec(CompressionCodecName.valueOf(codec))
                    .dictionaryBytes(dictionary ? 1 << 20 : 0)
                    .checksums(checksums)
                    .inPages(ROWS / 3)
                    .write(file, ROWS, this::row);
        }
    }

    private List<Object> row(int n) {
        int k = n * n % 199;
        long unscaled = k * 1_000_003L;
        List<Object> row =
                Arrays.asList(
                        k,
                        k * 0x9e3779b97f4a7c15L,
                        k / 8.0,
                        "value " + Integer.toBinaryString(k),
                        isOrc() ? BigDecimal.valueOf(unscaled, 2) : (Object) unscaled,
                        k % 3 == 0);
        if (k % 5 == 0) {
            row.set(n % row.size(), null);
        }
        return row;
    }

    /** Writes a copy with one other bit, and says which. */
    String flipBit(Path intact, Path copy, Random random) throws IOException {
        byte[] bytes = Files.readAllBytes(intact);
        List<Range> ranges = isOrc() ? streams(intact) : pages(intact, bytes);
        Range range = ranges.get(random.nextInt(ranges.size()));
        // A codec's headers and tables come first, and so do levels and the width of indexes.
        int at = random.nextInt(random.nextInt(4) == 0 ? Math.min(16, range.length) : range.length);
        int bit = random.nextInt(Byte.SIZE);
        bytes[range.start + at] ^= (byte) (1 << bit);
        Files.write(copy, bytes);
        return "bit %d of byte %d of %d in %s".formatted(bit, at, range.length, range.name);
    }

    private static List<Range> pages(Path file, byte[] bytes) throws IOException {
        List<Range> pages = new ArrayList<>();
        for (ColumnChunkMetaData chunk :
                ParquetFooters.read(Fixture.table(file).list().get(0))
                        .getBlocks()
                        .get(0)
                        .getColumns()) {
            int end = (int) (chunk.getStartingPos() + chunk.getTotalSize());
            ByteArrayInputStream stream =
                    new ByteArrayInputStream(
                            bytes, (int) chunk.getStartingPos(), (int) chunk.getTotalSize());
            while (stream.available() > 0) {
                PageHeader header = Util.readPageHeader(stream);
                int length = header.getCompressed_page_size();
                pages.add(
                        new Range(
                                "a " + header.getType() + " of " + chunk.getPath().toDotString(),
                                end - stream.available(),
                                length));
                stream.skipNBytes(length);
            }
        }
        return pages;
    }

    private static List<Range> streams(Path file) throws IOException {
        org.apache.orc.Reader reader =
                OrcFile.createReader(
                        new org.apache.hadoop.fs.Path(file.toUri()),
                        OrcFile.readerOptions(new Configuration(false)));
        StripeInformation stripe = reader.getStripes().get(0);
        List<Range> streams = new ArrayList<>();
        try (RecordReaderImpl rows = (RecordReaderImpl) reader.rows()) {
            int start = (int) stripe.getOffset();
            for (OrcProto.Stream stream : rows.readStripeFooter(stripe).getStreamsList()) {
                int length = (int) stream.getLength();
                if (length > 0 && start >= stripe.getOffset() + stripe.getIndexLength()) {
                    String column = TYPE.getFieldNames().get(stream.getColumn() - 1);
                    streams.add(new Range(stream.getKind() + " of " + column, start, length));
                }
                start += length;
            }
        }
        return streams;
    }

    @Override
    public String toString() {
        return String.join("-", format, codec, dictionary ? "dictionary" : "plain")
                + (checksums ? "-checksums" : "");
    }
}

package io.flinkgpu.formats.parquet.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.parquet.Fixture;
import io.flinkgpu.formats.parquet.StockReader;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.sink.ParquetRecords;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** parquet-java stands in for cuDF, and writes the types and encodings that cuDF does. */
class ParquetRewriterTest {
    private static final int ROWS = 250;
    private static final List<String> CODECS = List.of("SNAPPY", "ZSTD", "UNCOMPRESSED");

    @TempDir Path folder;

    static IntStream precisions() {
        return IntStream.rangeClosed(1, 38);
    }

    @ParameterizedTest
    @MethodSource("precisions")
    void storesDecimalsAsFlinkDoes(int precision) throws IOException {
        String codec = CODECS.get(precision % CODECS.size());
        String declaration =
                "a DECIMAL(%d, 1), s STRING, b DECIMAL(%1$d, 1) NOT NULL".formatted(precision);
        String stored =
                precision <= 9 ? "int32" : precision <= 18 ? "int64" : "fixed_len_byte_array(16)";
        List<List<Object>> rows =
                IntStream.range(0, ROWS)
                        .mapToObj(
                                n ->
                                        Arrays.<Object>asList(
                                                n % 7 == 0 || n / 30 == 2
                                                        ? null
                                                        : decimal(n % 4, precision),
                                                "row " + n % 3,
                                                decimal(n, precision)))
                        .toList();
        Path written =
                new Fixture(
                                "optional %s a (DECIMAL(%d,1)); optional binary s (STRING); required %1$s b (DECIMAL(%2$d,1));"
                                        .formatted(stored, precision))
                        .codec(CompressionCodecName.valueOf(codec))
                        .inPages()
                        .write(
                                folder.resolve("written"),
                                ROWS,
                                n ->
                                        rows.get(n).stream()
                                                .map(v -> unscaled(v, precision))
                                                .toList());
        Path stock = folder.resolve("stock");
        TestTables.write(
                stock,
                TestTables.rowType(declaration),
                TestTables.options("parquet", "compression=" + codec),
                rows);

        Path ours = rewrite(written, declaration, codec);

        assertThat(StockReader.rows(Fixture.scan(ours, declaration))).isEqualTo(rows);
        assertThat(footer(ours).getFileMetaData().getSchema())
                .isEqualTo(footer(stock).getFileMetaData().getSchema());
        assertThat(describeChunks(ours)).isEqualTo(describeChunks(stock));
    }

    @Test
    void keepsRowGroupsAndDropsTheBoundsOfInt96() throws IOException {
        String declaration = "id INT NOT NULL, m DECIMAL(12, 2), t TIMESTAMP(3) NOT NULL";
        Path written =
                new Fixture(
                                "required int32 id; optional int64 m (DECIMAL(12,2)); required int96 t;")
                        .write(
                                folder.resolve("written"),
                                150,
                                row ->
                                        List.of(
                                                row,
                                                row % 3L,
                                                Fixture.int96("2024-01-01T00:00:00")));

        Path ours = rewrite(written, declaration, "SNAPPY");

        assertThat(chunks(written)).allMatch(chunk -> chunk.getStatistics().hasNonNullValue());
        assertThat(chunks(ours))
                .map(chunk -> chunk.getStatistics().hasNonNullValue())
                .containsExactly(true, true, false, true, true, false);
        assertThat(StockReader.rows(Fixture.scan(ours, declaration)))
                .hasSize(150)
                .isEqualTo(StockReader.rows(Fixture.scan(written, declaration)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SNAPPY", "ZSTD", "UNCOMPRESSED"})
    void makesFieldsRequiredAndKeepsTheirValues(String codec) throws IOException {
        List<RowData> rows = NestedTables.requiredRows(ROWS);
        Path written = folder.resolve("written");
        Path stock = folder.resolve("stock");
        TestTables.writeInternal(
                written,
                TestTables.rowType(NestedTables.REQUIRED.replace(" NOT NULL", "")),
                TestTables.options("parquet"),
                rows);
        TestTables.writeInternal(
                stock,
                TestTables.rowType(NestedTables.REQUIRED),
                TestTables.options("parquet"),
                rows);

        Path ours = rewrite(written, NestedTables.REQUIRED, codec);

        ParquetRecords.of(ours).assertEquals(ParquetRecords.of(stock));
    }

    @Test
    void makesFloatsOfTheirBits() throws IOException {
        String declaration = "f FLOAT, d DOUBLE";
        List<Double> values = List.of(-0.0, 0.0, -1.5);
        Path written =
                new Fixture("optional int32 f; optional int64 d;")
                        .write(
                                folder.resolve("written"),
                                30,
                                n ->
                                        List.of(
                                                Float.floatToIntBits(
                                                        values.get(n % 3).floatValue()),
                                                Double.doubleToLongBits(values.get(n % 3))));

        Path ours = rewrite(written, declaration, "SNAPPY");

        assertThat(StockReader.rows(Fixture.scan(ours, declaration)))
                .hasSize(30)
                .startsWith(List.of(-0.0f, -0.0), List.of(0.0f, 0.0), List.of(-1.5f, -1.5));
        assertThat(chunks(ours)).noneMatch(chunk -> chunk.getStatistics().hasNonNullValue());
    }

    /** The greatest value, the least, and then others. */
    @Test
    void dropsAllBoundsOfDoublesIfOneChunksAreNotExact() throws IOException {
        Path written =
                new Fixture("required double d;")
                        .write(
                                folder.resolve("written"),
                                150,
                                n -> List.of(n < 100 ? n : Double.MAX_VALUE));

        Path ours = rewrite(written, "d DOUBLE NOT NULL", "SNAPPY");

        assertThat(chunks(ours))
                .hasSize(2)
                .noneMatch(chunk -> chunk.getStatistics().hasNonNullValue());
    }

    private static BigDecimal decimal(int n, int precision) {
        BigInteger greatest = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        return new BigDecimal(
                greatest.divide(BigInteger.valueOf((n / 2 + 1L) * (n % 2 == 0 ? 1 : -1))), 1);
    }

    private static Object unscaled(Object value, int precision) {
        if (!(value instanceof BigDecimal decimal)) {
            return value;
        }
        if (precision <= 9) {
            return decimal.unscaledValue().intValue();
        }
        if (precision <= 18) {
            return decimal.unscaledValue().longValue();
        }
        return Fixture.fixed(decimal.unscaledValue(), 16);
    }

    /** Hands the file over in small buffers, and checks the checksums of the result. */
    private Path rewrite(Path file, String declaration, String codec) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        List<ByteBuffer> buffers = new ArrayList<>();
        for (int at = 0; at < bytes.length; at += 97) {
            int length = Math.min(97, bytes.length - at);
            buffers.add(ByteBuffer.allocateDirect(length).put(bytes, at, length).flip());
        }
        ByteBuffer copy = ByteBuffer.allocate(1 << 20);
        ParquetRewriter.rewrite(buffers, TestTables.rowType(declaration), codec, copy::put);
        Path ours =
                Files.write(folder.resolve("ours"), Arrays.copyOf(copy.array(), copy.position()));
        try (ParquetFileReader reader =
                ParquetFileReader.open(
                        new LocalInputFile(ours),
                        ParquetReadOptions.builder().usePageChecksumVerification().build())) {
            for (int group = 0; group < reader.getRowGroups().size(); group++) {
                PageReadStore store = reader.readNextRowGroup();
                for (ColumnDescriptor column : reader.getFileMetaData().getSchema().getColumns()) {
                    PageReader pages = store.getPageReader(column);
                    for (DataPage page = pages.readPage(); page != null; page = pages.readPage()) {
                        assertThat(page.getCrc()).isPresent();
                    }
                }
            }
        }
        return ours;
    }

    private static List<String> describeChunks(Path file) {
        return chunks(file).stream()
                .map(
                        chunk ->
                                List.of(
                                                chunk.getPrimitiveType(),
                                                chunk.getCodec(),
                                                chunk.hasDictionaryPage(),
                                                chunk.getValueCount(),
                                                chunk.getStatistics())
                                        .toString())
                .toList();
    }

    private static List<ColumnChunkMetaData> chunks(Path file) {
        return footer(file).getBlocks().stream()
                .flatMap(group -> group.getColumns().stream())
                .toList();
    }

    private static ParquetMetadata footer(Path file) {
        return ParquetFooters.read(Fixture.table(file).list().get(0));
    }
}

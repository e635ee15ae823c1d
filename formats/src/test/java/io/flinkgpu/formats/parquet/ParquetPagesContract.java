package io.flinkgpu.formats.parquet;

import static io.flinkgpu.formats.parquet.Fixture.fixed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.parquet.page.PageHeaders;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.ColumnReference;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scan gives where it prepares or skips single pages. */
abstract class ParquetPagesContract extends ParquetNestingContract {
    private static final int SORTED_ROWS = 2000;

    /** Each column has two pages of over 2 MB and a small one. */
    @ParameterizedTest
    @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"})
    void readsLargePages(CompressionCodecName codec) throws IOException {
        Random random = new Random(codec.ordinal());
        new Fixture("required binary a (STRING); optional binary b (STRING);")
                .codec(codec)
                .dictionaryBytes(0)
                .inPages(1501)
                .write(
                        folder.resolve("a"),
                        3100,
                        row ->
                                Arrays.asList(
                                        row + "a".repeat(random.nextInt(4000)),
                                        row / 300 == 2 || row > 1000 && random.nextInt(5) == 0
                                                ? null
                                                : "b".repeat(random.nextInt(6000))));
        assertStockRows(Fixture.scan(folder, "a STRING, b STRING"), 0);
    }

    @Test
    void readsALargePageOfNumbers() throws IOException {
        new Fixture("optional fixed_len_byte_array(16) v (DECIMAL(38,0));")
                .codec(CompressionCodecName.ZSTD)
                .dictionaryBytes(0)
                .inPages(1 << 20)
                .write(
                        folder.resolve("a"),
                        150_000,
                        row -> Collections.singletonList(row % 19 == 0 ? null : fixed(row, 16)));
        assertStockRows(Fixture.scan(folder, "v DECIMAL(38, 0)"), 0);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"})
    void namesAFileWhoseLargePageIsDamaged(CompressionCodecName codec) throws IOException {
        Path file = writeLargePage(codec);
        overwrite(file, 100, 4000);
        assertFails(Fixture.scan(folder, "v STRING"), file.toString(), "column v");
    }

    @ParameterizedTest
    @EnumSource(names = {"SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"})
    void refusesAHugeSizeThatTheFooterClaimsToo(CompressionCodecName codec) throws IOException {
        assertClaimRefused(writeLargePage(codec));
    }

    /** So many stored bytes could expand to the claimed size, but these do not. */
    @ParameterizedTest
    @EnumSource(names = {"SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"})
    void refusesAHugeSizeThatAPageOfNoiseClaims(CompressionCodecName codec) throws IOException {
        Random random = new Random(1);
        assertClaimRefused(
                new Fixture("required binary v (STRING);")
                        .codec(codec)
                        .checksums(false)
                        .dictionaryBytes(0)
                        .inPages(3000)
                        .write(
                                folder.resolve("a"),
                                3000,
                                row -> {
                                    byte[] noise = new byte[2200];
                                    random.nextBytes(noise);
                                    return List.of(noise);
                                }));
    }

    private void assertClaimRefused(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        PageHeader header = Util.readPageHeader(new ByteArrayInputStream(bytes, 4, 100));
        // The largest size whose header is as long as the true one.
        int claimed = (1 << 27) - 1;
        PageHeaders.write(
                header.setUncompressed_page_size(claimed), ByteBuffer.wrap(bytes, 4, 100));
        Files.write(file, bytes);
        Fixture.editFooter(
                file,
                footer ->
                        footer.getRow_groups()
                                .get(0)
                                .getColumns()
                                .get(0)
                                .getMeta_data()
                                .setTotal_uncompressed_size(claimed));
        assertThatThrownBy(() -> read(Fixture.scan(folder, "v STRING")))
                .hasMessageContaining(file.toString())
                .rootCause()
                .hasMessageContaining("claims to expand to " + claimed);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void skipsPagesAndKeepsTheColumnsOfARowTogether(int seed) throws IOException {
        Random random = new Random(seed);
        for (String name : List.of("a", "b")) {
            writeSorted(name, seed % 2 == 0 ? 1 << 20 : 300 + random.nextInt(900), random);
        }
        long low = random.nextInt(SORTED_ROWS - 60);
        long other = random.nextInt(SORTED_ROWS);
        ParquetScan scan =
                filtered(call("OR", call("AND", id(">=", low), id("<", low + 60)), id("=", other)));
        Predicate<List<Object>> passes =
                row -> row.get(0) instanceof Long id && (id >= low && id < low + 60 || id == other);
        List<List<Object>> stock = StockReader.rows(scan);
        List<List<Object>> rows = read(scan);
        assertThat(rows).isSubsetOf(stock);
        assertThat(rows.stream().filter(passes))
                .containsExactlyInAnyOrderElementsOf(stock.stream().filter(passes).toList());
        assertThat(rows.size() < stock.size() / 3).isEqualTo(decodes());
        assertLeftToFlink(0);
    }

    @Test
    void keepsThePagesThatHoldANullForATestOfNull() throws IOException {
        writeSorted("a", 1 << 20, new Random(1));
        List<List<Object>> rows =
                read(filtered(call("IS NULL", new ColumnReference(0, new BigIntType()))));
        assertThat(rows)
                .hasSize(decodes() ? 200 : SORTED_ROWS)
                .filteredOn(row -> row.get(0) == null)
                .hasSize(150);
    }

    @Test
    void readsAColumnWithoutAnIndexWhole() throws IOException {
        Fixture.editFooter(
                writeSorted("a", 1 << 20, new Random(1)),
                footer ->
                        footer.getRow_groups()
                                .get(0)
                                .getColumns()
                                .get(1)
                                .unsetOffset_index_offset());
        ParquetScan scan = filtered(id("=", 1234));
        List<List<Object>> stock = StockReader.rows(scan);
        assertThat(read(scan)).isEqualTo(decodes() ? stock.subList(1200, 1300) : stock);
    }

    /** The id is the row's number, or NULL from 500 to 649. A page has up to 100 rows. */
    private Path writeSorted(String name, int pageBytes, Random random) throws IOException {
        return new Fixture("optional int64 id; optional binary text (STRING); required int32 kind;")
                .dictionaryBytes(2000)
                .inPages(100)
                .pageBytes(pageBytes)
                .write(
                        folder.resolve(name),
                        SORTED_ROWS,
                        row ->
                                Arrays.asList(
                                        row >= 500 && row < 650 ? null : (Object) (long) row,
                                        row % 7 == 0
                                                ? null
                                                : name + row + "x".repeat(random.nextInt(60)),
                                        row % 5));
    }

    private ParquetScan filtered(Expression condition) {
        List<ScanColumn> columns = Fixture.columns("id BIGINT, text STRING, kind INT");
        return new ParquetScan(
                Fixture.table(folder),
                columns,
                new RowGroupFilter(columns, List.of(condition)),
                false);
    }

    private static Expression id(String operator, long value) {
        return call(
                operator,
                new ColumnReference(0, new BigIntType()),
                new Literal(value, new BigIntType()));
    }

    private static Expression call(String function, Expression... arguments) {
        return new Expression.Call(function, List.of(arguments), new BooleanType());
    }

    /** One page of 3 MB, without a checksum. */
    Path writeLargePage(CompressionCodecName codec) throws IOException {
        return new Fixture("required binary v (STRING);")
                .codec(codec)
                .checksums(false)
                .dictionaryBytes(0)
                .inPages(3000)
                .write(folder.resolve("a"), 3000, row -> List.of(row + "v".repeat(1000)));
    }
}

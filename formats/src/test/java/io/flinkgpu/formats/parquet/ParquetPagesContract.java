package io.flinkgpu.formats.parquet;

import static io.flinkgpu.formats.parquet.Fixture.fixed;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the scan gives where it prepares or skips single pages. */
abstract class ParquetPagesContract extends ParquetScanHarness {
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
        Path file = writeLargePage(codec);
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

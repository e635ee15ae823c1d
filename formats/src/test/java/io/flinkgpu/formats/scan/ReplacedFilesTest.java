package io.flinkgpu.formats.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.orc.OrcScan;
import io.flinkgpu.formats.orc.StripeFilter;
import io.flinkgpu.formats.parquet.ParquetScan;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.statistics.ParquetStatistics;
import io.flinkgpu.formats.table.FileTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nothing is remembered of a file once another of the same length and time has taken its place. */
class ReplacedFilesTest {
    private static final RowType TYPE = TestTables.rowType("id INT NOT NULL");

    @TempDir Path folder;

    @Test
    void parquetFooter() throws IOException {
        FlinkFormatScan stock = scan("parquet");
        FileScan scan = new ParquetScan(stock.table(), stock.columns(), RowGroupFilter.NONE, false);
        long length = write("parquet", 7, 20);
        assertThat(scan.listParts()).map(FilePart::rows).containsExactly(20L);
        assertThat(write("parquet", 7, 21)).isEqualTo(length);
        assertThat(scan.listParts()).map(FilePart::rows).containsExactly(21L);
    }

    @Test
    void orcFooter() throws IOException {
        FileScan scan = new OrcScan(scan("orc"), Map.of(), StripeFilter.NONE);
        long length = write("orc", 7, 20);
        assertThat(scan.listParts()).map(FilePart::rows).containsExactly(20L);
        assertThat(write("orc", 7, 21)).isEqualTo(length);
        assertThat(scan.listParts()).map(FilePart::rows).containsExactly(21L);
    }

    @Test
    void statistics() throws IOException {
        long length = write("parquet", 7, 20);
        assertThat(greatestId()).isEqualByComparingTo("7");
        assertThat(write("parquet", 8, 20)).isEqualTo(length);
        assertThat(greatestId()).isEqualByComparingTo("8");
    }

    private BigDecimal greatestId() {
        return ParquetStatistics.of((FileTable) scan("parquet").table())
                .orElseThrow()
                .columns()
                .get("id")
                .max();
    }

    private FlinkFormatScan scan(String format) {
        return TestTables.scan(folder, TYPE, List.of("id"), TestTables.options(format));
    }

    /** Writes over the file as {@code cp -p} does, and gives its length. */
    private long write(String format, int id, int rows) throws IOException {
        Path file = folder.resolve("a");
        TestTables.write(
                file,
                TYPE,
                TestTables.options(
                        format,
                        "compress=NONE",
                        "compression=UNCOMPRESSED",
                        "page.write-checksum.enabled=false"),
                IntStream.range(0, rows).mapToObj(row -> List.<Object>of(id)).toList());
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
        return Files.size(file);
    }
}

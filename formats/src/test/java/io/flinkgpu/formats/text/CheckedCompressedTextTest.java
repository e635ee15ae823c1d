package io.flinkgpu.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.memory.Reservation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.io.FileInputFormat;
import org.apache.flink.api.common.io.compression.InflaterInputStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The GPU's route without a GPU, and what it costs. */
class CheckedCompressedTextTest extends CompressedTextContract {
    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void holdsAFewLoadsWhateverTheFileExpandsTo(String format) throws IOException {
        write("a.gz", line(format, 1, "x".repeat(100)).repeat(5000));
        assertDecoded(scan(COLUMNS, format));
        assertThat(buffers.mostOpen()).isLessThanOrEqualTo(3);
        assertThat(buffers.largest()).isLessThan(BATCH_BYTES / 2);
    }

    @Test
    void expandsNothingAheadWithoutHostMemory() throws IOException {
        write("a.gz", lines("csv", 3000));
        try (Reservation all = context.memory().tryReserveHost(256 << 20).orElseThrow()) {
            assertDecoded(scan(COLUMNS, "csv"));
        }
        assertThat(buffers.mostOpen()).isEqualTo(2);
    }

    @Test
    void freesEverythingWhenClosedHalfway() throws IOException {
        write("a.gz", "i,s\n" + lines("csv", 3000));
        TextScan scan = scan(COLUMNS, "csv", IGNORE);
        try (FileScan.Reader reader = open(scan);
                BatchReader work = reader.plan(new ScanSplit(0, scan.listParts())).get(0)) {
            work.next().close();
            assertThat(buffers.open()).isPositive();
        }
        assertThat(buffers.open()).isZero();
    }

    /** Lines that are longer than a block may end beyond what is in memory. */
    @ParameterizedTest
    @CsvSource({"100, 1", "100000, 2"})
    void expandsAFileOnceUnlessItsLinesAreVeryLong(int length, int passes) throws IOException {
        useBatchesOf(1 << 20);
        String ending = "counted" + length;
        AtomicInteger opened = new AtomicInteger();
        FileInputFormat.registerInflaterInputStreamFactory(
                ending,
                new InflaterInputStreamFactory<InputStream>() {
                    @Override
                    public InputStream create(InputStream in) {
                        opened.incrementAndGet();
                        return in;
                    }

                    @Override
                    public Collection<String> getCommonFileExtensions() {
                        return List.of(ending);
                    }
                });
        int rows = (2 << 20) / length;
        Files.write(
                folder.resolve("a." + ending),
                (line("json", 1, "x".repeat(length)) + "odd\n").repeat(rows).getBytes(UTF_8));

        assertThat(read(scan(COLUMNS, "json", IGNORE))).hasSize(rows);
        assertThat(hostRows).isGreaterThan(rows / 2);
        assertThat(opened).hasValue(passes);
    }
}

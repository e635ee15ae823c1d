package io.flinkgpu.formats.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The GPU's route without a GPU. */
class CheckedTextScanTest extends TextScanContract {
    @ParameterizedTest
    @CsvSource({"csv, 0", "csv, 300", "json, 0", "json, 100"})
    void halvesWhatTheDecoderDeclines(String format, int limit) throws IOException {
        mostRows = limit;
        String line = format.equals("csv") ? "%d\n" : "{\"i\":%d}\n";
        Files.writeString(
                folder.resolve("a"),
                IntStream.range(1000, 4000)
                        .mapToObj(line::formatted)
                        .collect(Collectors.joining()));
        assertSame(scan("i INT", format));
        assertThat(decodedRows(3000)).isEqualTo(limit == 0 ? 0 : 3000);
    }
}

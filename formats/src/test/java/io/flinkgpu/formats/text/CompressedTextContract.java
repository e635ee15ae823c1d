package io.flinkgpu.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import io.flinkgpu.formats.files.FileReadException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compressed text is expanded as Flink expands it, and then decoded as any other. */
abstract class CompressedTextContract extends TextScanHarness {
    static final String COLUMNS = "i INT, s STRING";
    static final String IGNORE = "ignore-parse-errors=true";

    @ParameterizedTest
    @CsvSource({
        "csv, a.gz", "csv, a.csv.gzip", "csv, a.tgz", "csv, a.deflate", "csv, a.bz2",
        "json, a.gz", "json, a.gzip", "json, a.deflate", "json, a.bz2", "json, a.zst"
    })
    void decodesWhatFlinkExpands(String format, String name) throws IOException {
        write(name, lines(format, 2000).strip());
        assertDecoded(scan(COLUMNS, format));
    }

    @ParameterizedTest
    @CsvSource({"csv, a.zst", "json, a.tgz"})
    void expandsNothingThatFlinkDoesNot(String format, String name) throws IOException {
        Files.writeString(folder.resolve(name), lines(format, 500));
        assertDecoded(scan(COLUMNS, format));
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void decodesMembersThatEndAnywhere(String format) throws IOException {
        String text = lines(format, 3000);
        ByteArrayOutputStream members = new ByteArrayOutputStream();
        Random random = new Random(1);
        for (int at = 0; at < text.length(); ) {
            int end = Math.min(text.length(), at + random.nextInt(4) * random.nextInt(1000));
            members.write(compress("gz", text.substring(at, end)));
            at = end;
        }
        Files.write(folder.resolve("a.gz"), members.toByteArray());
        assertThat(assertSame(scan(COLUMNS, format))).isEqualTo(3000);
        assertThat(hostRows).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void decodesFilesOfAllSizesSideBySide(String format) throws IOException {
        Random random = new Random(2);
        for (int file = 0; file < 40; file++) {
            write(file + ".gz", lines(format, random.nextInt(4) * random.nextInt(300)));
        }
        Files.writeString(folder.resolve("plain"), lines(format, 700));
        context.failAllocations(1, 0.2);
        assertDecoded(scan(COLUMNS, format));
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void leavesOnlyOddAndLongRowsToFlink(String format) throws IOException {
        Random random = new Random(3);
        StringBuilder text = new StringBuilder();
        for (int part = 0; part < 30; part++) {
            text.append(part % 2 == 0 ? "i,s\n" : line(format, 7, "x".repeat(random.nextInt(9000))))
                    .append(lines(format, 300));
        }
        write("a.gz", text.toString());
        write("b.gz", text + "i,s");
        assertSame(scan(COLUMNS, format, IGNORE));
        assertThat(hostRows).as("a block for each odd row at most").isBetween(30L, 61L * 25);
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void namesADamagedFile(String format) throws IOException {
        byte[] whole = compress("gz", lines(format, 3000));
        byte[] wrongChecksum = whole.clone();
        wrongChecksum[whole.length - 6] ^= 1;
        write("sound.gz", lines(format, 3000));
        for (byte[] damaged :
                new byte[][] {
                    new byte[0],
                    Arrays.copyOf(whole, whole.length / 2),
                    Arrays.copyOf(whole, whole.length - 3),
                    wrongChecksum,
                    lines(format, 10).getBytes(UTF_8)
                }) {
            Files.write(folder.resolve("damaged.gz"), damaged);
            assertThatThrownBy(() -> read(scan(COLUMNS, format, IGNORE)))
                    .isInstanceOf(FileReadException.class)
                    .hasMessageContaining("damaged.gz: expanding it failed");
        }
    }

    static String lines(String format, int rows) {
        return IntStream.range(0, rows)
                .mapToObj(row -> line(format, row, "text " + row * 7))
                .collect(Collectors.joining());
    }

    static String line(String format, int number, String text) {
        return format.equals("csv")
                ? number + ",\"" + text + "\nmore\"\n"
                : "{\"i\":" + number + ",\"s\":\"" + text + "\"}\n";
    }

    void write(String name, String text) throws IOException {
        Files.write(folder.resolve(name), compress(name, text));
    }

    private static byte[] compress(String name, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out =
                switch (name.substring(name.lastIndexOf('.') + 1)) {
                    case "deflate" -> new DeflaterOutputStream(bytes);
                    case "bz2" -> new BZip2CompressorOutputStream(bytes);
                    case "zst" -> new ZstdOutputStream(bytes);
                    default -> new GZIPOutputStream(bytes);
                }) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}

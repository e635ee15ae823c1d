package io.flinkgpu.formats.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.TestTables;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink's reader takes the odd rows of a CSV file, and the decoder the rows around them. */
abstract class OddCsvContract extends TextScanHarness {
    private static final String COLUMNS = "i INT, s STRING, u STRING";
    private static final String IGNORE = "ignore-parse-errors=true";

    /** Loads of 32 KB and blocks of 4 KB. */
    private static final long LARGER_BATCH_BYTES = 128 << 10;

    /** The text, how many rows Flink makes of it, and the options that it needs. */
    static Stream<Arguments> oddRows() {
        return Stream.of(
                Arguments.of("i,s,u\n", 1, IGNORE),
                Arguments.of("\n", 1, IGNORE),
                Arguments.of("\r\n\r\n", 2, IGNORE),
                Arguments.of("1,short\n", 1, IGNORE),
                Arguments.of("1,a,b,long\n", 0, IGNORE),
                Arguments.of("1,a,b,\"long\n2,a,b\n\"\n", 0, IGNORE),
                Arguments.of("1,a,b,long\n", 1, "ignore-trailing-unmappable=true"),
                Arguments.of("1,a,b,\n", 0, IGNORE + " allow-trailing-comma=false"),
                Arguments.of("1,short\n", 0, IGNORE + " fail-on-missing-columns=true"),
                Arguments.of("\n# an \"open quote\n  # more\n", 0, "allow-comments=true"),
                Arguments.of("1,a\\\n2,b\n", 1, "escape-character=\\"),
                Arguments.of("1,\"a\\\"\n2,a,b\n\",b\n", 1, "escape-character=\\"),
                Arguments.of("1, \"a\n2,a,b\n\" ,b\n", 1, "trim-spaces=true"),
                Arguments.of("1,5\" disk,b\n", 1, ""),
                Arguments.of("1,\"a\"x\"\n2,a,b\n\"\n", 0, IGNORE),
                Arguments.of("1,\"a\n\"\"quoted\"\"\n2,a,b\n\",b\n", 1, ""),
                Arguments.of("1,a,b\r2,a,b\n", 2, ""),
                Arguments.of("\uFEFF1,a,b\n", 1, IGNORE),
                Arguments.of("\0,a,b\n", 1, IGNORE),
                Arguments.of("+1,a,b\n", 1, ""));
    }

    @ParameterizedTest
    @MethodSource("oddRows")
    void leavesOnlyOddRowsToFlinkAndCutsNoBatch(String odd, int rows, String options)
            throws IOException {
        useBatchesOf(LARGER_BATCH_BYTES);
        write(("\uFEFF" + plain(50) + (odd + plain(97)).repeat(40)).getBytes(UTF_8));
        TextScan scan = csv(options);
        context.failAllocations(1, 0.1);

        assertThat(assertSame(scan)).isEqualTo(50 + 40 * (rows + 97));
        assertThat(hostRows).isEqualTo(40L * rows);
        assertThat(batches(scan)).as("the loads of 60 KB").isLessThanOrEqualTo(3);
    }

    @Test
    void givesManyFilesWithHeadersAsOneBatch() throws IOException {
        useBatchesOf(LARGER_BATCH_BYTES);
        for (int file = 0; file < 50; file++) {
            Files.writeString(
                    folder.resolve("part" + file),
                    ("\uFEFFi,s,u\n" + plain(20 + file % 3) + "\n").replace("\n", "\r\n"));
        }
        assertSame(csv(IGNORE));
        assertThat(hostRows).isEqualTo(100);
        assertThat(batches(csv(IGNORE))).isEqualTo(1);
        assertSame(scan(TestTables.rowType(COLUMNS), List.of(), TestTables.options("csv", IGNORE)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void decodesLineBreaksInQuotes(int columns) throws IOException {
        List<String> pieces =
                List.of("\n", "\r\n", "\r", "\n\n", "word", ",", "x\"\"", "\n7,a,b\n", "\n#", "é");
        Random random = new Random(columns);
        StringBuilder text = new StringBuilder();
        for (int row = 0; row < 3000; row++) {
            text.append(columns == 1 ? "" : row + ",");
            text.append('"').append(soup(random, pieces, 8)).append('"');
            text.append(columns == 1 ? "" : ",\"\n\"").append(row % 2 == 0 ? "\n" : "\r\n");
        }
        write(text.toString().strip().getBytes(UTF_8));
        assertDecoded(scan(columns == 1 ? "s STRING" : COLUMNS, "csv"));
    }

    @Test
    void decodesRowsThatEndWithADelimiter() throws IOException {
        write("1,a,b,\n2,a,\"b\",\r\n3,,,\n4,a,b\n".repeat(300).concat("5,a,b,").getBytes(UTF_8));
        assertDecoded(csv(""));
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 100, 250, 300, 2000})
    void takesNoLineInACellForARow(int lines) throws IOException {
        String cell = "1,\"opens\n" + plain(lines).replace("\"", "") + "\",u\n";
        write((plain(150) + cell + plain(150) + cell + cell + plain(100)).getBytes(UTF_8));
        assertThat(assertSame(csv(""))).isEqualTo(403);
        assertThat(hostRows).isLessThanOrEqualTo(3);
    }

    @Test
    void leavesTheRestToFlinkAfterAQuoteThatNeverCloses() throws IOException {
        write((plain(500) + "1,\"opens\n" + plain(900).replace("\"", "")).getBytes(UTF_8));
        assertDecoded(csv(IGNORE));
        assertThat(assertSameOrRefused(csv(""), "table", "")).isEqualTo(-1);
    }

    @Test
    void leavesTheRestToFlinkAfterACellThatJacksonGivesUpOn() throws IOException {
        useBatchesOf(4 << 20);
        String lines = "2,inner," + "x".repeat(100_000) + "\n";
        write((plain(10) + "1,\"" + lines.repeat(205) + "\",u\n" + plain(10)).getBytes(UTF_8));
        int rows = assertSame(csv(IGNORE));
        assertThat(rows).as("with the lines after Jackson's limit").isGreaterThan(22);
        assertThat(decodedRows(rows)).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void leavesOtherEncodingsToFlink(String encoding) throws IOException {
        write(plain(600).getBytes(Charset.forName(encoding)));
        assertThat(assertSame(csv(""))).isEqualTo(600);
        assertThat(hostRows).isEqualTo(600);
    }

    @Test
    void agreesOnEveryStartAndEndOfAFile() throws IOException {
        byte[] text = ("\uFEFF" + plain(60) + "é,\"😀\n\",b\r\n\n€").getBytes(UTF_8);
        for (int length = 0; length <= text.length; length += length == 20 ? text.length - 50 : 1) {
            write(Arrays.copyOf(text, length));
            for (String options : List.of(IGNORE, IGNORE + " allow-comments=true")) {
                assertSameOrRefused(csv(options), "table", length + " bytes, " + options);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void agreesWithFlinkOnRandomTextAmongPlainRows(boolean ignore) throws IOException {
        // Each character stands for a byte.
        List<String> pieces =
                Stream.concat(
                                Stream.of("\"", "\"", "\"\"", ",", ",", ",\"", "\",", "\n", "\n")
                                        .flatMap(piece -> Stream.of(piece, piece)),
                                Stream.of(
                                        "\r", "\r\n", " ", "\t", "#", "\\", "1", "a", "\0", "é",
                                        "😀", "\uFEFF", "3,a,b\n"))
                        .map(piece -> new String(piece.getBytes(UTF_8), ISO_8859_1))
                        .toList();
        List<String> broken =
                List.of(
                        "\u00c0\u00a2",
                        "\u00e0\u0080\u008a",
                        "\u00e2",
                        "\u00ed\u00a0\u0080",
                        "\u0080");
        Random random = new Random(Boolean.hashCode(ignore));
        long rows = 0;
        long decoded = 0;
        for (int round = 0; round < 4 * MUTATIONS; round++) {
            List<String> options = new ArrayList<>(List.of("ignore-parse-errors=" + ignore));
            Stream.of(
                            "allow-comments",
                            "trim-spaces",
                            "ignore-trailing-unmappable",
                            "allow-trailing-comma",
                            "fail-on-missing-columns",
                            "empty-string-as-null")
                    .forEach(option -> options.add(option + "=" + random.nextBoolean()));
            options.add(
                    List.of(
                                    "escape-character=\\",
                                    "escape-character=\\",
                                    "disable-quote-character=true",
                                    "null-literal=a")
                            .get(random.nextInt(4)));
            StringBuilder text = new StringBuilder();
            for (int part = ignore ? 6 : 1; part > 0; part--) {
                text.append(plain(random.nextInt(90)).replace("\"", ""))
                        .append(ignore ? "" : "1,a,")
                        .append(soup(random, pieces, ignore ? 10 : 4))
                        .append(
                                random.nextInt(60) == 0
                                        ? broken.get(random.nextInt(broken.size()))
                                        : "")
                        .append(random.nextInt(4) == 0 ? "" : "\n");
            }
            write((text + plain(random.nextInt(3) * 40)).getBytes(ISO_8859_1));
            hostRows = 0;
            int read =
                    assertSameOrRefused(
                            csv(String.join(" ", options)), "table", "round " + round + options);
            rows += Math.max(0, read);
            decoded += read < 0 ? 0 : decodedRows(read);
        }
        assertThat(rows).isGreaterThan(40L * MUTATIONS);
        assertThat(decoded).isGreaterThan(rows * 85 / 100);
    }

    private static String soup(Random random, List<String> pieces, int most) {
        return random.ints(random.nextInt(most + 1), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    }

    static String plain(int rows) {
        return IntStream.range(0, rows)
                .mapToObj(row -> row + ",\"s " + row + "\",uu\n")
                .collect(Collectors.joining());
    }

    void write(byte[] text) throws IOException {
        Files.write(folder.resolve("table"), text);
    }

    TextScan csv(String options) {
        return scan(COLUMNS, "csv", options.isEmpty() ? new String[0] : options.split(" "));
    }
}

package io.flinkgpu.formats.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.TestTables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever the text, a scan with a decoder gives the rows of Flink's reader, or fails as it does.
 */
abstract class TextScanContract extends TextScanHarness {
    private static final RowType MIXED =
            TestTables.rowType(
                    "i INT, s STRING, x DOUBLE, m DECIMAL(6, 2), b BOOLEAN, d DATE, t TIMESTAMP(3), u STRING");
    private static final List<String> EDITS =
            List.of(
                    "",
                    "",
                    " ",
                    "\t",
                    "\n",
                    "\n\n",
                    "\r",
                    "\r\n",
                    ",",
                    ";",
                    "\"",
                    "\"\"",
                    "'",
                    "\\",
                    "\\n",
                    "#",
                    "\n#",
                    "-",
                    "+",
                    ".",
                    "e",
                    "E5",
                    "0",
                    "9",
                    "99999999999",
                    "\0",
                    "\uFEFF",
                    "\n\uFEFF",
                    "é",
                    "😀",
                    "null",
                    "NULL",
                    "NaN",
                    "Z",
                    "T",
                    ":",
                    "{",
                    "}",
                    "[",
                    "]",
                    "\\" + "ud83d",
                    "\\" + "u00e9",
                    ",\"i\":7",
                    "{\"i\":[1,{}]}");

    static Stream<Arguments> plainValues() {
        return Stream.of(
                Arguments.of("BOOLEAN", "true|false|TRUE|False"),
                Arguments.of("TINYINT", "0|-128|127|007|-0"),
                Arguments.of("SMALLINT", "-32768|32767"),
                Arguments.of("INT", "-2147483648|2147483647|5"),
                Arguments.of("BIGINT", "-9223372036854775808|9223372036854775807|0"),
                Arguments.of(
                        "DOUBLE", "0.1|-0.0|-0|12|123456789.12345|0.00000000000001|4.35|-1.15"),
                Arguments.of("FLOAT", "0.1|-2.5|1677721|0.000003|-0"),
                Arguments.of("DECIMAL(5, 2)", "999.99|-0.01|0|7|1.5|1E+2|15e-1"),
                Arguments.of("DECIMAL(18, 0)", "999999999999999999|-1"),
                Arguments.of("DECIMAL(2, 2)", "0.99|0"),
                Arguments.of(
                        "DECIMAL(38, 10)",
                        "999999999999999999999999999.9999999999|-1.5|9999999999999999999999999999"),
                Arguments.of("DATE", "1583-01-01|1969-12-31|2024-02-29|9999-12-31"),
                Arguments.of(
                        "TIMESTAMP(3)",
                        "1583-01-01 00:00:00|1969-12-31 23:59:59.5|2024-02-29 12:34:56.123456789|9999-12-31 23:59:59.999"),
                Arguments.of(
                        "TIMESTAMP_LTZ(6)", "1970-01-01 00:00:00Z|2024-02-29 12:34:56.000001Z"),
                Arguments.of("STRING", "a| padded |héllo 😀|null|NA|#x||1.50"),
                Arguments.of("CHAR(2)", "a|abc"));
    }

    @ParameterizedTest
    @MethodSource("plainValues")
    void decodesPlainCsv(String type, String values) throws IOException {
        assertDecoded(
                table(
                        "csv",
                        "k INT, v " + type,
                        lines(values, value -> "1," + value + "\n2,\"" + value + "\"\r\n")));
    }

    @ParameterizedTest
    @MethodSource("plainValues")
    void decodesPlainJson(String type, String values) throws IOException {
        String text =
                lines(
                        values,
                        value ->
                                "{\"v\":\""
                                        + value
                                        + "\"}\n"
                                        + (value.matches(
                                                        "true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?")
                                                ? "{ \"k\" : 1, \"v\": " + value + " }\r\n"
                                                : ""));
        assertDecoded(table("json", "k INT, v " + type, text + "{\"v\":null}\n{\"k\":3}"));
    }

    @Test
    void readsLongFloatsExactly() throws IOException {
        assertSame(
                table(
                        "csv",
                        "x DOUBLE, f FLOAT",
                        lines(
                                "0.30000000000000004|1e23|4.9E-324|1.7976931348623157E308|1.00000017881393421514957253748434595763683319091796875|1e999",
                                value -> value + "," + value + "\n")));
    }

    @Test
    void decodesQuotesAndEscapes() throws IOException {
        assertDecoded(
                table(
                        "csv",
                        "a STRING, b STRING",
                        "\"x,\"\"y\"\"\",\"\"\n,\n\"\"\"\",a\tb\nlast,\"\"\"\"\"\""));
        assertDecoded(
                table(
                        "json",
                        "a STRING",
                        "{\"a\":\"\\\"\\\\\\/\\b\\f\\n\\r\\t "
                                + "\\"
                                + "u00e9"
                                + "\\"
                                + "ud83d"
                                + "\\"
                                + "ude00\"}\n"));
    }

    @Test
    void decodesJsonWithBlankLinesAndOtherFields() throws IOException {
        assertDecoded(
                table(
                        "json",
                        "a INT, never STRING",
                        "\n{\"z\":[1,{\"a\":\"x\"}],\"a\":1}\n\r\n{}\n{\"z\":{\"a\":null},\"a\":2}\n{\"z\":\"s\"}\n\n"));
    }

    /** The shortest names leave the values that replace a line no byte to spare. */
    @Test
    void decodesJsonOfEveryLengthInAnyOrder() throws IOException {
        List<String> pieces =
                List.of(
                        "x",
                        "x",
                        "x",
                        "x",
                        "é",
                        "😀",
                        "\\n",
                        "\\\\",
                        "\\" + "u0041",
                        "\\" + "u20ac");
        List<String> names = new ArrayList<>(List.of("a", "b", "c", "z"));
        Random random = new Random(1);
        StringBuilder text = new StringBuilder();
        for (int row = 0; row < 3000; row++) {
            Collections.shuffle(names, random);
            StringJoiner line = new StringJoiner(",", "{", "}\n");
            for (String name : names.subList(0, random.nextInt(names.size() + 1))) {
                String value =
                        random.ints(random.nextInt(20), 0, row % 2 == 0 ? 1 : pieces.size())
                                .mapToObj(pieces::get)
                                .collect(Collectors.joining("", "\"", "\""));
                List<String> values = List.of(value, value, "7", "1234567890", "null");
                line.add("\"" + name + "\":" + values.get(random.nextInt(values.size())));
            }
            text.append(line);
        }
        assertDecoded(table("json", "a STRING, b STRING, c STRING", text.toString()));
    }

    @ParameterizedTest
    @CsvSource({"20, 2000", "500, 0"})
    void leavesSparseJsonToFlinkOnlyIfOneBlockIsTooWide(int columns, long decoded)
            throws IOException {
        String declaration =
                IntStream.range(0, columns)
                        .mapToObj(i -> "c" + i + " INT")
                        .collect(Collectors.joining(", "));
        String text =
                IntStream.range(0, 2000)
                        .mapToObj(i -> "{\"c" + i % 10 + "\":" + i % 7 + "}\n")
                        .collect(Collectors.joining());
        assertThat(decodedRows(assertSame(table("json", declaration, text)))).isEqualTo(decoded);
    }

    @Test
    void honoursOptions() throws IOException {
        assertDecoded(
                table(
                        "csv",
                        "a INT, b STRING",
                        "1;'x;y'\n\\N;\\N\n2;'\\N'\n3;\"\n",
                        "field-delimiter=;",
                        "quote-character='",
                        "null-literal=\\N"));
        assertDecoded(
                table(
                        "csv",
                        "a INT, b STRING",
                        "1\t\"x\"\n2\t\"\n",
                        "field-delimiter=\\t",
                        "disable-quote-character=true"));
        assertDecoded(
                table(
                        "csv",
                        "a INT, b STRING, c BOOLEAN",
                        ",,\n1,\"\",true\n",
                        "empty-string-as-null=true"));
        assertDecoded(
                table("csv", "a INT, b STRING, c DATE", ",,\n1,x,\n", "ignore-parse-errors=true"));
        assertDecoded(table("csv", "a INT, b STRING", ",\n1,x\n", "null-literal="));
        assertDecoded(
                table(
                        "json",
                        "t TIMESTAMP(3)",
                        "{\"t\":\"2024-02-29T01:02:03.4\"}\n",
                        "timestamp-format.standard=ISO-8601",
                        "fail-on-missing-field=true"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void decodesManyFilesAndLoads(String format) throws IOException {
        for (int file = 0; file < 12; file++) {
            String text = mixed(format, file % 4 == 0 ? 300 : file % 3);
            Files.writeString(folder.resolve("part" + file), file % 2 == 0 ? text.strip() : text);
        }
        context.failAllocations(1, 0.2);
        assertDecoded(scan(MIXED, List.of("t", "s", "i"), TestTables.options(format)));
        assertThat(read(scan(MIXED, List.of(), TestTables.options(format)))).hasSize(909);
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void leavesOnlyALineThatIsLongerThanALoadToFlink(String format) throws IOException {
        Files.writeString(
                folder.resolve("a"),
                mixed(format, 100)
                        + mixed(format, 1).replace("ü", "ü".repeat(9000))
                        + mixed(format, 100));
        assertThat(assertSame(scan(MIXED, MIXED.getFieldNames(), TestTables.options(format))))
                .isEqualTo(201);
        assertThat(hostRows).isEqualTo(1);
    }

    @Test
    void readsOddJsonLinesAsFlinkDoes() throws IOException {
        String text =
                "[{\"i\":1},null,{\"i\":2}]\r\n\r\n \nnull\n{\"i\":3}\r{\"i\":4}\n{\"i\":5}\r";
        int rows = assertSame(table("json", "i INT", text, "ignore-parse-errors=true"));
        assertThat(hostRows).isEqualTo(rows);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "csv",
                "csv ignore-parse-errors=true",
                "csv ignore-parse-errors=true trim-spaces=true allow-comments=true null-literal=NULL",
                "csv ignore-parse-errors=true escape-character=\\ empty-string-as-null=true",
                "json",
                "json ignore-parse-errors=true",
                "json fail-on-missing-field=true"
            })
    void agreesWithFlinkOnDamagedText(String settings) throws IOException {
        String[] words = settings.split(" ");
        Configuration options =
                TestTables.options(words[0], Arrays.copyOfRange(words, 1, words.length));
        Random random = new Random(settings.hashCode());
        for (int round = 0; round < MUTATIONS; round++) {
            String text = mixed(words[0], round % 10 == 0 ? 90 : 3);
            int at = random.nextInt(text.length());
            text =
                    text.substring(0, at)
                            + EDITS.get(random.nextInt(EDITS.size()))
                            + text.substring(Math.min(text.length(), at + random.nextInt(3)));
            // Latin-1 makes bytes that are no UTF-8.
            Files.write(
                    folder.resolve("damaged"),
                    text.getBytes(
                            round % 25 == 7 && !settings.contains("ignore")
                                    ? StandardCharsets.ISO_8859_1
                                    : StandardCharsets.UTF_8));
            TextScan scan =
                    scan(
                            MIXED,
                            MIXED.getFieldNames().stream()
                                    .filter(name -> random.nextInt(4) > 0)
                                    .toList(),
                            options);
            String input =
                    scan.stock().parsed()
                            + " of "
                            + text.substring(
                                    Math.max(0, at - 150), Math.min(text.length(), at + 150));
            assertSameOrRefused(scan, "damaged", input);
        }
    }

    private static String mixed(String format, int rows) {
        String line =
                format.equals("csv")
                        ? "%d,\"ü, %1$d\",-%1$d.5,%1$d.25,true,2024-02-%2$02d,2024-01-%2$02d 23:59:00.5,u\n"
                        : "{\"i\":%d,\"s\":\"ü\\n%1$d\",\"x\":-%1$d.5,\"m\":%1$d.25,\"b\":true,\"d\":\"2024-02-%2$02d\",\"t\":\"2024-01-%2$02d 23:59:00.5\",\"u\":null}\n";
        return IntStream.range(0, rows)
                .mapToObj(row -> String.format(Locale.ROOT, line, row, 29 - row % 29))
                .collect(Collectors.joining());
    }

    private static String lines(String values, UnaryOperator<String> line) {
        return Arrays.stream(values.split("\\|", -1)).map(line).collect(Collectors.joining());
    }

    private TextScan table(String format, String declaration, String text, String... options)
            throws IOException {
        Files.writeString(folder.resolve("table"), text);
        return scan(declaration, format, options);
    }
}

package io.flinkgpu.formats.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.text.json.JsonLoad;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.JsonRowDataSerializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Arrays and objects in JSON lines become the rows, arrays and maps of Flink's reader. */
abstract class NestedJsonContract extends TextScanHarness {
    private static final String COLUMNS =
            "id INT, r ROW<a INT, s STRING, q ROW<d DATE, x DOUBLE>>, l ARRAY<ROW<a INT, t ARRAY<STRING>>>, m MAP<STRING, DECIMAL(5, 1)>";
    private static final String LINE =
            "{'id':1,'r':{'a':2,'s':'t\\n','q':{'d':'2024-02-29','x':1.5}},'l':[{'a':3,'t':['u',null]},null],'m':{'k':1.5,'\\u00e9':null}}";
    private static final List<String> EDITS =
            List.of(
                    "",
                    "\"",
                    ",",
                    ":",
                    "[",
                    "]",
                    "{",
                    "}",
                    " ",
                    "\\",
                    "7",
                    "a",
                    "null",
                    "[]",
                    "{}",
                    "\"a\":1,",
                    "\"k\":2,",
                    "é");

    @Override
    List<List<Object>> stockRows(TextScan scan) throws IOException {
        return NestedTables.stockRows(scan.stock());
    }

    @Override
    List<List<Object>> read(TextScan scan) {
        return NestedTables.read(scan, open(scan), context);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void decodesRandomTypes(int seed) throws Exception {
        useBatchesOf(256 << 10);
        RandomNested random =
                new RandomNested(
                        seed,
                        List.of(
                                SampleType.BOOLEAN,
                                SampleType.TINYINT,
                                SampleType.BIGINT,
                                SampleType.DECIMAL_7,
                                SampleType.CHAR),
                        true);
        RowType type = NestedTables.type(random, 5, JsonLoad::supports);
        write(type, random.rows(type.getChildren(), 500));

        assertPlain(scan(type, type.getFieldNames(), TestTables.options("json")));
    }

    @Test
    void decodesTimestamps() throws Exception {
        RowType type = NestedTables.TIMESTAMPS;
        write(type, NestedTables.timestampRows());

        assertPlain(scan(type, type.getFieldNames(), TestTables.options("json")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                LINE,
                "{}",
                "{'r':{},'l':[],'m':{}}",
                "{'r':null,'l':[{},{'t':[]}],'m':{'':null}}",
                "{ 'l' : [ { 'other' : [ { 'a' : 1 } ] , 't' : [ 1.50 , true , '\\ud83d\\ude00' ] } ] , 'r' : { 'a' : '7' , 'A' : 1 } }",
                "{'m':{'é':1,'\\\\':2,'\\u4e2d':3,'😀':4,'a\\/b':5,'\\ud83d\\ude01':6}}"
            })
    void decodesPlainLines(String line) throws IOException {
        write(line, line, line);

        assertPlain(scan(COLUMNS, "json"));
    }

    @Test
    void ordersTheEntriesOfMapsAsFlinkDoes() throws IOException {
        useBatchesOf(1 << 20);
        write(
                IntStream.range(0, 120)
                        .mapToObj(
                                size ->
                                        IntStream.range(0, size)
                                                .mapToObj(key -> "'key" + key * size + "':" + key)
                                                .collect(Collectors.joining(",", "{'m':{", "}}")))
                        .toArray(String[]::new));

        assertPlain(scan("m MAP<STRING, INT>", "json"));
        assertPlain(scan("m MULTISET<STRING>", "json"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'r':{'a':1,'a':2,'s':'x','q':{}}}",
                "{'r':{'\\u0061':1}}",
                "{'r':{'s':{'an':'object'}}}",
                "{'r':{'a':1.9}}",
                "{'r':{'a':'\\u0031'}}",
                "{'r':[]}",
                "{'r':'text'}",
                "{'l':{}}",
                "{'l':[1]}",
                "{'m':{'k':1,'k':2}}",
                "{'m':{'k':1,'\\u006b':2}}",
                "{'m':{'k':1.55}}"
            })
    void leavesOddLinesToFlink(String line) throws IOException {
        write(LINE, line);

        assertSameOrRefused(scan(COLUMNS, "json"), "lines", line);
        hostRows = 0;
        int rows =
                assertSameOrRefused(
                        scan(COLUMNS, "json", "ignore-parse-errors=true"), "lines", line);

        assertThat(hostRows).isPositive().isEqualTo(rows);
    }

    @Test
    void leavesAHugeArrayToFlink() throws IOException {
        useBatchesOf(128 << 20);
        String element = "'" + "x".repeat(1 << 16) + "',";
        write("{'l':['a']}", "{'l':[" + element.repeat(257) + "'last'],'id':2}", "{'id':3}");
        TextScan scan = scan("l ARRAY<STRING>, id INT", "json");

        NestedTables.assertSame(scan.stock().fileType(), read(scan), stockRows(scan));
        assertThat(hostRows).isPositive();
    }

    @Test
    void failsOnAMissingFieldIfTheTableSaysSo() throws IOException {
        TextScan scan = scan("r ROW<a INT, b INT>", "json", "fail-on-missing-field=true");
        write("{'r':{'a':1,'b':null}}", "{'r':null}");
        assertPlain(scan);

        write("{'r':{'a':1}}");
        assertThat(assertSameOrRefused(scan, "lines", "a missing field")).isNegative();
    }

    @Test
    void keepsOnlyTheUsedFieldsButChecksAll() throws IOException {
        String used =
                "id INT, r ROW<q ROW<x DOUBLE>>, l ARRAY<ROW<t ARRAY<STRING>>>, m MAP<STRING, DECIMAL(5, 1)>";
        TextScan whole = scan(COLUMNS, "json");
        TextScan scan =
                new TextScan(
                        NestedTables.using(whole.stock(), TestTables.rowType(used)),
                        whole.format());
        write(LINE.replaceAll("'a':\\d,|'s':'t..',|'d':'.{10}',", ""));
        List<List<Object>> expected = stockRows(whole);

        write(LINE);
        assertThat(read(scan)).isEqualTo(expected);

        write(LINE.replace("2024-02-29", "never"));
        assertThat(assertSameOrRefused(scan, "lines", "a bad date")).isNegative();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ignore-parse-errors=false",
                "ignore-parse-errors=true",
                "fail-on-missing-field=true"
            })
    void agreesWithFlinkOnDamagedLines(String option) throws IOException {
        Random random = new Random(option.length());
        int decoded = 0;
        for (int round = 0; round < MUTATIONS; round++) {
            int at = random.nextInt(LINE.length());
            String line =
                    LINE.substring(0, at)
                            + EDITS.get(random.nextInt(EDITS.size()))
                            + LINE.substring(Math.min(LINE.length(), at + random.nextInt(3)));
            write(LINE, line, LINE);
            long before = hostRows;

            decoded +=
                    assertSameOrRefused(scan(COLUMNS, "json", option), "lines", line) > 0
                                    && hostRows == before
                            ? 1
                            : 0;
        }
        assertThat(decoded).isPositive();
    }

    private void assertPlain(TextScan scan) throws IOException {
        List<List<Object>> rows = read(scan);

        assertThat(rows).isNotEmpty();
        NestedTables.assertSame(scan.stock().fileType(), rows, stockRows(scan));
        assertThat(hostRows).as("rows left to Flink; the log tells why").isZero();
    }

    /** Single quotes stand for double ones. */
    private void write(String... lines) throws IOException {
        Files.write(
                folder.resolve("lines"),
                Stream.of(lines).map(line -> line.replace("'", "\"")).toList());
    }

    private void write(RowType type, List<RowData> rows) throws Exception {
        JsonRowDataSerializationSchema json =
                new JsonRowDataSerializationSchema(
                        type,
                        TimestampFormat.SQL,
                        JsonFormatOptions.MapNullKeyMode.FAIL,
                        "",
                        true,
                        false);
        json.open(null);
        Files.write(
                folder.resolve("lines"),
                rows.stream()
                        .map(row -> new String(json.serialize(row), StandardCharsets.UTF_8))
                        .toList());
    }
}

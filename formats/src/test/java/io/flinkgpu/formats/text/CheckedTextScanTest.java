package io.flinkgpu.formats.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The GPU's route without a GPU. A decoder that knows only the plainest spellings stands in for
 * cuDF.
 */
class CheckedTextScanTest extends TextScanContract {
    private long decoded;
    private int mostRows = Integer.MAX_VALUE;

    @Override
    TestContext newContext() {
        return TestContext.of(new HostEngine(1L << 30), BATCH_BYTES);
    }

    @Override
    long decodedRows(long read) {
        return decoded;
    }

    @Override
    FileScan.Reader open(TextScan scan) {
        ByteDecoder lines =
                TestTables.decoder(
                        context,
                        (bytes, types) ->
                                unlessTooMany(
                                        Arrays.stream(
                                                        new String(bytes, StandardCharsets.UTF_8)
                                                                .split("\r?\n"))
                                                .filter(line -> !line.isEmpty())
                                                .map(line -> row(scan, line))
                                                .toList()),
                        rows -> decoded += rows);
        return new TextSplitReader(
                scan,
                context,
                new TextDecoder() {
                    private Column lastCells;

                    @Override
                    public Body allocate(long bytes) {
                        return lines.allocate(bytes);
                    }

                    @Override
                    public Batch convert(Batch cells, List<LogicalType> types) {
                        List<List<Object>> rows =
                                TestBatches.rows(context.engine(), cells).stream()
                                        .map(row -> values(row, types))
                                        .toList();
                        Batch batch = TestBatches.of(context.engine(), types, unlessTooMany(rows));
                        // An injected failure repeats the call.
                        decoded += cells.column(0) == lastCells ? 0 : rows.size();
                        lastCells = cells.column(0);
                        return batch;
                    }
                });
    }

    private List<List<Object>> unlessTooMany(List<List<Object>> rows) {
        if (rows.size() > mostRows) {
            throw new DeclinedException("the test says so", null);
        }
        return rows;
    }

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
        TextScan scan =
                new TextScan(
                        TestTables.scan(
                                folder,
                                TestTables.rowType("i INT"),
                                List.of("i"),
                                TestTables.options(format)),
                        TextFormat.of(format, Map.of()));
        assertThat(TestTables.read(scan, open(scan), context))
                .isEqualTo(TestTables.stockRows(scan.stock()));
        assertThat(decoded).isEqualTo(limit == 0 ? 0 : 3000);
    }

    private static List<Object> row(TextScan scan, String line) {
        Map<String, String> cells =
                csvCells((TextFormat.Csv) scan.format(), scan.stock().fileType(), line);
        return values(
                scan.stock().stored().stream().map(column -> cells.get(column.name())).toList(),
                scan.stock().storedTypes());
    }

    private static List<Object> values(List<?> cells, List<LogicalType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(
                        i ->
                                cells.get(i) == null
                                        ? null
                                        : value((String) cells.get(i), types.get(i)))
                .toList();
    }

    private static Map<String, String> csvCells(TextFormat.Csv csv, RowType type, String line) {
        String quote = String.valueOf(csv.quote());
        Matcher cell =
                Pattern.compile(
                                "\\G(?:Q((?:[^Q]|QQ)*+)Q|([^DQ]*))D"
                                        .replace("Q", quote)
                                        .replace("D", String.valueOf(csv.delimiter())))
                        .matcher(line + csv.delimiter());
        Map<String, String> cells = new HashMap<>();
        for (RowType.RowField field : type.getFields()) {
            assertThat(cell.find()).as(line).isTrue();
            String text =
                    cell.group(1) == null
                            ? cell.group(2)
                            : cell.group(1).replace(quote + quote, quote);
            cells.put(
                    field.getName(),
                    text.equals(csv.nullLiteral())
                                    || (text.isEmpty() && csv.readsEmptyAsNull(field.getType()))
                            ? null
                            : text);
        }
        assertThat(cell.find()).as(line).isFalse();
        return cells;
    }

    private static Object value(String text, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> text.length() == "true".length();
            case TINYINT -> Byte.valueOf(text);
            case SMALLINT -> Short.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> new BigDecimal(text).setScale(((DecimalType) type).getScale());
            case DATE -> LocalDate.parse(text);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> LocalDateTime.parse(text.replace(' ', 'T'));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Instant.parse(text.replace(' ', 'T'));
            default -> text;
        };
    }
}

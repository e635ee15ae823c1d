package io.flinkgpu.formats.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonRowDataDeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Tables with rows, arrays and maps. Their rows are compared as {@link RandomNested#plain} has
 * them.
 */
public final class NestedTables {
    /** What Flink's ORC format and cuDF's writers all take, in every sample value. */
    public static final List<SampleType> COMMON_LEAVES =
            List.of(
                    SampleType.BOOLEAN,
                    SampleType.TINYINT,
                    SampleType.SMALLINT,
                    SampleType.INT,
                    SampleType.BIGINT,
                    SampleType.FLOAT,
                    SampleType.DOUBLE,
                    SampleType.DATE,
                    SampleType.DECIMAL_7,
                    SampleType.DECIMAL_18,
                    SampleType.DECIMAL_38,
                    SampleType.STRING);

    /** Timestamps at every kind of place, for {@link #timestampRows}. */
    public static final RowType TIMESTAMPS =
            TestTables.rowType(
                    "a ARRAY<TIMESTAMP(6)>, id INT, r ROW<n INT, t TIMESTAMP(6), u TIMESTAMP(6)>, m MAP<STRING, ROW<s STRING, ts ARRAY<TIMESTAMP(6)>>>, t TIMESTAMP(6), never ARRAY<TIMESTAMP(6)>");

    /** NOT NULL at every kind of place, for {@link #requiredRows}. */
    public static final String REQUIRED =
            "r ROW<a INT NOT NULL, s STRING NOT NULL, q ROW<m DECIMAL(12, 2) NOT NULL, b BOOLEAN, l ARRAY<INT NOT NULL> NOT NULL> NOT NULL>,"
                    + " l ARRAY<ROW<m DECIMAL(5, 1) NOT NULL, s STRING NOT NULL>> NOT NULL, k MAP<STRING, BIGINT NOT NULL>";

    private NestedTables() {}

    /** So many nested columns, each of a type that passes the test. */
    public static RowType type(RandomNested random, int columns, Predicate<LogicalType> wanted) {
        return RowType.of(
                Stream.generate(() -> random.types(1).get(0))
                        .filter(wanted)
                        .limit(columns)
                        .toArray(LogicalType[]::new));
    }

    /** Flink's ORC format has no multisets. */
    public static boolean fitsOrc(LogicalType type) {
        return !LogicalTypeChecks.hasNested(type, part -> part.is(LogicalTypeRoot.MULTISET));
    }

    /** Rows from JSON objects, in which single quotes stand for double ones. */
    public static List<RowData> parse(RowType type, List<String> lines) {
        JsonRowDataDeserializationSchema json =
                new JsonRowDataDeserializationSchema(
                        type, InternalTypeInfo.of(type), false, false, TimestampFormat.ISO_8601);
        try {
            json.open(null);
            List<RowData> rows = new ArrayList<>();
            for (String line : lines) {
                rows.add(
                        json.deserialize(line.replace("'", "\"").getBytes(StandardCharsets.UTF_8)));
            }
            return rows;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    /** Times of several years, so with changes of the clocks between them. */
    public static List<RowData> timestampRows() {
        LocalDateTime start = LocalDateTime.parse("2023-01-01T00:00:00.000001");
        return parse(
                TIMESTAMPS,
                IntStream.range(0, 300)
                        .mapToObj(
                                n ->
                                        (n % 7 == 0
                                                        ? "{'never': []}"
                                                        : "{'a': ['%1$s', null, '%2$s'], 'r': {'t': '%2$s', 'u': '%1$s'}, 'm': {'k': {'ts': ['%1$s']}, 'l': null}, 't': '%2$s'}")
                                                .formatted(
                                                        start.plusHours(61L * n),
                                                        start.minusDays(n)))
                        .toList());
    }

    /** Only what may be NULL is. */
    public static List<RowData> requiredRows(int count) {
        return parse(
                TestTables.rowType(REQUIRED),
                IntStream.range(0, count)
                        .mapToObj(
                                n ->
                                        (n % 3 == 0
                                                        ? "{'l': []}"
                                                        : "{'r': {'a': %1$d, 's': 'w%2$d', 'q': {'m': -%1$d.25, 'l': [%2$d, 7]}}, 'l': [null, {'m': %2$d.5, 's': ''}], 'k': {'x': %1$d}}")
                                                .formatted(n, n % 5))
                        .toList());
    }

    /** The same scan, for a query that looks only at these fields of its first columns. */
    public static FlinkFormatScan using(FlinkFormatScan whole, RowType used) {
        List<ScanColumn> columns = new ArrayList<>(whole.columns());
        for (int i = 0; i < used.getFieldCount(); i++) {
            ScanColumn column = columns.get(i);
            columns.set(
                    i,
                    new ScanColumn(
                            column.name(),
                            column.type(),
                            column.origin(),
                            null,
                            used.getTypeAt(i),
                            1));
        }
        return new FlinkFormatScan(
                whole.table(), columns, whole.fileType(), whole.parsed(), whole.format());
    }

    /** What Flink's format reads, and then the name of each row's file. */
    public static List<List<Object>> stockRows(FlinkFormatScan scan) throws IOException {
        return TestTables.stockRows(scan, row -> RandomNested.plain(scan.storedTypes(), row));
    }

    /** What a scan of {@link TestTables#scan}'s columns gives. */
    public static List<List<Object>> read(
            FileScan scan, FileScan.Reader reader, TestContext context) {
        return TestTables.read(scan, reader, context, RandomNested::plainRows).stream()
                .map(NestedTables::withNameAsString)
                .toList();
    }

    private static List<Object> withNameAsString(List<Object> row) {
        List<Object> copy = new ArrayList<>(row);
        copy.set(row.size() - 1, row.get(row.size() - 1).toString());
        return copy;
    }

    /** Names the first value that differs, with its type. */
    public static void assertSame(
            RowType type, List<List<Object>> actual, List<List<Object>> expected) {
        assertThat(actual.size()).as("rows of %s", type).isEqualTo(expected.size());
        for (int row = 0; row < actual.size(); row++) {
            for (int column = 0; column < type.getFieldCount(); column++) {
                if (!Objects.equals(actual.get(row).get(column), expected.get(row).get(column))) {
                    assertThat(actual.get(row).get(column))
                            .as("row %d of %s", row, type.getFields().get(column))
                            .isEqualTo(expected.get(row).get(column));
                }
            }
        }
    }
}

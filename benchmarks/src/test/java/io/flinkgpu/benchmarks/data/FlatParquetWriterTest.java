package io.flinkgpu.benchmarks.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlatParquetWriterTest {
    private static final int ROWS = 300_002;
    private static final String SCHEMA =
            "message t { optional int32 few; optional int64 unique; optional int64 growing;"
                    + " optional binary names (STRING); optional binary texts (STRING);"
                    + " optional int32 late; }";
    private static final List<IntFunction<Object>> COLUMNS =
            List.of(
                    row -> row % 11 == 0 ? null : row % 7 - 3,
                    row -> row * -1_000_000_007L,
                    row -> row / 2L,
                    row -> row % 5 == 0 ? null : List.of("", "CÔTE", "a").get(row % 3),
                    row -> "é".repeat(row % 200) + row,
                    row -> row < 50_000 ? null : 1);

    @Test
    void duckDbReadsTheValuesAndFindsTheUsualEncodings(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("t.parquet");
        new FlatParquetWriter<Integer>(
                        MessageTypeParser.parseMessageType(SCHEMA),
                        (column, pages) -> row -> add(pages, COLUMNS.get(column).apply(row)))
                .write(file, IntStream.range(0, ROWS).iterator(), rows -> {});

        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
            for (int column = 0; column < COLUMNS.size(); column++) {
                assertThat(values(duckDb, "SELECT #%d FROM '%s'".formatted(column + 1, file)))
                        .isEqualTo(IntStream.range(0, ROWS).mapToObj(COLUMNS.get(column)).toList());
            }
            String metadata =
                    "SELECT concat_ws(' ', path_in_schema, dictionary_page_offset > 0,"
                            + " regexp_matches(encodings, 'PLAIN\\b'), stats_null_count,"
                            + " stats_min_value[:4], stats_max_value[:4]) FROM parquet_metadata('%s')";
            assertThat(values(duckDb, metadata.formatted(file)))
                    .containsExactly(
                            "few true false 27273 -3 3",
                            "unique true 0 -300 0",
                            "growing true true 0 0 1500",
                            "names true false 60001  a",
                            "texts true 0 0 éééé",
                            "late true true 50000 1 1");
        }
    }

    private static void add(ColumnChunkEncoder pages, Object value) {
        if (value instanceof Number number) {
            pages.add(number.longValue());
        } else if (value instanceof String text) {
            pages.add(text);
        } else {
            pages.addNull();
        }
    }

    private static List<Object> values(Connection duckDb, String query) throws SQLException {
        List<Object> values = new ArrayList<>();
        try (Statement statement = duckDb.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                values.add(result.getObject(1));
            }
        }
        return values;
    }
}

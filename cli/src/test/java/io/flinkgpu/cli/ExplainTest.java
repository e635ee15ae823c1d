package io.flinkgpu.cli;

import static io.flinkgpu.cli.Commands.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code explain} makes of whole scripts, whose tables need not exist yet. */
class ExplainTest {
    private static final String NUMBERS = "(VALUES (1, 'a'), (2, 'b'), (3, 'b')) AS v (n, s)";

    @TempDir Path folder;
    @TempDir Path reports;

    @Test
    void theNightlyPipelineGetsThePlansWithWhichItThenRuns() throws IOException {
        Path script = NightlyExample.deliver(folder);

        JsonNode explained = explain(0, script);
        assertThat(run(0, "explain", "--summary", script.toString()).lines())
                .hasSizeBetween(10, 40)
                .allMatch(line -> line.length() <= 100);
        assertThat(values(explained.at("/summary/statements"), "verdict"))
                .containsExactly("gpu", "partly", "partly", "flink", "flink");
        assertThat(values(explained.at("/summary/statements"), "basis"))
                .containsExactly("data", "stand-in", "stand-in", "stand-in", "stand-in");
        assertThat(values(explained.at("/summary/fallbacks"), "cause"))
                .anyMatch(cause -> cause.contains("format 'csv'"));

        Path profile = reports.resolve("profile.json");
        run(0, "sql", "--profile", "-o", profile.toString(), script.toString());
        JsonNode ran = new ObjectMapper().readTree(profile.toFile());
        for (int i = 0; i < 5; i++) {
            List<String> real = new ArrayList<>(operators(ran, i));
            if (i >= 3) {
                // Only a query that runs has the sink that sends its rows to the client.
                assertThat(real.remove(0)).isEqualTo("Sink");
            }
            assertThat(operators(explained, i)).isEqualTo(real);
        }
        assertThat(
                        explained.at("/statements/0/nodes/0/estimate/rows").asDouble()
                                / ran.at("/statements/0/nodes/1/measured/rows").asDouble())
                .as("the estimate of the deduplicated orders, against their number")
                .isBetween(0.5, 2.0);

        FileUtils.deleteDirectory(folder.resolve("nightly").toFile());
        JsonNode undelivered = explain(0, script);
        assertThat(values(undelivered.at("/summary/warnings"), "cause"))
                .filteredOn(cause -> cause.startsWith("the path"))
                .satisfiesExactly(
                        orders ->
                                assertThat(orders)
                                        .contains("raw/orders of raw_orders does not exist"),
                        customers ->
                                assertThat(customers)
                                        .contains("raw/customers of raw_customers does not exist"));
        assertThat(undelivered.get("statements"))
                .hasSize(5)
                .allSatisfy(
                        statement ->
                                assertThat(values(statement.get("nodes"), "name"))
                                        .contains("GpuScan"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc", "csv", "json"})
    void aPartitionThatTheScriptWritesIsScanned(String format) throws IOException {
        JsonNode report =
                explain(
                        0,
                        script(
                                """
            CREATE TABLE t (n INT, s STRING) PARTITIONED BY (s) WITH (FILES 'format' = '%s');
            CREATE TABLE twin WITH ('path' = 'file://FOLDER/t/') LIKE t;
            INSERT INTO t PARTITION (s = 'x') SELECT n FROM NUMBERS;
            INSERT OVERWRITE t PARTITION (s = 'x') SELECT n FROM NUMBERS;
            EXPLAIN INSERT INTO t PARTITION (s = 'y') SELECT n FROM NUMBERS;
            SELECT SUM(n) FROM twin WHERE s > 'w' AND n > 0;
            SELECT SUM(n) FROM t WHERE s = 'y';
            INSERT INTO t SELECT * FROM NUMBERS;
            SELECT SUM(n) FROM t WHERE s = 'b';
            SELECT SUM(n) FROM t;
            """
                                        .formatted(format)));

        assertThat(scannedRows(report, 3)).containsExactly(3L);
        assertThat(scannedRows(report, 4)).isEmpty();
        assertThat(scannedRows(report, 6)).hasSize(1);
        assertThat(scannedRows(report, 7)).containsExactly(6L);
        assertThat(report.at("/summary/warnings"))
                .singleElement()
                .satisfies(
                        warning -> {
                            assertThat(warning.get("lines").toString()).isEqualTo("[7]");
                            assertThat(warning.get("cause").asText())
                                    .startsWith("no partition of t passes the filter");
                        });
    }

    @Test
    void writtenRowsAddToThoseOfTheWantedPartitions() throws IOException {
        String table =
                "CREATE TABLE t (n INT, s STRING) PARTITIONED BY (s) WITH (FILES 'format' = 'parquet');\n";
        run(0, "sql", script(table + "INSERT INTO t SELECT * FROM NUMBERS;").toString());

        JsonNode report =
                explain(
                        0,
                        script(
                                table
                                        + """
            SELECT SUM(n) FROM t WHERE s = 'c';
            INSERT INTO t PARTITION (s = 'c') SELECT n FROM NUMBERS;
            SELECT SUM(n) FROM t WHERE s >= 'b';
            SELECT SUM(n) FROM t WHERE s = 'a';
            """));

        assertThat(report.at("/summary/warnings/0/lines").toString()).isEqualTo("[2]");
        assertThat(scannedRows(report, 2)).containsExactly(5L);
        assertThat(scannedRows(report, 3)).containsExactly(1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"paimon", "iceberg"})
    void newTablesOfALakehouseArePlannedByTheirConnector(String connector) throws IOException {
        String create =
                """
            CREATE DATABASE IF NOT EXISTS lake.shop;
            USE lake.shop;
            CREATE TABLE IF NOT EXISTS kept (n INT, s STRING);
            INSERT INTO kept SELECT * FROM NUMBERS;
            """;
        String change =
                """
            CREATE TABLE `../copy` AS SELECT n, UPPER(s) AS s FROM kept;
            CREATE TABLE keyed (n INT PRIMARY KEY NOT ENFORCED, s STRING);
            INSERT INTO keyed SELECT n, MAX(s) FROM `../copy` GROUP BY n;
            REPLACE TABLE kept AS SELECT CAST(1 AS BIGINT) AS other;
            SELECT SUM(other) FROM kept;
            DROP DATABASE IF EXISTS lake.gone CASCADE;
            """;

        JsonNode fresh = explain(0, script(catalog(connector) + create + change));
        assertThat(operators(fresh, 1)).startsWith("GpuSink").endsWith("GpuScan");
        assertThat(scannedRows(fresh, 2)).containsExactly(3L);
        assertThat(fresh.at("/statements/2/nodes/0/notes/0").asText())
                .containsPattern("primary key|identifier fields");
        assertThat(scannedRows(fresh, 4)).containsExactly(1L);
        assertThat(fresh.at("/summary/warnings/0/cause").asText())
                .contains("warehouse", "does not exist");

        run(0, "sql", script(catalog(connector) + create).toString());
        JsonNode again = explain(0, script(catalog(connector) + create + change));
        assertThat(scannedRows(again, 1)).containsExactly(6L);
        assertThat(scannedRows(again, 4)).containsExactly(1L);
        assertThat(again.at("/summary/warnings")).isEmpty();
    }

    @Test
    void aConnectorThatCreatesItsTableOnFirstUseCreatesNone() throws IOException {
        JsonNode report =
                explain(
                        0,
                        script(
                                jar("paimon")
                                        + jar("iceberg")
                                        + """
            CREATE TABLE p (n INT, s STRING) WITH ('connector' = 'paimon', 'path' = 'FOLDER/p', 'auto-create' = 'true');
            CREATE TABLE i (n INT, s STRING) WITH ('connector' = 'iceberg', 'catalog-name' = 'c', 'catalog-type' = 'hadoop', 'warehouse' = 'file://FOLDER/i');
            INSERT INTO p SELECT * FROM NUMBERS;
            INSERT INTO i SELECT * FROM p;
            SELECT SUM(n) FROM i;
            """));

        assertThat(values(report.at("/summary/statements"), "verdict"))
                .containsExactly("gpu", "gpu", "gpu");
        assertThat(scannedRows(report, 2)).containsExactly(3L);
    }

    @Test
    void goesOnAfterStatementsThatCannotBePlanned() throws IOException {
        Path script =
                script(
                        """
            SELECT * FROM nowhere;
            SELEKT 1;
            CREATE TABLE t WITH (FILES 'format' = 'parquet') AS SELECT * FROM NUMBERS;
            SET 'table.gpu.fallback' = 'fail';
            INSERT INTO t SELECT n, LISTAGG(s) OVER (PARTITION BY n) FROM t;
            SELECT SUM(n) FROM t;
            """);

        JsonNode report = explain(1, script);
        assertThat(values(report.at("/summary/statements"), "verdict"))
                .containsExactly("failed", "failed", "gpu", "failed", "gpu");
        assertThat(scannedRows(report, 4)).containsExactly(6L);
        assertThat(run(1, "explain", script.toString()))
                .containsIgnoringWhitespaces(
                        "2 of 2 statements run wholly on the GPU. 3 more cannot be planned.")
                .containsSubsequence(
                        "What cannot be planned:",
                        "\n" + script + ":1: Object 'nowhere' not found",
                        "\n" + script + ":2: ",
                        "\n" + script + ":5: 'table.gpu.fallback' is 'fail'");
    }

    @Test
    void fallbacksAreRankedByTheirBytesOverAllStatements() throws IOException {
        Files.createDirectories(folder.resolve("t"));
        Files.writeString(folder.resolve("t/a"), "{}\n".repeat(100_000));
        Files.writeString(folder.resolve("t/b"), "{}\n");

        JsonNode fallbacks =
                explain(
                                0,
                                script(
                                        """
            CREATE TABLE t (n INT, m INT) WITH (FILES 'format' = 'json');
            SELECT UNHEX(s) AS u FROM NUMBERS;
            SELECT LEAD(n, 1, 0) OVER (ORDER BY m) FROM t;
            SELECT LAG(n, m) OVER (ORDER BY m) FROM t;
            SELECT LAG(m, n) OVER (ORDER BY n) FROM t;
            """))
                        .at("/summary/fallbacks");

        assertThat(fallbacks)
                .map(finding -> finding.get("lines").toString())
                .containsExactly("[4,5]", "[3]", "[2]");
        assertThat(fallbacks.at("/0/bytes").asLong())
                .isCloseTo(2 * fallbacks.at("/1/bytes").asLong(), within(1L))
                .isBetween(10_000L, 1_000_000L);
        assertThat(fallbacks.at("/1/remedy").asText()).startsWith("write COALESCE(LEAD(");
        assertThat(fallbacks.at("/2/cause").asText()).isEqualTo("u: UNHEX has no kernel");
    }

    @Test
    void namesTheFilesThatFlinksReaderWouldDecode() throws IOException {
        String tables =
                """
            CREATE TABLE t (n INT, d DECIMAL(20, 2)) WITH (FILES 'format' = 'parquet');
            CREATE TABLE narrow (n INT, d DECIMAL(9, 2)) WITH (FILES 'format' = 'parquet');
            CREATE TABLE o WITH ('format' = 'orc', 'path' = 'FOLDER/o') LIKE t;
            CREATE TABLE j WITH ('format' = 'json', 'path' = 'FOLDER/j') LIKE t;
            """;
        run(
                0,
                "sql",
                script(
                                tables
                                        + """
            EXECUTE STATEMENT SET BEGIN
            INSERT INTO t VALUES (1, 2.5); INSERT INTO o VALUES (1, 2.5); INSERT INTO j VALUES (1, 2.5);
            END;
            """)
                        .toString());
        Files.createDirectories(folder.resolve("broken"));
        Files.writeString(folder.resolve("broken/file"), "This is not Parquet.");

        JsonNode summary =
                explain(
                                0,
                                script(
                                        tables
                                                + """
            SELECT SUM(n) FROM narrow;
            SELECT MAX(d) FROM narrow;
            SELECT SUM(n) FROM o /*+ OPTIONS('orc.force.positional.evolution' = 'true') */;
            SELECT SUM(n) FROM j /*+ OPTIONS('json.decode.json-parser.enabled' = 'false') */;
            SELECT SUM(n) FROM t /*+ OPTIONS('path' = 'FOLDER/broken', 'source.report-statistics' = 'none') */;
            """))
                        .get("summary");

        assertThat(summary.get("files"))
                .map(files -> files.get("lines") + " " + files.get("cause").asText())
                .containsExactlyInAnyOrder(
                        "[6] the column d is stored wider than its declared DECIMAL(9, 2)",
                        "[7] the table sets 'orc.force.positional.evolution'",
                        "[8] 'json.decode.json-parser.enabled' is off");
        assertThat(summary.at("/files/0/subjects/0").asText()).contains(folder.toString());
        assertThat(values(summary.get("statements"), "verdict"))
                .startsWith("gpu", "partly", "partly", "partly");
        assertThat(summary.at("/warnings/0/cause").asText())
                .contains("the job may fail", "broken/file");
    }

    @Test
    void namesOnlyTheDeclinesThatTheTypesAllow() throws IOException {
        JsonNode declines =
                explain(
                                0,
                                script(
                                        """
            CREATE TABLE t (n INT, s STRING, small DECIMAL(9, 2), wide DECIMAL(38, 2)) WITH (FILES 'format' = 'csv');
            SELECT n + 1, small * small, CHAR_LENGTH(s), n / 2 FROM t WHERE s < 'x' AND small > 1;
            SELECT wide * wide FROM t;
            SELECT n FROM t WHERE UNHEX(s) IS NULL OR CAST(s AS DOUBLE) > 1;
            """))
                        .at("/summary/declines");

        assertThat(declines)
                .map(decline -> decline.get("lines") + " " + decline.get("subjects"))
                .containsExactlyInAnyOrder("[3] [\"*\"]", "[4] [\"CAST\"]");
    }

    private String catalog(String connector) {
        return jar(connector)
                + "CREATE CATALOG lake WITH ('type' = '%s', %s'warehouse' = 'file://FOLDER/lake');\n"
                        .formatted(
                                connector,
                                connector.equals("iceberg") ? "'catalog-type' = 'hadoop', " : "");
    }

    private static String jar(String connector) {
        String name =
                connector.equals("iceberg") ? "iceberg-flink-runtime-2.1" : "paimon-flink-2.2";
        return "ADD JAR '%s';\n"
                .formatted(Path.of("target/job-libraries", name + ".jar").toAbsolutePath());
    }

    /** Its few rows run on the GPU all the same. */
    private Path script(String text) throws IOException {
        return Files.writeString(
                reports.resolve("job.sql"),
                "SET 'table.gpu.placement' = 'always'; "
                        + text.replace("FILES", "'connector' = 'filesystem', 'path' = 'FOLDER/t',")
                                .replace("NUMBERS", NUMBERS)
                                .replace("FOLDER", folder.toString()));
    }

    /** Also checks that the command has changed no file or folder of the script's. */
    private JsonNode explain(int exitCode, Path script) throws IOException {
        Path report = reports.resolve("report.json");
        Map<Path, Object> before = changeTimes();
        run(exitCode, "explain", "-o", report.toString(), script.toString());
        assertThat(changeTimes()).isEqualTo(before);
        return new ObjectMapper().readTree(report.toFile());
    }

    private Map<Path, Object> changeTimes() throws IOException {
        Map<Path, Object> times = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList()) {
                times.put(path, Files.getLastModifiedTime(path));
            }
        }
        return times;
    }

    private static List<String> operators(JsonNode report, int statement) {
        return values(report.get("statements").get(statement).get("nodes"), "name");
    }

    private static List<Long> scannedRows(JsonNode report, int statement) {
        return elements(report.get("statements").get(statement).get("nodes"))
                .filter(node -> node.get("name").asText().equals("GpuScan"))
                .map(node -> node.at("/estimate/rows").asLong())
                .toList();
    }

    private static List<String> values(JsonNode array, String member) {
        return elements(array).map(element -> element.get(member).asText()).toList();
    }

    private static Stream<JsonNode> elements(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false);
    }
}

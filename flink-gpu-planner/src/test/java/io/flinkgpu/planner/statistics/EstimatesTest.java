package io.flinkgpu.planner.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.flinkgpu.planner.ordering.ParquetFixture;
import io.flinkgpu.planner.ordering.PlanningSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataLong;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EstimatesTest {
    private static final String FILES =
            " WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '%s')";

    private static List<String> tables;
    private static PlanningSession session;

    @BeforeAll
    static void createTables(@TempDir Path root) throws IOException {
        for (int part = 0; part < 4; part++) {
            int first = part * 1000;
            ParquetFixture file =
                    new ParquetFixture("parts", 1000)
                            .ints("sorted", row -> (first + row) / 10 * 3)
                            .strings("shared", row -> "v" + row % 20);
            file.writeFile(root.resolve("parts/part=" + part + "/data.parquet"));
        }
        for (int file = 0; file < 300; file++) {
            Path target = root.resolve("many/" + file + ".parquet");
            if (file == 0) {
                new ParquetFixture("many", 100).ints("digit", row -> row % 10).writeFile(target);
            } else {
                Files.copy(root.resolve("many/0.parquet"), target);
            }
        }
        Files.writeString(
                Files.createDirectories(root.resolve("broken")).resolve("data.parquet"),
                "not a Parquet file");
        tables =
                List.of(
                        new ParquetFixture("readings", 10_000)
                                .ints("id", row -> row)
                                .ints("sensor", row -> row % 100)
                                .strings("unit", row -> "unit-" + row % 7)
                                .nullableInts("fault", row -> row % 4 == 0 ? row % 40 : null)
                                .dates("taken", row -> row % 1460)
                                .money("cost", row -> row % 101 * 100)
                                .write(root),
                        new ParquetFixture("sensors", 100)
                                .ints("id", row -> row)
                                .ints("site", row -> row % 10)
                                .write(root),
                        new ParquetFixture("baskets", 1000)
                                .ints("id", row -> row * 1000)
                                .withoutDictionaries()
                                .write(root),
                        new ParquetFixture("items", 8000)
                                .ints("basket", row -> row / 8 * 1000)
                                .ints("product", row -> row % 400)
                                .ints("shop", row -> row % 800 / 4)
                                .withoutDictionaries()
                                .write(root),
                        new ParquetFixture("vacant", 0).ints("id", row -> row).write(root),
                        new ParquetFixture("offers", 800)
                                .ints("product", row -> row % 400)
                                .ints("shop", row -> row / 4)
                                .write(root),
                        "CREATE TABLE parts (sorted INT, shared STRING, part INT) PARTITIONED BY (part)"
                                + FILES.formatted(root.resolve("parts").toUri()),
                        "CREATE TABLE many (digit INT)"
                                + FILES.formatted(root.resolve("many").toUri()),
                        "CREATE TABLE broken (id INT)"
                                + FILES.formatted(root.resolve("broken").toUri()));
        session = PlanningSession.ordering(tables, Map.of());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
          10000 | SELECT * FROM readings
          1429  | SELECT * FROM readings WHERE unit = 'unit-3'
          8571  | SELECT * FROM readings WHERE unit <> 'unit-3'
          300   | SELECT * FROM readings WHERE sensor IN (1, 5, 9)
          1000  | SELECT * FROM readings WHERE id >= 2000 AND id < 3000
          2000  | SELECT * FROM readings WHERE sensor < 10 OR sensor >= 90
          1900  | SELECT * FROM readings WHERE sensor < 10 OR id >= 9000
          2555  | SELECT * FROM readings WHERE taken < DATE '1971-01-01'
          2476  | SELECT * FROM readings WHERE cost < 25
          7500  | SELECT * FROM readings WHERE fault IS NULL
          250   | SELECT * FROM readings WHERE fault = 8
          700   | SELECT sensor, unit, COUNT(*) FROM readings GROUP BY sensor, unit
          4     | SELECT DISTINCT EXTRACT(YEAR FROM taken) FROM readings
          1     | SELECT MAX(id) FROM readings
          25    | SELECT * FROM readings ORDER BY cost LIMIT 25
          10100 | SELECT id FROM readings UNION ALL SELECT id FROM sensors
          1000  | SELECT * FROM readings JOIN sensors s ON sensor = s.id WHERE site = 3
          10000 | SELECT * FROM readings LEFT JOIN sensors s ON sensor = s.id AND site = 3
          1000  | SELECT * FROM readings WHERE sensor IN (SELECT id FROM sensors WHERE site = 3)
          9000  | SELECT * FROM readings WHERE sensor NOT IN (SELECT id FROM sensors WHERE site = 3)
          1000  | SELECT * FROM sensors a JOIN sensors b ON a.site = b.site
          8000  | SELECT * FROM items JOIN baskets ON basket = id
          8000  | SELECT * FROM items i JOIN offers o ON i.product = o.product AND i.shop = o.shop
          400   | SELECT DISTINCT sorted FROM parts
          20    | SELECT DISTINCT shared FROM parts
          4     | SELECT DISTINCT part FROM parts
          2000  | SELECT * FROM parts WHERE part < 2
          30000 | SELECT * FROM many
          10    | SELECT DISTINCT digit FROM many
          1     | SELECT * FROM vacant
          3     | SELECT * FROM (VALUES (1), (2), (3))
          100   | SELECT id FROM readings INTERSECT SELECT id FROM sensors
          107   | SELECT sensor, unit, COUNT(*) FROM readings GROUP BY GROUPING SETS (sensor, unit)
          10000 | SELECT id, SUM(cost) OVER (PARTITION BY sensor ORDER BY id) FROM readings
          200   | SELECT * FROM (SELECT id, RANK() OVER (PARTITION BY sensor ORDER BY id) r FROM readings) WHERE r <= 2
          10000 | SELECT * FROM readings FULL JOIN sensors s ON sensor = s.id
          10000 | SELECT * FROM readings JOIN sensors s ON sensor IS NOT DISTINCT FROM s.id
          """)
    void rowsAreCloseToTheTruth(double rows, String query) {
        RelNode plan = session.plan(query);
        Estimates estimates = new Estimates();
        assertThat(estimates.isKnown(plan)).isTrue();
        assertThat(estimates.rows(plan)).isCloseTo(rows, withinPercentage(10));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT x FROM readings JOIN sensors s ON sensor = s.id CROSS JOIN UNNEST(ARRAY[sensor, fault]) AS t (x) JOIN baskets b ON x = b.id",
                "SELECT COUNT(*) FROM (SELECT *, CAST(taken AS TIMESTAMP(3)) t FROM readings) GROUP BY TUMBLE(t, INTERVAL '1' DAY)",
                "SELECT * FROM readings r, sensors s, baskets b WHERE sensor = s.id AND b.id BETWEEN site AND r.id AND EXISTS (SELECT * FROM items)",
                "SELECT * FROM readings r, sensors s, baskets b WHERE sensor + site = b.id AND unit SIMILAR TO 'u.*' AND RAND() < 0.5"
            })
    void everyPlanHasAnEstimate(String query) {
        assertThat(new Estimates().rows(session.plan(query))).isFinite().isGreaterThanOrEqualTo(1);
    }

    @Test
    void overflowedDictionaryStillCountsSparseSortedKey(@TempDir Path root) {
        String table =
                new ParquetFixture("lines", 1_200_000)
                        .ints("invoice", row -> row / 3 * 10)
                        .write(root);
        RelNode plan =
                PlanningSession.ordering(List.of(table), Map.of()).plan("SELECT * FROM lines");
        assertThat(new Estimates().distinct(plan, ImmutableBitSet.of(0)))
                .isCloseTo(400_000, withinPercentage(10));
    }

    /**
     * The sample of 257 files leaves out only the last but one. Were its footer read, its rows
     * would count.
     */
    @Test
    void largePartitionedTableIsOnlySampled(@TempDir Path root) throws IOException {
        Path first = root.resolve("part=1000/data.parquet");
        new ParquetFixture("logs", 100).ints("level", row -> 1).writeFile(first);
        for (int part = 1001; part <= 1256; part++) {
            Path file = Files.createDirectory(root.resolve("part=" + part)).resolve("data.parquet");
            if (part == 1255) {
                new ParquetFixture("logs", 20_000).ints("level", row -> 1).writeFile(file);
            } else {
                Files.copy(first, file);
            }
        }
        String table =
                "CREATE TABLE logs (level INT, part INT) PARTITIONED BY (part)"
                        + FILES.formatted(root.toUri());
        RelNode plan =
                PlanningSession.ordering(List.of(table), Map.of()).plan("SELECT * FROM logs");
        assertThat(new Estimates().rows(plan)).isCloseTo(25_700, withinPercentage(1));
        assertThat(new Estimates().distinct(plan, ImmutableBitSet.of(1))).isEqualTo(257);
    }

    @Test
    void otherSourcesStillReportTheirOwnStatistics(@TempDir Path root) throws IOException {
        Files.writeString(root.resolve("data.csv"), "7\n".repeat(500));
        String table =
                "CREATE TABLE digits (digit INT)"
                        + FILES.replace("parquet", "csv").formatted(root.toUri());
        PlanningSession text = PlanningSession.ordering(List.of(table), Map.of());
        assertThat(new Estimates().rows(text.plan("SELECT * FROM digits"))).isEqualTo(500);
        assertThat(text.environment().getConfig().getConfiguration().keySet())
                .doesNotContain("table.optimizer.source.report-statistics-enabled");
    }

    @Test
    void widthsComeFromTypesAndFiles() {
        assertThat(new Estimates().rowBytes(session.plan("SELECT id, unit FROM readings")))
                .isEqualTo(Integer.BYTES + Integer.BYTES + "unit-0".length());
    }

    @Test
    void unreadableFileLeavesTheTableUnknown() {
        assertThat(
                        new Estimates()
                                .isKnown(
                                        session.plan(
                                                "SELECT * FROM broken b JOIN sensors s ON b.id = s.id")))
                .isFalse();
    }

    @Test
    void tableCanOptOutOfStatistics() {
        assertThat(
                        new Estimates()
                                .isKnown(
                                        session.plan(
                                                "SELECT * FROM sensors /*+ OPTIONS('source.report-statistics' = 'NONE') */")))
                .isFalse();
    }

    @Test
    void flinkSeesTheDistinctCounts() {
        RelNode plan = session.plan("SELECT unit FROM readings");
        assertThat(
                        plan.getCluster()
                                .getMetadataQuery()
                                .getDistinctRowCount(plan, ImmutableBitSet.of(0), null))
                .isEqualTo(7);
    }

    @Test
    void catalogDistinctCountWins() throws Exception {
        PlanningSession analyzed = PlanningSession.ordering(tables, Map.of());
        analyzed.environment()
                .getCatalog("default_catalog")
                .orElseThrow()
                .alterTableColumnStatistics(
                        new ObjectPath("default_database", "readings"),
                        new CatalogColumnStatistics(
                                Map.of(
                                        "sensor",
                                        new CatalogColumnStatisticsDataLong(0L, 99L, 33L, 0L))),
                        false);
        RelNode plan = analyzed.plan("SELECT sensor, unit FROM readings");
        assertThat(new Estimates().distinct(plan, ImmutableBitSet.of(0))).isEqualTo(33);
        assertThat(new Estimates().distinct(plan, ImmutableBitSet.of(1))).isEqualTo(7);
    }
}

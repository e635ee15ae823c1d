package io.flinkgpu.planner.ordering;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class JoinOrderingITCase {
    private static final String REORDER_OPTION = "table.optimizer.join-reorder-enabled";
    private static final String STAR =
            "SELECT city, plays.id FROM listeners, songs, plays WHERE listener = listeners.id AND song = songs.id AND tempo = 7";

    private static List<String> tables;
    private static PlanningSession ordering;
    private static PlanningSession stock;
    @AutoClose private static MiniCluster cluster;

    @BeforeAll
    static void startCluster() throws Exception {
        Configuration options = new Configuration().set(RestOptions.BIND_ADDRESS, "127.0.0.1");
        cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(options)
                                .setCommonBindAddress("127.0.0.1")
                                .withRandomPorts()
                                .setNumSlotsPerTaskManager(1)
                                .build());
        cluster.start();
    }

    @BeforeAll
    static void createTables(@TempDir Path root) {
        tables =
                List.of(
                        new ParquetFixture("plays", 6000)
                                .ints("id", row -> row)
                                .ints("listener", row -> row % 300)
                                .ints("song", row -> row * 7 % 199)
                                .ints("seconds", row -> row % 50)
                                .write(root),
                        new ParquetFixture("listeners", 300)
                                .ints("id", row -> row)
                                .ints("city", row -> row % 10)
                                .doubles(
                                        "score",
                                        row -> List.of(Double.NaN, 0.0, -0.0, 1.5).get(row % 4))
                                .write(root),
                        new ParquetFixture("songs", 199)
                                .ints("id", row -> row)
                                .ints("tempo", row -> row % 40)
                                .ints("studio", row -> row % 10)
                                .write(root),
                        new ParquetFixture("cities", 10)
                                .ints("id", row -> row)
                                .strings("name", row -> "city" + row)
                                .doubles("score", row -> List.of(Double.NaN, 0.0, 1.5).get(row % 3))
                                .write(root),
                        new ParquetFixture("reports", 3)
                                .nullableInts("listener", row -> row == 0 ? null : row * 20)
                                .write(root),
                        new ParquetFixture("skips", 9000)
                                .ints("play", row -> row % 6000)
                                .ints("seconds", row -> row % 7)
                                .write(root));
        ordering = PlanningSession.ordering(tables, Map.of());
        stock = PlanningSession.stock(tables, Map.of());
    }

    private static void check(String query, String order) {
        assertThat(ordering.order(query)).isEqualTo(order);
        assertThat(ordering.plan(query).getRowType().getFullTypeString())
                .isEqualTo(stock.plan(query).getRowType().getFullTypeString());
        assertThat(ordering.answer(query, cluster))
                .isNotEmpty()
                .isEqualTo(stock.answer(query, cluster));
    }

    @Test
    void starJoinsTheSelectiveDimensionFirst() {
        assertThat(stock.order(STAR)).contains("cross");
        check(STAR, "((plays songs) listeners)");
    }

    @Test
    void chainStartsAtItsFilteredEnd() {
        check(
                "SELECT * FROM skips JOIN plays ON play = plays.id JOIN listeners ON listener = listeners.id JOIN cities ON city = cities.id WHERE name = 'city3'",
                "(((cities listeners) plays) skips)");
    }

    @Test
    void cycleAvoidsItsManyToManyEdge() {
        check(
                "SELECT plays.id FROM listeners JOIN songs ON city = studio JOIN plays ON listener = listeners.id AND song = songs.id WHERE seconds < 5",
                "((plays songs) listeners)");
    }

    @Test
    void equalitiesAreTransitive() {
        check(
                "SELECT plays.id FROM plays JOIN listeners ON listener = listeners.id JOIN reports ON reports.listener = plays.listener",
                "((listeners reports) plays)");
    }

    @Test
    void projectionsBetweenJoinsAreLookedThrough() {
        check(
                "SELECT label, total FROM (SELECT 'x' AS label, seconds + city AS total, song + 1 AS following FROM plays JOIN listeners ON listener = listeners.id) JOIN songs ON following = songs.id WHERE tempo = 7",
                "((plays songs) listeners)");
    }

    @Test
    void keyIsDrawnOutOfDisjunction() {
        check(
                "SELECT plays.id FROM plays, songs WHERE (song = songs.id AND tempo = 1 AND seconds < 5) OR (song = songs.id AND tempo = 2 AND seconds > 40)",
                "(plays songs)");
    }

    @Test
    void filtersDrawnOutOfDisjunctionDecideTheOrder() {
        check(
                "SELECT plays.id FROM plays, listeners, songs WHERE listener = listeners.id AND song = songs.id AND ((tempo = 1 AND city < 5) OR (tempo = 2 AND city > 3))",
                "((plays songs) listeners)");
    }

    @Test
    void selectiveSemiJoinSinksOntoItsTable() {
        check(
                "SELECT plays.id FROM plays, listeners WHERE listener = listeners.id AND listeners.id IN (SELECT listener FROM reports)",
                "((listeners semi reports) plays)");
    }

    @Test
    void expensiveSemiJoinStaysAboveSelectiveJoin() {
        check(
                "SELECT p.id FROM plays p, songs WHERE song = songs.id AND tempo = 7 AND EXISTS (SELECT * FROM skips s WHERE s.play = p.id AND s.seconds <> p.seconds)",
                "((plays songs) semi skips)");
    }

    @Test
    void nullAwareAntiJoinKeepsItsMeaning() {
        String query =
                "SELECT COUNT(*) FROM plays, listeners WHERE listener = listeners.id AND listeners.id NOT IN (SELECT listener FROM reports%s)";
        check(query.formatted(""), "((listeners anti reports) plays)");
        check(query.formatted(" WHERE listener > 0"), "((listeners anti reports) plays)");
    }

    @Test
    void scalarSubqueryFiltersItsTableFirst() {
        check(
                "SELECT plays.id FROM plays, songs WHERE song = songs.id AND tempo > (SELECT MAX(id) FROM cities)",
                "((cities cross songs) plays)");
    }

    @Test
    void manyInputsAreOrderedGreedily() {
        String from =
                IntStream.range(0, 13)
                        .mapToObj(copy -> "cities c" + copy)
                        .collect(Collectors.joining(", "));
        String keys =
                IntStream.range(0, 13)
                        .mapToObj(copy -> "c" + copy + ".id = city")
                        .collect(Collectors.joining(" AND "));
        String query =
                "SELECT listeners.id, c5.name FROM "
                        + from
                        + ", listeners WHERE c12.name = 'city3' AND "
                        + keys;
        assertThat(ordering.order(query)).doesNotContain("cross").endsWith(") listeners)");
        assertThat(ordering.answer(query, cluster))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 30)
                                .mapToObj(row -> "+I[" + (row * 10 + 3) + ", city3]")
                                .toList());
    }

    @Test
    void neededCrossProductIsMadeOnce() {
        check(
                "SELECT name, listeners.id FROM cities, listeners, reports WHERE listener = listeners.id",
                "((listeners reports) cross cities)");
    }

    @Test
    void divisionMeetsOnlyTheRowsThatFlinkGivesIt() {
        // The join with the songs removes every play that lasts 0 seconds.
        check(
                "SELECT plays.id FROM plays JOIN songs ON seconds = songs.id + 1 JOIN listeners ON listener = listeners.id AND city / seconds >= 0 WHERE listeners.id < 3",
                "((plays songs) listeners)");
    }

    @Test
    void divisionIsNotJoinedWithTheConditionThatGuardsIt() {
        // The guard is NULL for the plays that last 0 seconds, and AND would go on to the division.
        check(
                "SELECT plays.id FROM plays JOIN listeners ON listener = listeners.id AND CASE WHEN seconds > 0 THEN seconds END > city JOIN cities ON city = cities.id AND cities.id / seconds >= 0 WHERE name = 'city3'",
                "((listeners plays) cities)");
    }

    @Test
    void withoutNestedLoopsEveryJoinKeepsItsKey() {
        String query =
                "SELECT plays.id FROM plays JOIN cities ON seconds = cities.id JOIN (SELECT id FROM songs ORDER BY id LIMIT 1) s ON song = s.id";
        Map<String, String> options = Map.of("table.exec.disabled-operators", "NestedLoopJoin");

        assertThat(ordering.order(query)).contains("cross");
        assertThat(PlanningSession.ordering(tables, options).answer(query, cluster))
                .isNotEmpty()
                .isEqualTo(stock.answer(query, cluster));
    }

    @Test
    void listMayHaveMoreValuesThanItsColumn() {
        String names =
                IntStream.range(0, 12)
                        .mapToObj(i -> "'city" + i + "'")
                        .collect(Collectors.joining(", "));

        check(
                "SELECT listeners.id FROM listeners JOIN cities ON city = cities.id WHERE name IN ("
                        + names
                        + ")",
                "(cities listeners)");
    }

    @Test
    void divisionDoesNotKeepCrossProduct() {
        check(STAR + " AND seconds / (city + 1) > 1", "((plays songs) listeners)");
    }

    @Test
    void noLaterJoinDropsRowsBeforeADivision() {
        check(
                "SELECT plays.id FROM plays JOIN listeners ON listener = listeners.id AND seconds / (city + 1) > 1 JOIN songs ON song = songs.id WHERE tempo = 7",
                "((listeners plays) songs)");
    }

    @Test
    void keyThatCanFailStaysAboveItsJoin() {
        check(
                "SELECT plays.id FROM plays JOIN songs ON seconds = songs.id + 1 JOIN reports ON 100 / seconds = reports.listener",
                "((plays songs) reports)");
    }

    @Test
    void floatingPointKeyStaysInItsJoin() {
        check(
                "SELECT plays.id FROM plays JOIN listeners ON listener = listeners.id JOIN cities ON listeners.score = cities.score WHERE cities.id < 2",
                "((listeners plays) cities)");
    }

    @Test
    void randomConditionStaysInItsJoin() {
        assertThat(
                        ordering.order(
                                "SELECT plays.id FROM plays JOIN listeners ON listener = listeners.id AND RAND() * seconds > city JOIN songs ON song = songs.id WHERE tempo = 7"))
                .isEqualTo("((listeners plays) songs)");
    }

    @Test
    void outerJoinIsBoundary() {
        check(
                "SELECT plays.id, reports.listener FROM plays LEFT JOIN reports ON plays.listener = reports.listener JOIN listeners ON plays.listener = listeners.id JOIN songs ON song = songs.id WHERE tempo = 7",
                "(((plays left reports) songs) listeners)");
    }

    @Test
    void hintedJoinIsBoundaryAndKeepsItsHint() {
        String query =
                "SELECT /*+ SHUFFLE_MERGE(listeners) */ plays.id FROM plays JOIN listeners ON listener = listeners.id JOIN songs ON song = songs.id WHERE tempo = 7";
        check(query, "((listeners plays) songs)");
        assertThat(ordering.environment().explainSql(query))
                .contains("SortMergeJoin(joinType=[InnerJoin], where=[=(listener, id");
    }

    @Test
    void viewReadTwiceIsComputedOnce() {
        String query =
                "WITH heard AS (SELECT plays.id, city FROM plays JOIN listeners ON listener = listeners.id) SELECT a.city, b.city FROM heard a JOIN heard b ON a.id = b.id JOIN cities ON a.city = cities.id WHERE name = 'city3'";
        check(query, "(((listeners plays) cities) (listeners plays))");
        String plan = ordering.environment().explainSql(query);
        assertThat(plan.substring(plan.indexOf("Optimized Execution Plan")))
                .containsOnlyOnce("where=[(listener = id0)]");
    }

    @Test
    void blockSharedBySeveralSinksKeepsItsStatistics() {
        TableEnvironment environment = PlanningSession.ordering(tables, Map.of()).environment();
        environment.executeSql("CREATE TABLE discarded (id INT) WITH ('connector' = 'blackhole')");
        environment.createTemporaryView(
                "chosen", environment.sqlQuery("SELECT id FROM songs WHERE tempo = 7"));
        String plan =
                environment
                        .createStatementSet()
                        .addInsertSql("INSERT INTO discarded SELECT id FROM chosen")
                        .addInsertSql(
                                "INSERT INTO discarded SELECT city FROM listeners, plays, chosen WHERE listener = listeners.id AND song = chosen.id")
                        .explain();
        String physical =
                plan.substring(
                        plan.indexOf("Optimized Physical Plan"),
                        plan.indexOf("Optimized Execution Plan"));
        assertThat(physical)
                .containsPattern(
                        "(?s)Join[^\\n]*=\\((id, listener|listener, id).*Join[^\\n]*song.*songs");
    }

    @Test
    void explicitOptionLeavesJoinsToFlink() {
        assertThat(PlanningSession.ordering(tables, Map.of(REORDER_OPTION, "false")).order(STAR))
                .isEqualTo("((listeners cross songs) plays)");
        Map<String, String> flinkReorders =
                Map.of(
                        REORDER_OPTION,
                        "true",
                        "table.optimizer.source.report-statistics-enabled",
                        "false");
        assertThat(PlanningSession.ordering(tables, flinkReorders).environment().explainSql(STAR))
                .isEqualTo(
                        PlanningSession.stock(tables, flinkReorders)
                                .environment()
                                .explainSql(STAR));
    }

    @Test
    void withoutStatisticsOnlyCrossProductsAreAvoided() {
        PlanningSession blind =
                PlanningSession.ordering(
                        tables,
                        Map.of("table.optimizer.source.report-statistics-enabled", "false"));
        assertThat(blind.order(STAR)).isEqualTo("((listeners plays) songs)");
        assertThat(blind.answer(STAR, cluster)).isEqualTo(stock.answer(STAR, cluster));
        String written =
                "SELECT plays.id FROM plays JOIN listeners ON listener = listeners.id JOIN songs ON song = songs.id WHERE tempo = 7";
        assertThat(blind.order(written)).isEqualTo("((listeners plays) songs)");
    }

    @Test
    void catalogStatisticsWinOverFooters() throws Exception {
        String query =
                "SELECT plays.id FROM plays, listeners, reports WHERE plays.listener = listeners.id AND reports.listener = listeners.id";
        PlanningSession analyzed = PlanningSession.ordering(tables, Map.of());
        analyzed.environment()
                .getCatalog("default_catalog")
                .orElseThrow()
                .alterTableStatistics(
                        new ObjectPath("default_database", "reports"),
                        new CatalogTableStatistics(1_000_000, 1, 1, 1),
                        false);
        assertThat(ordering.order(query)).isEqualTo("((listeners reports) plays)");
        assertThat(analyzed.order(query)).isEqualTo("((listeners plays) reports)");
    }
}

package io.flinkgpu.e2e.files;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import io.flinkgpu.benchmarks.everyday.EverydayWorkload;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.functions.TableFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries of a Parquet table with nested columns read only what they use, and get Flink's rows. */
class NestedScansITCase {
    private static final Pattern FIELDS = Pattern.compile("GpuScan\\(.*fields=\\[([^]]*)]");

    private static final String COLUMNS =
            """
            id INT, kind STRING, amount INT NOT NULL, device ROW<os STRING, width INT, screen ROW<label STRING, dpi INT>>,
            tags ARRAY<STRING>, attrs MAP<STRING, ROW<note STRING, weight INT>>, items ARRAY<ROW<title STRING, sku INT, price DECIMAL(10, 2)>>
            """;

    private static final String VISITS =
            "id INT, page ROW<kind STRING, t %1$s>, clicks ARRAY<ROW<n INT, t %1$s>>";

    @TempDir static Path folder;

    @BeforeAll
    static void write() throws SQLException {
        duckDb(
                """
                COPY (SELECT i::INT AS id, 'k' || i %% 3 AS kind, (i %% 7)::INT AS amount,
                  CASE WHEN i %% 11 > 0 THEN {'os': NULLIF('os' || i %% 4, 'os0'), 'width': (i %% 13)::INT,
                    'screen': CASE WHEN i %% 5 > 0 THEN {'label': 'l' || i, 'dpi': NULLIF(i %% 6, 0)::INT} END} END AS device,
                  CASE WHEN i %% 9 > 0 THEN [NULLIF('t' || j, 't2') FOR j IN range(i %% 4)] END AS tags,
                  CASE WHEN i %% 8 > 0 THEN map_from_entries([('a' || j, {'note': 'n' || i, 'weight': (i + j)::INT}) FOR j IN range(i %% 3)]) END AS attrs,
                  CASE WHEN i %% 7 > 0 THEN [{'title': 'x' || j, 'sku': (i + j)::INT, 'price': (j / 4)::DECIMAL(10, 2)} FOR j IN range(i %% 5)] END AS items
                  FROM range(300) t(i)) TO '%s' (FORMAT parquet, COMPRESSION zstd)
                """
                        .formatted(folder.resolve("events")));
        new Session(Cluster.STOCK_SHUFFLE, EngineKind.HOST, 1)
                .set("table.gpu.enabled", "false")
                .execute(table("events", COLUMNS))
                .execute(table("visits", VISITS.formatted("TIMESTAMP(6)")))
                .execute(
                        """
                        INSERT INTO visits SELECT id, ROW(kind, t), ARRAY[ROW(id, t), ROW(0, t)] FROM (
                          SELECT id, kind, CAST('2024-01-01 10:00:00.001' || CAST(NULLIF(amount, 3) AS STRING) AS TIMESTAMP(6)) AS t FROM events)
                        """);
    }

    static void duckDb(String statement) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement run = connection.createStatement()) {
            run.execute(statement);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            struct_field | device.os, device.width
            map_entry | amount, attrs
            unnest_tags | tags
            basket_revenue | event_type, items, product_id, category
            """)
    void anEverydayQueryReadsWhatItUses(String name, String fields) {
        assertReads(everydayPlan(name), fields);
    }

    @Test
    void anEverydayQueryReadsEveryColumn() {
        assertThat(everydayPlan("newest_rows"))
                .containsPattern("GpuScan.*device, tags, attrs, items");
    }

    @Test
    void anEverydayQueryWritesNestedColumns() {
        assertThat(everydayPlan("write_nested")).contains("GpuScan", "GpuSink", "Conversions: 0.");
    }

    private static String everydayPlan(String name) {
        Workload workload =
                EverydayWorkload.prepare(
                        folder.resolve("everyday"),
                        0.0005,
                        EverydayWorkload.Writer.DUCKDB,
                        List.of(name));
        Session session =
                new Session(Cluster.GPU_SHUFFLE, EngineKind.HOST, 2)
                        .set("table.gpu.fallback", "fail");
        workload.flinkDdl().forEach(session::execute);
        return session.plan(workload.queries().get(0).spellings().get(Contender.PLUGIN));
    }

    private static void assertReads(String plan, String fields) {
        assertThat(
                        FIELDS.matcher(plan)
                                .results()
                                .flatMap(scan -> Arrays.stream(scan.group(1).split(", ")))
                                .distinct())
                .as(plan)
                .containsExactlyInAnyOrder(fields.split(", "));
    }

    /** Gives its argument twice. */
    public static final class Twice extends TableFunction<String> {
        public void eval(String text) {
            collect(text);
            collect(text);
        }
    }

    @Nested
    @OnEachEngine
    class Cases {
        @Parameter private EngineKind engine;

        @AfterEach
        void checkLeaks() throws InterruptedException {
            Session.assertNoLeaks();
        }

        @ParameterizedTest
        @CsvSource(
                delimiter = '|',
                quoteCharacter = '"',
                textBlock =
                        """
                id, kind, amount, device, tags, attrs, items | SELECT * FROM events
                device.os, device.width | SELECT e.device.os, COUNT(*), MAX(e.device.width) FROM events e GROUP BY e.device.os
                device.screen.dpi | SELECT e.device.screen.dpi, e.device.screen IS NULL, device IS NULL FROM events e
                device.width | SELECT COUNT(*) FROM events WHERE device IS NOT NULL
                attrs.weight, items.sku | SELECT items[2].sku, CARDINALITY(items), attrs['a1'].weight FROM events
                tags | SELECT tag, COUNT(*) FROM events CROSS JOIN UNNEST(tags) AS t(tag) GROUP BY tag
                kind, items.sku, items.price | SELECT SUM(sku * price) FROM events CROSS JOIN UNNEST(items) AS i(title, sku, price) WHERE kind = 'k1'
                id, items.title, items.price | SELECT id, title FROM events, UNNEST(items) AS i(title, sku, price) WHERE price > 0.3
                id, items.sku | SELECT id FROM events LEFT JOIN UNNEST(items) AS i(title, sku, price) ON TRUE
                tags, attrs.note | SELECT tag, k, v.note FROM events, UNNEST(tags) AS t(tag), UNNEST(attrs) AS a(k, v) WHERE tag > 't0'
                id, device.os | SELECT e.device.os FROM (SELECT * FROM events ORDER BY id LIMIT 20) e
                id, kind, device.os | SELECT e.device.os FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY kind ORDER BY id DESC) AS n FROM events) e WHERE n = 1
                id, kind, amount, tags | SELECT a.kind, tag FROM (SELECT * FROM events) a JOIN events b ON a.id = b.amount, UNNEST(b.tags) AS t(tag)
                """)
        void readsWhatAQueryUses(String fields, String query) throws Exception {
            Session session = events();
            assertReads(session.plan(query), fields);
            session.assertStockRows(query);
        }

        @Test
        void readsWhatATableProgramUses() throws Exception {
            Session session = events();
            Table events = session.environment().from("events");
            check(
                    session,
                    events.as("a", "b", "c", "d", "e", "f", "g")
                            .select($("d").get("os"), $("g").at(1).get("sku")),
                    "device.os, items.sku");
            check(
                    session,
                    events.select($("device").flatten()).select($("device$screen").get("dpi")),
                    "device.screen.dpi");
            check(
                    session,
                    events.joinLateral(call(Twice.class, $("device").get("os")).as("os"))
                            .select($("id"), $("os")),
                    "id, device.os");
        }

        /** The file has microseconds, which Flink keeps until it stores a row. */
        @ParameterizedTest
        @ValueSource(
                strings = {
                    "SELECT * FROM visits",
                    "SELECT EXTRACT(MICROSECOND FROM v.page.t), EXTRACT(MICROSECOND FROM clicks[2].t) FROM visits v",
                    "SELECT c.n, EXTRACT(MICROSECOND FROM c.t) FROM visits, UNNEST(clicks) AS c(n, t)",
                    "SELECT EXTRACT(MICROSECOND FROM v.page.t), EXTRACT(MICROSECOND FROM clicks[1].t) FROM (SELECT * FROM visits ORDER BY id LIMIT 50) v",
                    "SELECT EXTRACT(MICROSECOND FROM ARRAY[page][id / 1000 + 1].t) FROM visits"
                })
        void keepsAndDropsFinerDigitsAsFlinkDoes(String query) throws Exception {
            Session session =
                    new Session(Cluster.GPU_SHUFFLE, engine, 2)
                            .set("table.gpu.fallback", "fail")
                            .execute(table("visits", VISITS.formatted("TIMESTAMP(3)")));
            String plan = session.plan(query);
            assertThat(plan).contains("GpuScan");
            assertThat(plan.contains("toMilliseconds"))
                    .as(plan)
                    .isEqualTo(query.contains("ORDER BY"));
            session.assertStockRows(query);
        }

        /** Flink refuses nested timestamps of 64 bits, so it reads a copy with their text. */
        @Test
        void readsTheNestedTimestampsOfDuckDb() throws Exception {
            duckDb(
                    "COPY (SELECT [{'t': t}, NULL] AS times, t::VARCHAR AS text FROM (SELECT TIMESTAMP '1969-12-25 00:00:00.000001' + INTERVAL (i) DAY AS t FROM range(20) r(i))) TO '%s' (FORMAT parquet)"
                            .formatted(folder.resolve("times")));
            Session session =
                    new Session(Cluster.GPU_SHUFFLE, engine, 2)
                            .execute(
                                    table("times", "times ARRAY<ROW<t TIMESTAMP(6)>>, text STRING")
                                            .replace(
                                                    "'format'",
                                                    "'parquet.utc-timezone' = 'true', 'format'"));
            assertThat(
                            session.queryOnEngine("SELECT times[1].t, times[2] IS NULL FROM times")
                                    .sortedRows())
                    .hasSize(20)
                    .isEqualTo(
                            session.queryOnStockFlink(
                                            "SELECT CAST(text AS TIMESTAMP(6)), TRUE FROM times")
                                    .sortedRows());
        }

        /** In the second version, DuckDB writes deltas in blocks that are too long for cuDF. */
        @ParameterizedTest
        @CsvSource({"0, 1", "1, 1", "2, 1", "3, 1", "4, 1", "5, 1", "1, 2"})
        void readsRandomTypesThatDuckDbWrote(int seed, int version) throws Exception {
            DuckDbValues values = new DuckDbValues(seed);
            List<DuckDbValues.Column> columns = Stream.generate(values::nested).limit(6).toList();
            duckDb(
                    "COPY (SELECT %s FROM range(5000) r(i)) TO '%s' (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 2048, PARQUET_VERSION V%d)"
                            .formatted(
                                    listOf(
                                            columns.size(),
                                            i -> columns.get(i).value() + " AS c" + i),
                                    folder.resolve("random"),
                                    version));
            Session session =
                    new Session(Cluster.GPU_SHUFFLE, engine, 2)
                            .execute(
                                    table(
                                            "random",
                                            listOf(
                                                    columns.size(),
                                                    i -> "c" + i + " " + columns.get(i).type())));
            String query = "SELECT * FROM random";
            assertThat(session.plan(query)).contains("GpuScan");
            Outcome answer = session.queryOnEngine(query);
            Session.assertSameRows(
                    columns.toString(),
                    answer.sortedRows(),
                    session.queryOnStockFlink(query).sortedRows());
            assertThat(answer.report().hostEvaluatedRows())
                    .isEqualTo(version == 2 && engine == EngineKind.CUDF ? 5000 : 0);
        }

        private static String listOf(int count, IntFunction<String> items) {
            return IntStream.range(0, count).mapToObj(items).collect(Collectors.joining(", "));
        }

        @Test
        void stillEvaluatesAnUnusedColumnThatFails() {
            String query =
                    "SELECT tag FROM (SELECT tags, 1 / amount AS share FROM events), UNNEST(tags) AS t(tag)";
            Session session = events();
            assertThat(Failures.messages(catchException(() -> session.queryOnStockFlink(query))))
                    .contains("by zero");
            assertThat(Failures.messages(catchException(() -> session.query(query))))
                    .contains("by zero");
        }

        private static void check(Session session, Table table, String fields) throws Exception {
            assertReads(table.explain(), fields);
            List<String> rows = Outcome.of(table.execute()).sortedRows();
            session.set("table.gpu.enabled", "false");
            assertThat(rows).isNotEmpty().isEqualTo(Outcome.of(table.execute()).sortedRows());
            session.set("table.gpu.enabled", "true");
        }

        private Session events() {
            return new Session(Cluster.GPU_SHUFFLE, engine, 2).execute(table("events", COLUMNS));
        }
    }

    private static String table(String name, String columns) {
        return "CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '%s')"
                .formatted(name, columns, folder.resolve(name));
    }
}

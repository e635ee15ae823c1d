package io.flinkgpu.e2e.files;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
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
import java.util.regex.Pattern;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.functions.TableFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries of a Parquet table with nested columns read only what they use, and get Flink's rows. */
class NestedScansITCase {
    private static final Pattern FIELDS = Pattern.compile("GpuScan\\(.*fields=\\[([^]]*)]");

    private static final String COLUMNS =
            """
            id INT, kind STRING, amount INT NOT NULL, device ROW<os STRING, width INT, screen ROW<label STRING, dpi INT>>,
            tags ARRAY<STRING>, attrs MAP<STRING, ROW<note STRING, weight INT>>, items ARRAY<ROW<title STRING, sku INT, price DECIMAL(10, 2)>>
            """;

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
    }

    static void duckDb(String statement) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement run = connection.createStatement()) {
            run.execute(statement);
        }
    }

    @Nested
    class OnHost extends Cases {
        OnHost() {
            super(EngineKind.HOST);
        }
    }

    @Nested
    @Tag("gpu")
    class OnCudf extends Cases {
        OnCudf() {
            super(EngineKind.CUDF);
        }
    }

    /** Gives its argument twice. */
    public static final class Twice extends TableFunction<String> {
        public void eval(String text) {
            collect(text);
            collect(text);
        }
    }

    abstract static class Cases {
        private final EngineKind engine;

        Cases(EngineKind engine) {
            this.engine = engine;
        }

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
            assertThat(session.queryOnEngine(query).sortedRows())
                    .isNotEmpty()
                    .isEqualTo(session.queryOnStockFlink(query).sortedRows());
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

        private static void assertReads(String plan, String fields) {
            assertThat(
                            FIELDS.matcher(plan)
                                    .results()
                                    .flatMap(scan -> Arrays.stream(scan.group(1).split(", ")))
                                    .distinct())
                    .as(plan)
                    .containsExactlyInAnyOrder(fields.split(", "));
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

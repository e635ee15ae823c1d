package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.StepMetric;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan skips the files and blocks in which a join of its stage would find no partner. */
@OnEachEngine
class ScanPruningITCase {
    private static final int ROWS = 10_000;
    private static final List<String> FORMATS = List.of("parquet", "orc", "csv");

    /** Ten partitions of a thousand rows, each with its own range in every column. */
    private static final String FACTS =
            "(id INT, code STRING, amount DECIMAL(20, 2), sold DATE, even INT, part INT) PARTITIONED BY (part)";

    private static final String KEYS =
            "(id INT, code STRING, amount DECIMAL(20, 2), sold DATE, part INT)";
    private static final String VALUES =
            "n, LPAD(CAST(n AS STRING), 5, '0'), CAST(n / 4.0 AS DECIMAL(20, 2)), TIMESTAMPADD(DAY, n, DATE '1960-01-01')";

    @TempDir static Path folder;

    @Parameter private EngineKind engine;
    private Session session;

    @BeforeAll
    static void write() {
        Session writer =
                declare(new Session(Cluster.STOCK_SHUFFLE, EngineKind.HOST, 1))
                        .set("table.gpu.enabled", "false")
                        .execute(
                                "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '10000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '9999')");
        for (String format : FORMATS) {
            writer.execute(
                    "INSERT INTO facts_"
                            + format
                            + " SELECT "
                            + VALUES
                            + ", IF(n = 4321, 5, MOD(n, 5) * 2), n / 1000 FROM numbers");
        }
        writer.execute(
                "INSERT INTO wanted SELECT " + VALUES + ", NULLIF(n / 1000, 9) FROM numbers");
    }

    private static Session declare(Session session) {
        FORMATS.forEach(format -> declare(session, "facts_" + format, FACTS, format));
        return declare(session, "wanted", KEYS, "parquet");
    }

    private static Session declare(Session session, String table, String columns, String format) {
        return session.execute(
                "CREATE TABLE %s %s WITH ('connector' = 'filesystem', 'format' = '%s', 'path' = '%s')"
                        .formatted(table, columns, format, folder.resolve(table)));
    }

    @BeforeEach
    void open() {
        session = declare(new Session(Cluster.GPU_SHUFFLE, engine, Cluster.SLOTS));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    parquet | id     | id IN (999, 7000)        | 2000
                    parquet | code   | id IN (999, 7000)        | 2000
                    parquet | amount | id IN (999, 7000)        | 2000
                    parquet | sold   | id IN (999, 7000)        | 2000
                    parquet | part   | id IN (999, 7000, 9500)  | 2000
                    parquet | id     | id BETWEEN 1999 AND 4000 | 4000
                    parquet | code   | id BETWEEN 2000 AND 3999 | 2000
                    parquet | part   | id = 9500                | 0
                    parquet | id     | id < 0                   | 0
                    orc     | id     | id IN (999, 7000)        | 2000
                    orc     | sold   | id BETWEEN 1999 AND 4000 | 4000
                    orc     | part   | id IN (999, 7000)        | 2000
                    csv     | part   | id IN (999, 7000)        | 10000
                    """)
    void readsOnlyWhereTheKeysCanBe(String format, String key, String filter, long rows)
            throws Exception {
        assertScans(
                rows,
                "SELECT /*+ BROADCAST(w) */ f.id, w.id FROM facts_%s f JOIN (SELECT * FROM wanted WHERE %s) w ON f.%s = w.%3$s"
                        .formatted(format, filter, key));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    1000  | f WHERE id IN (SELECT id FROM few)
                    1000  | f JOIN few ON f.id = few.id AND f.part = few.part WHERE f.even + 1 > 0
                    1000  | f JOIN few ON f.id = few.id WHERE ABS(f.even - 4) > 1
                    1000  | f JOIN few ON f.id = few.id WHERE COALESCE(f.amount, 0) / 2 > 1
                    1000  | f LEFT JOIN few a ON f.even = a.part JOIN few ON f.id = few.id
                    10000 | f LEFT JOIN few ON f.id = few.id
                    10000 | f WHERE id NOT IN (SELECT id FROM few)
                    10000 | f WHERE NOT EXISTS (SELECT 1 FROM few WHERE few.id = f.id)
                    1000  | f JOIN few ON f.id IS NOT DISTINCT FROM few.id
                    10000 | f JOIN few ON f.id - 3000 = few.id
                    """)
    void followsTheMeaningOfTheJoin(long rows, String rest) throws Exception {
        assertScans(
                rows,
                "WITH few AS (SELECT * FROM wanted WHERE id IN (2001, 2002)) SELECT COUNT(*), SUM(f.id) FROM facts_parquet "
                        + rest);
    }

    @Test
    void stillFailsOnARowWithoutAPartner() {
        assertBothDivideByZero(
                "SELECT /*+ BROADCAST(w) */ f.id FROM (SELECT * FROM facts_parquet WHERE 1 / (id - 9000) = 0) f JOIN (SELECT * FROM wanted WHERE id = 1) w ON f.id = w.id");
    }

    /** A NULL does not spare the rest of a condition, and {@code wanted.part} has some. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "facts_parquet WHERE 1 / (id - 9000) = 0 AND even = 5",
                "facts_parquet WHERE 1 / (id - 9000) = 0 AND even = 99",
                "wanted WHERE part = 99 AND 1 / (id - 9000) = 0"
            })
    void stillFailsOnARowThatTheFilterWouldDrop(String rest) {
        assertBothDivideByZero("SELECT id FROM " + rest);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    1000 | facts_parquet WHERE even = 5 AND 1 / (id - 9000) = 0
                    2000 | facts_parquet WHERE id < 2000 AND 1 / (id - 9000) = 0
                    2000 | facts_parquet WHERE ABS(even - 4) > 1 AND id < 2000
                    0    | facts_orc WHERE 1 / (id - 9000) = 0 AND even = 99
                    """)
    void skipsWhereFlinkWouldNotReachWhatCanFail(long rows, String rest) throws Exception {
        assertScans(rows, "SELECT id FROM " + rest);
    }

    private void assertBothDivideByZero(String query) {
        assertThatThrownBy(() -> session.queryOnStockFlink(query))
                .hasRootCauseInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> session.query(query))
                .hasRootCauseInstanceOf(ArithmeticException.class);
    }

    @Test
    void flinksOptionSwitchesItOff() throws Exception {
        session.set("table.optimizer.runtime-filter.enabled", "false");
        assertScans(
                ROWS,
                "SELECT COUNT(*) FROM facts_parquet WHERE id IN (SELECT id FROM wanted WHERE id = 1)");
    }

    @Test
    void looksUpAValueInDictionaries() throws Exception {
        assertScans(1000, "SELECT id FROM facts_parquet WHERE even = 5");
    }

    private void assertScans(long rows, String query) throws Exception {
        Outcome outcome = session.queryOnEngine(query);
        assertThat(outcome.sortedRows()).isEqualTo(session.queryOnStockFlink(query).sortedRows());
        assertThat(outcome.steps())
                .filteredOn(step -> step.label().description().matches("GpuScan.*facts_.*"))
                .extracting(step -> step.count(StepMetric.ROWS))
                .containsExactly(rows);
        Session.assertNoLeaks();
    }
}

package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.JobReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The plugin writes the rows and folders that stock Flink writes, and stock Flink and DuckDB read
 * them.
 */
@OnEachEngine
class FileSinkITCase {
    private static final int ROWS = 3000;
    private static final AtomicInteger FAILURES = new AtomicInteger();

    private static final String TYPES =
            "(id INT NOT NULL, b BOOLEAN, t TINYINT, h SMALLINT, l BIGINT, f FLOAT, x DOUBLE, s STRING, m5 DECIMAL(5, 2), m18 DECIMAL(18, 4), m38 DECIMAL(38, 10), d DATE, ts TIMESTAMP(6))";

    @TempDir Path folder;
    @Parameter private EngineKind engine;
    private final TimeZone zone = TimeZone.getDefault();
    private Session session;

    /** Fails the first attempt at the last row. */
    public static final class FailsOnce extends ScalarFunction {
        private transient boolean first;

        @Override
        public void open(FunctionContext context) {
            first = context.getTaskInfo().getAttemptNumber() == 0;
        }

        public Integer eval(Integer id) {
            if (first && id == ROWS - 1) {
                FAILURES.incrementAndGet();
                throw new IllegalStateException("The test says so");
            }
            return id;
        }
    }

    @BeforeEach
    void writeInput() throws IOException {
        session = new Session(Cluster.GPU_SHUFFLE, engine, 2);
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        Files.write(
                folder.resolve("numbers"),
                IntStream.range(0, ROWS)
                        .mapToObj(
                                n ->
                                        n % 10 == 9
                                                ? n + ",true,,,,,,,,,,,"
                                                : String.format(
                                                        Locale.ROOT,
                                                        "%d,%b,%d,%d,%d,%1$d.5,-%1$d.25,k/%6$d,-%6$d.01,%1$d.0001,%5$d.123456789,%7$s,%7$s 01:02:03.%1$d",
                                                        n,
                                                        n % 2 == 0,
                                                        (byte) n,
                                                        (short) (n * 77),
                                                        n * 0x9e3779b97f4a7c15L,
                                                        n % 3,
                                                        LocalDate.ofEpochDay(n % 2 * 20_000)))
                        .toList());
        session.execute(
                "CREATE TABLE numbers "
                        + TYPES
                        + " WITH ('connector' = 'filesystem', 'format' = 'csv', 'csv.null-literal' = '', 'path' = '"
                        + folder.resolve("numbers")
                        + "')");
    }

    @AfterEach
    void checkLeaks() throws InterruptedException {
        TimeZone.setDefault(zone);
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void writesEveryType(String format) throws Exception {
        create(format, TYPES, "");
        assertThat(insert("INTO %s SELECT * FROM numbers").hostEvaluatedRows())
                .as("rows left to the CPU; the log has the reason")
                .isZero();
        assertReadAlike(format, ROWS);
        assertSameRows("SELECT id FROM %s WHERE id >= 2990 AND id < 2995 AND s <> 'x'", 5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void writesRowsArraysAndMaps(String format) throws Exception {
        String columns =
                "(id INT, r ROW<s STRING, m DECIMAL(5, 2), b BOOLEAN>, a ARRAY<TIMESTAMP(6)>, m MAP<STRING, BIGINT>, l ARRAY<ROW<d DATE, m DECIMAL(38, 10)>>)";
        create(format, columns, "");
        session.execute(
                        "CREATE TABLE source WITH ('path' = '"
                                + folder.resolve("source")
                                + "') LIKE stock")
                .set("table.gpu.enabled", "false")
                .execute(
                        """
                        INSERT INTO source SELECT id,
                          CASE WHEN MOD(id, 7) > 0 THEN ROW(s, m5, b) END,
                          CASE WHEN MOD(id, 5) > 0 THEN ARRAY[ts, ts] END,
                          CASE WHEN MOD(id, 4) > 0 THEN MAP['k', l, 'id', CAST(id AS BIGINT)] END,
                          ARRAY[ROW(d, m38)]
                        FROM numbers""");

        assertThat(insert("INTO %s SELECT * FROM source").hostEvaluatedRows()).isZero();

        assertReadAlike(format, ROWS);
    }

    /** cuDF ends a page after 20,000 rows. */
    @ParameterizedTest
    @CsvSource({"parquet, 1, 21000", "parquet, 2, 500", "orc, 3, 500"})
    void writesRandomNestedTypes(String format, int seed, int rows) throws Exception {
        List<DuckDbValues.Column> columns =
                Stream.generate(new DuckDbValues(seed)::nested)
                        .filter(
                                column ->
                                        format.equals("parquet")
                                                || !column.type().contains("BYTES"))
                        .limit(4)
                        .toList();
        StringJoiner types = new StringJoiner(", ", "(", ")");
        StringJoiner values = new StringJoiner(", ");
        for (int i = 0; i < columns.size(); i++) {
            types.add("c" + i + " " + columns.get(i).type());
            values.add(columns.get(i).value() + " AS c" + i);
        }
        Path source = folder.resolve("source");
        NestedScansITCase.duckDb(
                "COPY (SELECT %s FROM range(%d) r(i)) TO '%s' (FORMAT parquet)"
                        .formatted(values, rows, source));
        create(format, types.toString(), "");
        session.execute(
                "CREATE TABLE source WITH ('format' = 'parquet', 'path' = '"
                        + source
                        + "') LIKE stock");

        assertThat(insert("INTO %s SELECT * FROM source").hostEvaluatedRows()).isZero();

        assertReadAlike(format, rows);
    }

    @Test
    void writesBinaryStringsAndTimesToParquet() throws Exception {
        create("parquet", "(y BYTES, t TIME(0))", ", 'parquet.compression' = 'UNCOMPRESSED'");

        insert("INTO %s VALUES (x'FFFE', TIME '12:34:56'), (x'FF', CAST(NULL AS TIME))");

        assertSameRows("SELECT * FROM %s", 2);
        assertSameFooters("parquet");
        assertThat(duckDbRows("ours")).isEqualTo(duckDbRows("stock"));
    }

    @Test
    void leavesANullKeyToFlinksWriter() throws Exception {
        create("parquet", "(m MAP<STRING, INT>)", "");
        String insert = "INSERT INTO ours SELECT MAP[s, id] FROM numbers";

        assertThat(session.plan(insert)).contains("GpuSink");
        assertThat(Failures.messages(catchException(() -> session.execute(insert))))
                .contains("Parquet does not support null keys");
    }

    @Test
    void leavesChecksInsideValuesToFlink() {
        create("parquet", "(a ARRAY<INT NOT NULL>)", "");
        session.set("table.exec.sink.nested-constraint-enforcer", "ROWS_AND_COLLECTIONS");

        assertThat(session.plan("INSERT INTO ours SELECT ARRAY[id] FROM numbers"))
                .contains("stays on Flink: 'table.exec.sink.nested-constraint-enforcer' is set");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void writesValuesThatOnlyFlinksWriterKeeps(String format) throws Exception {
        create(format, "(b BOOLEAN, ts TIMESTAMP(9))", "");
        insert(
                "INTO %s VALUES (TRUE, TIMESTAMP '2000-01-01 00:00:00.000000001'), (CAST(NULL AS BOOLEAN), TIMESTAMP '9999-01-01 00:00:00.000000000')");
        assertSameRows("SELECT * FROM %s", 2);
    }

    /** Enough rows for several pages, in columns of few values and of many. */
    @Test
    void writesDecimalsOfEveryLength() throws Exception {
        String columns =
                forEachLength("few%d DECIMAL(%1$d, 1), many%1$d DECIMAL(%1$d, 0) NOT NULL");
        create("parquet", "(" + columns + ")", "");
        session.execute(
                        "CREATE TABLE wide WITH ('path' = '"
                                + folder.resolve("wide")
                                + "') LIKE stock")
                .set("table.gpu.enabled", "false")
                .execute(
                        "INSERT INTO wide SELECT "
                                + forEachLength(
                                        "a.t / 20, MOD(a.id * 31 + b.id - 40000, CAST(POWER(10, LEAST(%d, 9)) AS INT))")
                                + " FROM numbers a, numbers b WHERE b.id < 15");
        assertThat(insert("INTO %s SELECT * FROM wide").hostEvaluatedRows()).isZero();
        assertSameFooters("parquet");
        assertSameRows("SELECT * FROM %s", 15 * ROWS);
    }

    /** Repeats the text with the greatest precision of each length from 1 to 16 bytes. */
    private static String forEachLength(String text) {
        return Stream.of(2, 4, 6, 9, 11, 14, 16, 18, 21, 23, 26, 28, 31, 33, 35, 38)
                .map(text::formatted)
                .collect(Collectors.joining(", "));
    }

    @Test
    void writesAndOverwritesPartitions() throws Exception {
        create(
                "parquet",
                "(id INT, s STRING, b BOOLEAN) PARTITIONED BY (s, b)",
                ", 'sink.partition-commit.policy.kind' = 'success-file'");
        insert("INTO %s SELECT id, s, b FROM numbers");
        insert("OVERWRITE %s PARTITION (s = 'k/1') SELECT -id, b FROM numbers WHERE id < 10 AND b");
        insert("INTO %s PARTITION (s = 'new', b = 'false') SELECT id FROM numbers WHERE id < 3");
        assertThat(layout("ours"))
                .isEqualTo(layout("stock"))
                .contains(
                        "s=__DEFAULT_PARTITION__/b=true/_SUCCESS",
                        "s=k%2F1/b=false/part",
                        "s=new/b=false/part");
        assertThat(duckDbRows("ours")).isNotEmpty().isEqualTo(duckDbRows("stock"));
    }

    @Test
    void keepsAnOrderAndOverwritesWithNothing() throws Exception {
        create("parquet", "(id INT)", "");
        insert("INTO %s SELECT id FROM numbers ORDER BY l, id");
        assertThat(session.queryOnStockFlink("SELECT * FROM ours").rows())
                .isEqualTo(session.queryOnStockFlink("SELECT * FROM stock").rows());
        insert("OVERWRITE %s SELECT id FROM numbers WHERE id < 0");
        assertThat(layout("ours")).isEmpty();
    }

    @Test
    void enforcesNotNull() throws Exception {
        create("parquet", "(l BIGINT NOT NULL)", "");
        assertThat(
                        Failures.messages(
                                catchException(
                                        () ->
                                                session.execute(
                                                        "INSERT INTO ours SELECT l FROM numbers"))))
                .contains("Column 'l' is NOT NULL");
        assertThat(layout("ours")).isEmpty();
        session.set("table.exec.sink.not-null-enforcer", "DROP");
        insert("INTO %s SELECT l FROM numbers");
        assertSameRows("SELECT * FROM %s", ROWS / 10 * 9);
    }

    @Test
    void commitsNothingOfAFailedAttempt() throws Exception {
        create("parquet", "(id INT)", "");
        session.environment().createTemporaryFunction("fails_once", FailsOnce.class);
        session.set("restart-strategy.type", "fixed-delay")
                .set("restart-strategy.fixed-delay.delay", "1 ms")
                .set("table.gpu.batch-size", "1kb")
                .set("pipeline.operator-chaining.enabled", "false");
        FAILURES.set(0);
        session.execute("INSERT INTO ours SELECT fails_once(id) FROM numbers");
        assertThat(FAILURES).hasValue(1);
        assertThat(
                        Stream.of(folder.resolve("ours").toFile().list())
                                .filter(name -> name.startsWith("part-"))
                                .map(name -> name.replaceAll("-file-.*", ""))
                                .distinct())
                .as("the tasks that wrote what one task read")
                .hasSize(1);
        assertThat(
                        session.queryOnStockFlink("SELECT COUNT(*), COUNT(DISTINCT id) FROM ours")
                                .rows())
                .containsExactly(ROWS + " | " + ROWS);
    }

    @Test
    void saysWhyASinkStays() {
        create("parquet", "(id INT)", ", 'parquet.block.size' = '1000'");
        assertThat(session.plan("INSERT INTO ours SELECT id FROM numbers"))
                .contains("stays on Flink: the table sets 'parquet.block.size'");
    }

    /** cuDF reads this codec, but has no writer for it. */
    @Test
    void leavesGzipToFlinksWriter() throws Exception {
        create("parquet", "(id INT, s STRING)", ", 'parquet.compression' = 'GZIP'");
        String insert = "INSERT INTO %s SELECT id, s FROM numbers";
        assertThat(session.plan(insert.formatted("ours")))
                .contains("stays on Flink: the GPU does not write the codec GZIP");
        session.execute(insert.formatted("ours"))
                .set("table.gpu.enabled", "false")
                .execute(insert.formatted("stock"));
        assertSameRows("SELECT * FROM %s", ROWS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "parquet.compression=UNCOMPRESSED",
                "parquet.compression=zstd",
                "orc.compress=NONE",
                "orc.compress=SNAPPY"
            })
    void writesCodec(String option) throws Exception {
        assumeTrue(engine == EngineKind.CUDF);
        create(
                option.substring(0, option.indexOf('.')),
                "(id INT, s STRING, m DECIMAL(18, 4))",
                ", '" + option.replace("=", "' = '") + "'");
        assertThat(insert("INTO %s SELECT id, s, m18 FROM numbers").hostEvaluatedRows()).isZero();
        assertSameRows("SELECT * FROM %s", ROWS);
        assertSameFooters(option.substring(0, option.indexOf('.')));
    }

    void create(String format, String columns, String options) {
        for (String table : List.of("ours", "stock")) {
            session.execute(
                    String.format(
                            "CREATE TABLE %s %s WITH ('connector' = 'filesystem', 'format' = '%s', 'path' = '%s'%s)",
                            table, columns, format, folder.resolve(table), options));
        }
    }

    /** Runs a statement for both tables. */
    JobReport insert(String statement) throws Exception {
        session.set("table.gpu.enabled", "false")
                .execute("INSERT " + statement.formatted("stock"))
                .set("table.gpu.enabled", "true");
        String ours = "INSERT " + statement.formatted("ours");
        assertThat(session.plan(ours)).contains("GpuSink").doesNotContain("GpuToRow");
        JobReport report =
                JobReport.of(
                        session.environment()
                                .executeSql(ours)
                                .getJobClient()
                                .orElseThrow()
                                .getJobExecutionResult()
                                .get()
                                .getAllAccumulatorResults());
        assertThat(engine == EngineKind.CUDF ? report.cudfTasks() : report.hostTasks())
                .isPositive();
        return report;
    }

    /** Flink, the plugin and DuckDB find the rows of Flink's own files. */
    private void assertReadAlike(String format, int count) throws Exception {
        List<String> stock = session.queryOnStockFlink("SELECT * FROM stock").sortedRows();
        assertThat(stock).hasSize(count);
        assertSameFooters(format);
        Session.assertSameRows(
                "Flink", session.queryOnStockFlink("SELECT * FROM ours").sortedRows(), stock);
        Session.assertSameRows(
                "the plugin", session.queryOnEngine("SELECT * FROM ours").sortedRows(), stock);
        if (format.equals("parquet")) {
            Session.assertSameRows("DuckDB", duckDbRows("ours"), duckDbRows("stock"));
        }
    }

    void assertSameRows(String query, int count) throws Exception {
        List<String> ours = session.queryOnStockFlink(query.formatted("ours")).sortedRows();
        List<String> stock = session.queryOnStockFlink(query.formatted("stock")).sortedRows();
        assertThat(ours).hasSize(count).hasSameSizeAs(stock);
        IntStream.range(0, count).forEach(i -> assertThat(ours.get(i)).isEqualTo(stock.get(i)));
    }

    void assertSameFooters(String format) throws IOException {
        assertThat(Footers.describe(folder.resolve("ours"), format))
                .isNotEmpty()
                .isEqualTo(Footers.describe(folder.resolve("stock"), format));
    }

    /** The visible files, without what is random in their names. */
    private List<String> layout(String table) throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve(table))) {
            return files.filter(Files::isRegularFile)
                    .map(
                            file ->
                                    folder.resolve(table)
                                            .relativize(file)
                                            .toString()
                                            .replaceAll("part-.*", "part"))
                    .filter(name -> !name.startsWith("."))
                    .distinct()
                    .sorted()
                    .toList();
        }
    }

    private List<String> duckDbRows(String table) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement();
                ResultSet result =
                        statement.executeQuery(
                                "SELECT CAST(whole AS VARCHAR) FROM read_parquet('"
                                        + folder.resolve(table)
                                        + "/**/part-*') whole ORDER BY 1")) {
            while (result.next()) {
                rows.add(result.getString(1));
            }
        }
        return rows;
    }
}

package io.flinkgpu.e2e.kernel;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Users' functions and built-in ones in whole queries. */
@OnEachEngine
class FunctionsITCase {
    private static final Queue<String> EVENTS = new ConcurrentLinkedQueue<>();

    @Parameter private EngineKind engine;
    private Session session;

    /** Claims to be deterministic, as a function does unless it says otherwise. */
    public static final class Counter extends ScalarFunction {
        private long calls;

        public Long eval(Integer any) {
            calls++;
            return calls;
        }
    }

    /** Tells of its life cycle. */
    public static final class Watched extends ScalarFunction {
        @Override
        public void open(FunctionContext context) {
            EVENTS.add("open");
        }

        public Integer eval(Integer number) {
            EVENTS.add("call " + number);
            return number;
        }

        @Override
        public void close() {
            EVENTS.add("close");
        }
    }

    /** Has no state to be seen. */
    public static final class Erratic extends ScalarFunction {
        public Integer eval(Integer number) {
            EVENTS.add("call");
            return number;
        }

        @Override
        public boolean isDeterministic() {
            return false;
        }
    }

    /** Cannot tell how it is called. */
    public static final class Inverse extends ScalarFunction {
        private static final int WHOLE = 1000;

        public Integer eval(Integer number) {
            return WHOLE / number;
        }
    }

    /** Gives the first element. */
    public static final class First extends ScalarFunction {
        public Integer eval(Integer[] numbers) {
            return numbers[0];
        }
    }

    /** Shows each character that it is given. */
    public static final class Units extends ScalarFunction {
        public String eval(String text) {
            return text == null ? "none" : text.chars().boxed().toList().toString();
        }
    }

    /** Shows each byte that it is given. */
    public static final class Octets extends ScalarFunction {
        public String eval(
                @DataTypeHint(value = "STRING", bridgedTo = StringData.class) StringData text) {
            return text == null ? "none" : HexFormat.of().formatHex(text.toBytes());
        }
    }

    @BeforeEach
    void openSession() throws Exception {
        session =
                Shop.session(Cluster.GPU_SHUFFLE, engine)
                        .set("parallelism.default", "1")
                        .set("table.exec.resource.default-parallelism", "1");
        for (Class<? extends ScalarFunction> function :
                List.of(Counter.class, Watched.class, Erratic.class, Inverse.class)) {
            session.environment().createTemporarySystemFunction(function.getSimpleName(), function);
        }
    }

    private static List<String> takeEvents() {
        List<String> events = List.copyOf(EVENTS);
        EVENTS.clear();
        return events;
    }

    /** Checks the answer, and gives the events of the plugin's run and of stock Flink's. */
    private List<List<String>> eventsOfBoth(String query) throws Exception {
        Shop.declareOneFile(session);
        takeEvents();
        Outcome stock = session.queryOnStockFlink(query);
        List<String> stockEvents = takeEvents();

        assertThat(session.queryOnEngine(query).sortedRows()).isEqualTo(stock.sortedRows());
        return List.of(takeEvents(), stockEvents);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT MAX(Counter(id)), SUM(Counter(item) - Counter(id)) FROM some_sales",
                "SELECT Watched(id), Watched(id + 1) + 1, store FROM some_sales WHERE id < 9 OR Watched(id) < 20",
                "SELECT Watched(id) FROM some_sales WHERE id * id = 2",
                "SELECT Erratic(id) + Erratic(id) FROM some_sales WHERE id < 50",
                "SELECT id, IF(MOD(id, 3) = 0, Watched(id), Watched(-id)), CASE WHEN Counter(id) > 9 THEN Counter(id) END, LN(Watched(id + 7)) FROM some_sales",
                "SELECT id, CASE WHEN Watched(id) > 5 THEN EXP(weight) END, CASE WHEN LN(id + 1) > 2 THEN Watched(100 / (id - 1)) END FROM some_sales",
                "SELECT id, RAND(3), CASE WHEN MOD(id, 2) = 0 THEN RAND_INTEGER(5, 100) END, RAND(id) FROM some_sales WHERE RAND(1) < 0.7"
            })
    void aFunctionThatCouldTellIsCalledInTheStageAsByFlink(String query) throws Exception {
        session.set("table.gpu.fallback", "fail");
        List<List<String>> events = eventsOfBoth(query);

        assertThat(events.get(0)).isEqualTo(events.get(1));
    }

    @Test
    void aFunctionGetsAnyTextAsFromFlink() throws Exception {
        session.environment().createTemporarySystemFunction("Units", Units.class);
        session.environment().createTemporarySystemFunction("Octets", Octets.class);
        String query =
                """
                SELECT Units(s), Octets(s), CASE WHEN n > 2 THEN Units(s) END FROM (
                  SELECT n, CAST(b AS STRING) AS s FROM (VALUES (0, x''), (1, x'4100'), (2, x'C3A9E4B8AD'),
                    (3, x'F09F9880'), (4, x'EFBFBD'), (5, x'41C3'), (6, x'FF41'), (7, x'EDA080'), (8, x'C080'),
                    (9, CAST(NULL AS BYTES))) AS t(n, b) ORDER BY n LIMIT 10)
                """;

        assertThat(session.plan(query)).contains("GpuCalc");
        assertThat(session.queryOnEngine(query).sortedRows())
                .hasSize(10)
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
    }

    @Test
    void aJoinThatCallsSuchAFunctionStaysOnFlink() throws Exception {
        String query =
                "SELECT COUNT(*) FROM some_sales s JOIN items i ON s.item = i.item AND Watched(s.id + i.kind) > 7";
        List<List<String>> events = eventsOfBoth(query);

        assertThat(events.get(0)).containsExactlyInAnyOrderElementsOf(events.get(1));
        assertThat(session.plan(query)).containsIgnoringCase("Watched may keep state");
    }

    /** The divisions would fail in the rows that Flink skips. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, CASE WHEN MOD(id, 5) = 0 THEN -1 WHEN 10 / MOD(id, 5) > 4 THEN Inverse(MOD(id, 5)) WHEN Inverse(MOD(id, 5)) > 300 THEN LN(weight) ELSE EXP(item) END FROM sales",
                "SELECT id, Inverse(MOD(id, 4)), UPPER(store) FROM sales WHERE MOD(id, 4) <> 0 AND Inverse(MOD(id, 4)) > 400 AND UPPER(store) <> 'S1'",
                "SELECT id, item > 3 OR LN(weight) > 1, item > 3 AND SIN(weight) > 0, JSON_OBJECT('a' VALUE JSON_ARRAY(Inverse(id + 1))) FROM sales",
                "SELECT s.id, i.kind FROM sales s JOIN items i ON s.item = i.item AND (MOD(s.id + i.item, 3) = 0 OR Inverse(MOD(s.id + i.item, 3)) > 600)"
            })
    void aCallWithoutAKernelIsMadeOnlyWhereFlinkMakesIt(String query) throws Exception {
        session.set("table.gpu.fallback", "fail");

        assertThat(session.plan(query)).contains("evaluates a part of ");
        session.assertStockRows(query);
    }

    /** One output fails in an early row, and the other in a later one. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT Inverse(CAST(id < 900 AS INT)), CAST(IF(id > 50, 'x', '1') AS INT) FROM some_sales",
                "SELECT CAST(IF(id > 900, 'x', '1') AS INT), Inverse(CAST(id < 50 AS INT)) FROM some_sales",
                "SELECT 7 / CAST(id < 50 AS INT) FROM some_sales WHERE CAST(IF(id > 900, 'x', '1') AS INT) > 0"
            })
    void theErrorIsThatOfTheFirstRowThatFails(String query) throws Exception {
        Shop.declareOneFile(session);
        Throwable stock = catchThrowable(() -> session.queryOnStockFlink(query));

        assertThat(session.plan(query)).contains("GpuCalc");
        assertThat(catchThrowable(() -> session.query(query)))
                .rootCause()
                .hasToString(assertThat(stock).rootCause().actual().toString());
    }

    @Test
    void namesOfTheTableApiNeedNoKernel() {
        Table renamed =
                session.environment()
                        .from("sales")
                        .select($("id").plus(1).as("next"), $("store"))
                        .as("a", "b")
                        .where($("a").isGreater(3));

        assertThat(renamed.explain()).contains("GpuCalc").doesNotContain("Flink's code");
    }

    @Test
    void theReadersOfOneCalcSeeTheSameRandomValues(@TempDir Path directory) throws Exception {
        Table marked =
                session.environment()
                        .sqlQuery("SELECT id, UUID() AS mark, Watched(id) AS seen FROM sales");
        StatementSet inserts = session.environment().createStatementSet();
        for (String name : List.of("first_copy", "second_copy")) {
            session.execute(
                    "CREATE TABLE "
                            + name
                            + " (id INT, mark STRING, seen INT)"
                            + Shop.parquet(directory.resolve(name)));
            inserts.addInsert(name, marked);
        }
        session.set("table.gpu.fallback", "fail");
        takeEvents();
        inserts.execute().await();

        assertThat(takeEvents()).filteredOn("call 7"::equals).hasSize(1);
        assertThat(session.query("SELECT * FROM first_copy").sortedRows())
                .isNotEmpty()
                .isEqualTo(session.query("SELECT * FROM second_copy").sortedRows());
    }

    @Test
    void aFunctionWithStateSeesAFileInItsOrder() {
        assertThat(session.plan("SELECT MAX(Counter(id)) FROM sales")).contains("rowOrder=[kept]");
        assertThat(session.plan("SELECT MAX(Inverse(id) + RAND()) FROM sales"))
                .doesNotContain("rowOrder");
    }

    @Test
    void aFunctionWithABuiltInNameMayShowTheOrderOfAnArray() throws Exception {
        Shop.declareOneFile(session);
        session.environment().createTemporarySystemFunction("ARRAY_MIN", First.class);
        String query =
                "SELECT store, ARRAY_MIN(ARRAY_AGG(id)) FROM (SELECT DISTINCT id, store FROM some_sales WHERE id < 200) GROUP BY store";

        assertThat(session.query(query).sortedRows())
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
        assertThat(session.plan(query)).contains("ARRAY_AGG depends on the order");
    }

    @Test
    void randomValuesHaveKernels() throws Exception {
        String query =
                "SELECT COUNT(DISTINCT UUID()) - COUNT(*), MIN(RAND()) >= 0, MAX(RAND_INTEGER(3)), MAX(CHAR_LENGTH(UUID())) FROM sales";
        session.set("table.gpu.fallback", "fail");
        Outcome outcome = session.queryOnEngine(query);

        assertThat(session.plan(query)).doesNotContain("Flink's code");
        assertThat(outcome.report().hostEvaluatedRows()).isZero();
        assertThat(outcome.rows()).containsExactly("0 | true | 2 | 36");
    }

    @Test
    void aStatelessFunctionRunsInsideTheStageAndOnlyForItsRows() throws Exception {
        String query =
                "SELECT Inverse(id) * 2 AS twice, CASE WHEN MOD(id, 3) <> 0 THEN Inverse(MOD(id, 3)) END AS guarded FROM sales";
        session.set("table.gpu.fallback", "fail");

        assertThat(session.plan(query))
                .contains("evaluates a part of twice: ", "evaluates a part of guarded: ");
        assertThat(session.queryOnEngine(query).sortedRows())
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
    }

    /**
     * The values are packed by Flink's writers and pass through an exchange before they are read.
     */
    @Test
    void nestedValuesAreReadWhereTheyLie() throws Exception {
        session.environment()
                .createTemporaryView(
                        "baskets",
                        session.environment()
                                .fromValues(
                                        DataTypes.ROW(
                                                DataTypes.FIELD("item", DataTypes.INT()),
                                                DataTypes.FIELD(
                                                        "owner",
                                                        DataTypes.of(
                                                                "ROW<name STRING, scores ARRAY<INT>>")),
                                                DataTypes.FIELD(
                                                        "tags",
                                                        DataTypes.of("MAP<STRING, STRING>"))),
                                        Row.of(
                                                1,
                                                Row.of("Ann", new Integer[] {4, null, 6}),
                                                Map.of("a", "first of all")),
                                        Row.of(
                                                2,
                                                Row.of("Bartholomew", new Integer[] {7}),
                                                Map.of("b", "x", "a", "y")),
                                        Row.of(3, null, null)));
        String query =
                "SELECT s.id, b.owner.name, b.owner.scores[MOD(s.id, 4)], CARDINALITY(b.tags) + s.id FROM sales s JOIN baskets b ON s.item = b.item"
                        + " WHERE b.tags['a'] <> s.store OR b.owner IS NULL";
        session.set("table.gpu.placement", "always");

        assertThat(session.plan(query).lines())
                .noneMatch(line -> line.matches(".*evaluates.*(FIELD|ITEM|CARDINALITY|IS NULL).*"));
        session.assertStockRows(query);
    }

    /** Flink takes these values to be NOT NULL, and gives -1 or NULL for a missing one. */
    @Test
    void aMissingEntryOfALiteralIsWhatFlinkMakesOfIt() throws Exception {
        String query =
                "SELECT id, MAP['s1', 1, 's2', 2][store] + id, COALESCE(ARRAY[7, 8][MOD(id, 4)], 0), ARRAY[7, 8][MOD(id, 4)] IS NULL FROM sales";
        session.set("table.gpu.fallback", "fail");

        List<String> stock = session.queryOnStockFlink(query).sortedRows();

        assertThat(session.queryOnEngine(query).sortedRows()).isEqualTo(stock);
        assertThat(session.set("table.gpu.disabled", "ITEM").plan(query))
                .contains("evaluates a part of ");
        assertThat(session.queryOnEngine(query).sortedRows()).isEqualTo(stock);
    }

    /** The optimizer folds constants and rewrites calls, which the differential test does not. */
    @Test
    void optimizedExpressionsKeepTheirKernels() throws Exception {
        String query =
                """
 SELECT ROUND(weight, 1), SQRT(weight), LPAD(store, 1 + 4, '.'), TRIM(store), TRANSLATE(store, 's', 'S'),
   REGEXP_EXTRACT(store, '([0-9]+)', 1), IF(id > 9, 'a', 'bb'), IFNULL(store, '-'), NULLIF(item, 3),
   CAST(id AS STRING) || MD5(store), TIMESTAMPDIFF(MONTH, DATE '2001-01-31', sold), WEEK(sold),
   UNIX_TIMESTAMP(CAST(sold AS STRING), 'yyyy-MM-dd'), FROM_UNIXTIME(id * 100000), sold + INTERVAL '3' MONTH
 FROM sales WHERE store NOT LIKE '%9' AND item IS DISTINCT FROM id AND CAST(sold AS DATE) <> '2024-03-01'""";
        session.set("table.gpu.fallback", "fail").set("table.local-time-zone", "America/New_York");
        Outcome outcome = session.queryOnEngine(query);

        assertThat(session.plan(query)).doesNotContain("Flink's code");
        assertThat(outcome.report().hostEvaluatedRows()).isZero();
        assertThat(outcome.sortedRows())
                .isNotEmpty()
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
    }
}

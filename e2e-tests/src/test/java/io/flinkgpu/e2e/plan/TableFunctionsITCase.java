package io.flinkgpu.e2e.plan;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.FunctionHint;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Users' table functions, which run on the host inside a stage. */
@OnEachEngine
class TableFunctionsITCase {
    private static final Queue<String> EVENTS = new ConcurrentLinkedQueue<>();

    @Parameter private EngineKind engine;
    private Session session;

    /** Gives one row over and over, with other fields. */
    @FunctionHint(output = @DataTypeHint("ROW<word STRING, size INT, letters ARRAY<STRING>>"))
    public static final class Words extends TableFunction<Row> {
        public void eval(@Nullable String text, String separator) {
            Row row = new Row(3);
            for (String word :
                    text == null || text.isEmpty() ? new String[0] : text.split(separator)) {
                row.setField(0, word);
                row.setField(1, word.isEmpty() ? null : word.length());
                row.setField(2, word.split(""));
                collect(row);
            }
        }
    }

    /** Tells of its life cycle, numbers its calls, and gives a last row when it finishes. */
    public static final class Watched extends TableFunction<Long> {
        private long calls;

        @Override
        public void open(FunctionContext context) {
            EVENTS.add("open");
        }

        public void eval(Integer id) {
            EVENTS.add("call " + id);
            collect(++calls);
        }

        @Override
        public void finish() {
            EVENTS.add("finish");
            if (calls > 0) {
                collect(-calls);
            }
        }

        @Override
        public void close() {
            EVENTS.add("close");
        }
    }

    /** Gives as many long texts as it is asked for. */
    public static final class Series extends TableFunction<String> {
        public void eval(Integer count) {
            for (int i = 0; i < Math.abs(count); i++) {
                collect("-".repeat(200) + i);
            }
            if (count < 0) {
                throw new IllegalArgumentException("No series has " + count + " rows");
            }
        }
    }

    /** Says whether its arguments are equal. */
    public static final class Same extends TableFunction<Boolean> {
        public void eval(Double one, Double other) {
            collect(one.equals(other));
        }
    }

    /** Has state, so it must see each row once and in order. */
    public static final class Counter extends ScalarFunction {
        private int calls;

        public Integer eval(Integer any) {
            return calls++;
        }
    }

    /** A structured type. */
    public static final class Point {
        public int x;
        public @Nullable String label;
    }

    /** Gives an array that only Flink's code can unnest. */
    public static final class Points extends ScalarFunction {
        public Point[] eval(Integer x) {
            Point point = new Point();
            point.x = x;
            return new Point[] {point, new Point()};
        }
    }

    @BeforeEach
    void openSession() {
        session =
                new Session(Cluster.GPU_SHUFFLE, engine, 1)
                        .set("table.exec.resource.default-parallelism", "1")
                        .set("table.gpu.fallback", "fail")
                        .execute(
                                """
                                CREATE TEMPORARY VIEW notes AS
                                SELECT id, NULLIF(text, '~') AS text, ARRAY[id, NULLIF(id, 1)] AS marks
                                FROM (VALUES (1, 'a bb'), (2, '~'), (3, ''), (4, 'ccc  a'), (5, 'é')) AS v(id, text)
                                """);
        for (Class<? extends UserDefinedFunction> function :
                List.of(
                        Words.class,
                        Watched.class,
                        Series.class,
                        Same.class,
                        Counter.class,
                        Points.class)) {
            session.environment().createTemporarySystemFunction(function.getSimpleName(), function);
        }
        EVENTS.clear();
    }

    @AfterEach
    void nothingLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM notes, LATERAL TABLE(Words(text, ' '))",
                "SELECT marks, size FROM notes LEFT JOIN LATERAL TABLE(Words(UPPER(text), ' ')) ON TRUE",
                "SELECT word FROM notes, LATERAL TABLE(Words(text, ' ')) WHERE size > 1",
                "SELECT id, m FROM notes LEFT JOIN UNNEST(marks) AS u(m) ON m < 3",
                "SELECT COUNT(*) FROM notes, LATERAL TABLE(Words('x y', ' '))",
                "SELECT word FROM notes, LATERAL TABLE(Words(text, ' ')) WHERE COALESCE(size, 9) > 1 AND Counter(size) <> 1",
                "SELECT id, m FROM notes LEFT JOIN UNNEST(marks) AS u(m) ON COALESCE(m, 9) > 2",
                "SELECT id, same FROM notes, LATERAL TABLE(Same(RAND() * id, RAND() * id)) AS s(same)",
                "SELECT id, CHAR_LENGTH(line) FROM notes, LATERAL TABLE(Series(Counter(id))) AS s(line)",
                "SELECT id, x, label FROM notes CROSS JOIN UNNEST(Points(id)) AS p(x, label)"
            })
    void givesFlinksRowsInFlinksOrder(String query) throws Exception {
        assertThat(session.plan(query)).contains("GpuTableFunction");
        assertThat(session.queryOnEngine(query).rows())
                .isNotEmpty()
                .isEqualTo(session.queryOnStockFlink(query).rows());
    }

    @Test
    void takesAFunctionOfTheTableApi() throws Exception {
        Table words =
                session.environment()
                        .from("notes")
                        .leftOuterJoinLateral(call(new Words(), $("text"), " "))
                        .select($("id"), $("size"));

        assertThat(words.explain()).contains("GpuTableFunction");
        assertThat(Outcome.of(words.execute()).rows())
                .containsExactly(
                        "1 | 1",
                        "1 | 2",
                        "2 | NULL",
                        "3 | NULL",
                        "4 | 3",
                        "4 | NULL",
                        "4 | 1",
                        "5 | 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"id <> 2", "CHAR_LENGTH(text) > 99"})
    void hasFlinksLifeCycle(String condition) throws Exception {
        String query =
                "SELECT id, n FROM (SELECT * FROM notes WHERE %s), LATERAL TABLE(Watched(id)) AS w(n)"
                        .formatted(condition);
        List<String> rows = session.queryOnStockFlink(query).rows();
        Session.assertNoLeaks();
        List<String> events = List.copyOf(EVENTS);
        EVENTS.clear();

        assertThat(session.set("table.gpu.batch-size", "16b").queryOnEngine(query).rows())
                .isEqualTo(rows);
        assertThat(EVENTS)
                .startsWith("open")
                .endsWith("finish", "close")
                .containsExactlyElementsOf(events);
    }

    @Test
    void aFunctionWithStateSeesAFileInItsOrder() throws Exception {
        Shop.declareOneFile(session);
        String query = "SELECT MAX(n) FROM some_sales, LATERAL TABLE(%s(id)) AS f(n)";

        assertThat(session.plan(query.formatted("Watched"))).contains("rowOrder=[kept]");
        assertThat(session.plan(query.formatted("Series"))).doesNotContain("rowOrder");
    }

    @Test
    void oneCallMayGiveMoreThanFitsInMemory() throws Exception {
        Outcome answer =
                session.set("table.gpu.batch-size", "256kb")
                        .set("table.gpu.memory.device-limit", "8mb")
                        .set("table.gpu.memory.host-limit", "0")
                        .queryOnEngine(
                                "SELECT SUM(id), MAX(SUBSTRING(line FROM 201)) FROM notes,"
                                        + " LATERAL TABLE(Series(IF(id = 4, 200000, 1))) AS s(line)");

        assertThat(answer.rows()).containsExactly("800011 | '99999'");
        assertThat(answer.report().memory()).containsKey(MemoryMetric.DISK_BYTES);
    }

    @Test
    void passesOnTheFunctionsFailure() {
        String query = "SELECT * FROM notes, LATERAL TABLE(Series(2 - id))";

        assertThat(Failures.messages(catchException(() -> session.queryOnEngine(query))))
                .contains("No series has -1 rows");
    }
}

package io.flinkgpu.e2e.plan;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitioned joins with nine tenths of the probe rows on one key, against stock Flink. */
@OnEachEngine
class SkewedJoinsITCase {
    private static final int HOT_KEY = 7;
    private static final int TASKS = 3;
    private static final String HINT = "SELECT /*+ SHUFFLE_HASH(d) */ ";
    private static final String INNER =
            HINT + "id, seen(f.k, name) FROM facts f JOIN names d ON f.k = d.k";
    private static final Set<Integer> TASKS_WITH_THE_HOT_KEY = ConcurrentHashMap.newKeySet();

    @Parameter private EngineKind engine;

    /** Gives its second argument, and notes which tasks meet the hot key. */
    public static final class Seen extends ScalarFunction {
        private int task;

        @Override
        public void open(FunctionContext context) {
            task = context.getTaskInfo().getIndexOfThisSubtask();
        }

        public String eval(Integer key, String value) {
            if (key != null && key == HOT_KEY) {
                TASKS_WITH_THE_HOT_KEY.add(task);
            }
            return value;
        }
    }

    @ParameterizedTest
    @EnumSource(Cluster.class)
    void severalTasksShareAHotKey(Cluster cluster) throws Exception {
        assertThat(tasksWithTheHotKey(session(cluster), INNER)).hasSizeGreaterThan(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id, seen(f.k, name) FROM facts f LEFT JOIN names d ON f.k = d.k AND id > d.n",
                "seen(f.k, name), COUNT(*) FROM facts f JOIN names d ON f.k = d.k GROUP BY seen(f.k, name)"
            })
    void soTheyDoBeforeStepsThatTakeAnyRows(String query) throws Exception {
        assertThat(tasksWithTheHotKey(session(Cluster.GPU_SHUFFLE), HINT + query))
                .hasSizeGreaterThan(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id, seen(f.k, name) FROM facts f FULL JOIN names d ON f.k = d.k AND id < d.n",
                "f.k, COUNT(seen(f.k, name)) FROM facts f JOIN names d ON f.k = d.k GROUP BY f.k",
                "id, COUNT(seen(f.k, name)) OVER (PARTITION BY f.k) FROM facts f JOIN names d ON f.k = d.k"
            })
    void oneTaskKeepsAKeyThatALaterStepNeedsWhole(String query) throws Exception {
        assertThat(tasksWithTheHotKey(session(Cluster.GPU_SHUFFLE), HINT + query)).hasSize(1);
    }

    @Test
    void aSelfJoinFindsEveryPair() throws Exception {
        String query =
                """
                WITH few AS (SELECT id, k FROM facts WHERE MOD(id, 23) = 0)
                SELECT /*+ SHUFFLE_HASH(d) */ COUNT(seen(f.k, CAST(f.id + d.id AS STRING)))
                FROM few f JOIN few d ON f.k = d.k""";

        assertThat(tasksWithTheHotKey(session(Cluster.GPU_SHUFFLE), query)).isNotEmpty();
    }

    @Test
    void flinksOptionSwitchesItOff() throws Exception {
        Session session =
                session(Cluster.GPU_SHUFFLE)
                        .set("table.optimizer.skewed-join-optimization.strategy", "none");

        assertThat(tasksWithTheHotKey(session, INNER)).hasSize(1);
    }

    private static Set<Integer> tasksWithTheHotKey(Session session, String query) throws Exception {
        var expected = session.queryOnStockFlink(query).sortedRows();
        TASKS_WITH_THE_HOT_KEY.clear();

        Session.assertSameRows(query, session.queryOnEngine(query).sortedRows(), expected);

        assertThat(session.plan(query)).contains("GpuHashJoin");
        Session.assertNoLeaks();
        return TASKS_WITH_THE_HOT_KEY;
    }

    private Session session(Cluster cluster) {
        Session session =
                new Session(cluster, engine, TASKS)
                        .set("table.optimizer.skewed-join-optimization.skewed-threshold", "1kb");
        session.environment()
                .createTemporaryView(
                        "numbers",
                        session.environment()
                                .fromDataStream(dealtNumbers(session))
                                .select($("f0").cast(DataTypes.INT()).as("n")));
        session.execute(
                        "CREATE TEMPORARY VIEW facts AS SELECT n AS id, IF(MOD(n, 10) > 0, "
                                + HOT_KEY
                                + ", NULLIF(n / 10, 9)) AS k FROM numbers")
                .execute(
                        "CREATE TEMPORARY VIEW names AS SELECT n, MOD(n, 500) AS k, CAST(n AS STRING) AS name FROM numbers WHERE n < 600");
        session.environment().createTemporarySystemFunction("seen", Seen.class);
        return session;
    }

    /**
     * A partition is split by producer, so each gets a third of the rows. Of a parallel source, the
     * quickest task could take every split.
     */
    private static DataStream<Long> dealtNumbers(Session session) {
        return session.streams()
                .fromSequence(1, 9000)
                .setParallelism(1)
                .partitionCustom((Long n, int tasks) -> (int) (n % tasks), (Long n) -> n)
                .map(n -> n)
                .setParallelism(TASKS);
    }
}

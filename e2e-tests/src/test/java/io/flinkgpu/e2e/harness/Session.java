package io.flinkgpu.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.testing.RowAssertions;
import io.flinkgpu.runtime.testing.TestContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A user's table environment on a shared cluster. */
public final class Session {
    private static final Pattern GPU_NODE = Pattern.compile("(?m)^[ :+-]*Gpu");
    private static final Duration CLEAN_UP_TIME = Duration.ofSeconds(20);

    private final StreamExecutionEnvironment streams;
    private final StreamTableEnvironment environment;
    private final EngineKind engine;

    /** A session that converts all that it can. Aborts the test if the engine is not there. */
    public Session(Cluster cluster, EngineKind engine, int parallelism) {
        if (engine == EngineKind.CUDF) {
            TestContext.assumeGpu();
        }
        this.streams = cluster.newEnvironment(parallelism);
        this.environment =
                StreamTableEnvironment.create(
                        streams,
                        EnvironmentSettings.newInstance()
                                .inBatchMode()
                                .withConfiguration(cluster.configuration())
                                .build());
        this.engine = engine;
        set("table.gpu.engine", engine.toString()).set("table.gpu.placement", "always");
    }

    public StreamTableEnvironment environment() {
        return environment;
    }

    public StreamExecutionEnvironment streams() {
        return streams;
    }

    public Session set(String option, String value) {
        environment.getConfig().set(option, value);
        return this;
    }

    /** Plans as a user's session does by default, which the tests' own options would hide. */
    public Session withDefaultPlacement() {
        return set("table.gpu.placement", "cost")
                .set("execution.batch.adaptive.auto-parallelism.avg-data-volume-per-task", "16mb");
    }

    public Session execute(String statement) {
        try {
            environment.executeSql(statement).await();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException("The statement failed: " + statement, e);
        }
        return this;
    }

    /** The plan that runs, and the placement section of EXPLAIN. */
    public String plan(String query) {
        String title = "== Optimized Execution Plan ==\n";
        String explained = environment.explainSql(query);
        return explained.substring(explained.indexOf(title) + title.length());
    }

    public static boolean hasGpuNodes(String plan) {
        return GPU_NODE.matcher(plan).find();
    }

    /** Runs a query, and checks that no task used the other engine. */
    public Outcome query(String query) throws Exception {
        Outcome answer = Outcome.of(environment.executeSql(query));
        assertThat(tasks(answer, engine == EngineKind.HOST ? EngineKind.CUDF : EngineKind.HOST))
                .as("tasks on the other engine")
                .isZero();
        return answer;
    }

    /** Runs a query, and checks that this session's engine had a part in it. */
    public Outcome queryOnEngine(String query) throws Exception {
        Outcome answer = query(query);
        assertThat(tasks(answer, engine)).as("tasks on the %s engine", engine).isPositive();
        return answer;
    }

    /**
     * As {@link #queryOnEngine}, and checks that it gives stock Flink's rows, of which there are
     * some, in any order.
     */
    public Outcome assertStockRows(String query) throws Exception {
        Outcome answer = queryOnEngine(query);
        assertThat(answer.sortedRows())
                .isNotEmpty()
                .isEqualTo(queryOnStockFlink(query).sortedRows());
        return answer;
    }

    /** Runs a query whose tasks may use either engine. */
    public Outcome queryOnAnyEngine(String query) throws Exception {
        return Outcome.of(environment.executeSql(query));
    }

    /** Runs a query without the plugin. */
    public Outcome queryOnStockFlink(String query) throws Exception {
        set("table.gpu.enabled", "false");
        try {
            Outcome answer = queryOnAnyEngine(query);
            assertThat(answer.report()).isEqualTo(new JobReport(0, 0, 0));
            return answer;
        } finally {
            set("table.gpu.enabled", "true");
        }
    }

    private static long tasks(Outcome answer, EngineKind kind) {
        return kind == EngineKind.CUDF ? answer.report().cudfTasks() : answer.report().hostTasks();
    }

    /** Compares many rows in order, and shows only a few that differ. */
    public static void assertSameRows(String what, List<String> actual, List<String> expected) {
        RowAssertions.assertInOrder(
                what,
                actual.stream().map(List::<Object>of).toList(),
                expected.stream().map(List::<Object>of).toList());
    }

    /** A TaskManager frees a job's blocks shortly after the client has its result. */
    public static void assertNoLeaks() throws InterruptedException {
        Deadline deadline = Deadline.fromNow(CLEAN_UP_TIME);
        while (!GpuRuntime.leaks().isEmpty() && deadline.hasTimeLeft()) {
            Thread.sleep(5);
        }
        assertThat(GpuRuntime.leaks()).as("memory still held").isEmpty();
    }
}

package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchException;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.client.JobCancellationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A failing query fails its own job with a useful error, and leaves the cluster fit for the next.
 */
@OnEachEngine
class QueryErrorsITCase {
    @Parameter private EngineKind engine;
    private Session session;

    @BeforeEach
    void openSession() throws Exception {
        session = Shop.session(Cluster.GPU_SHUFFLE, engine).set("table.gpu.fallback", "fail");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT i.kind, SUM(s.id / i.kind) FROM sales s JOIN items i ON s.item = i.item GROUP BY i.kind",
                "SELECT SUM(price / (price - price)) FROM sales",
                "SELECT MAX(CAST(store AS INT)) FROM sales",
                "SELECT id FROM sales WHERE item = (SELECT item FROM items WHERE kind = 1)",
                "SELECT * FROM (SELECT kind FROM items UNION ALL SELECT 1 / (kind - kind) FROM items) LIMIT 1",
                "SELECT * FROM (VALUES (1), (CAST('x' AS INT))) LIMIT 1",
                "SELECT id FROM sales WHERE 1 / (id - 5999) < 5 LIMIT 1"
            })
    void failsWithFlinksException(String query) throws Exception {
        assertFailsAlike(query);
    }

    @Test
    void aLimitHidesNoBadLine(@TempDir Path directory) throws Exception {
        Files.writeString(directory.resolve("part"), "7\n".repeat(100_000) + "seven\n");
        session.execute(
                "CREATE TABLE lines (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"
                        + directory
                        + "')");

        assertFailsAlike("SELECT n FROM lines WHERE n > 1 LIMIT 1");
    }

    private void assertFailsAlike(String query) throws Exception {
        session.set("table.gpu.batch-size", "4kb");
        List<String> stock =
                Failures.classNames(catchException(() -> session.queryOnStockFlink(query)));

        List<String> ours = Failures.classNames(catchException(() -> session.query(query)));

        assertThat(stock).isNotEmpty();
        assertThat(ours).last().isEqualTo(stock.get(stock.size() - 1));
        assertNextJobRuns();
    }

    @ParameterizedTest
    @ValueSource(strings = {"truncated", "garbled", "text"})
    void aCorruptFileIsNamed(String damage, @TempDir Path directory) throws Exception {
        session.execute("CREATE TABLE copied (id INT, store STRING)" + Shop.parquet(directory))
                .execute("INSERT INTO copied SELECT id, store FROM sales");
        Path file;
        try (Stream<Path> files = Files.list(directory)) {
            file =
                    files.filter(path -> path.getFileName().toString().startsWith("part-"))
                            .max(Comparator.comparingLong(path -> path.toFile().length()))
                            .orElseThrow();
        }
        byte[] bytes = Files.readAllBytes(file);
        switch (damage) {
            case "truncated" -> bytes = Arrays.copyOf(bytes, bytes.length / 2);
            case "garbled" -> Arrays.fill(bytes, 4, 400, (byte) 0xFF);
            default -> bytes = "id,store\n1,s1\n".getBytes(StandardCharsets.UTF_8);
        }
        Files.write(file, bytes);

        Exception failure =
                catchException(
                        () -> session.query("SELECT store, SUM(id) FROM copied GROUP BY store"));

        assertThat(Failures.messages(failure)).contains(file.getFileName().toString());
        assertNextJobRuns();
    }

    @Test
    void aCancelledJobLeavesNothingBehind() throws Exception {
        String endless =
                "SELECT SUM(a.weight * b.weight * c.weight) FROM sales a, sales b, sales c WHERE a.id + b.id <> c.id";
        JobClient job = session.environment().executeSql(endless).getJobClient().orElseThrow();
        while (GpuRuntime.leaks().isEmpty()) {
            assertThat(job.getJobStatus().get().isTerminalState()).isFalse();
            Thread.sleep(5);
        }

        job.cancel().get();

        assertThatThrownBy(() -> job.getJobExecutionResult().get())
                .hasRootCauseInstanceOf(JobCancellationException.class);
        assertNextJobRuns();
    }

    private void assertNextJobRuns() throws Exception {
        Session.assertNoLeaks();
        assertThat(session.queryOnEngine("SELECT COUNT(*), MAX(id) FROM sales").rows())
                .containsExactly("6000 | 6000");
    }
}

package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.memory.ColumnCache;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.stage.StepMetric;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.types.logical.BigIntType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** A job decodes a column once for all its scans. Only the GPU decodes chunks, or counts them. */
@OnEachEngine
class SharedScansITCase {
    private static final int FILES = 4;
    private static final AtomicReference<Engine> KEEPER = new AtomicReference<>();

    @TempDir static Path folder;

    @TempDir Path out;

    @Parameter private EngineKind engine;

    /** A file's identity can be proved only some seconds after its last change. */
    @BeforeAll
    static void write() throws Exception {
        for (int file = 0; file < FILES; file++) {
            NestedScansITCase.duckDb(
                    "COPY (SELECT i::INT AS id, (i %% 50)::INT AS k, i * 7 %% 100 AS v, 'n' || i AS name FROM range(%d, %d) t(i)) TO '%s' (FORMAT parquet)"
                            .formatted(file * 1000, (file + 1) * 1000, folder.resolve("f" + file)));
        }
        Thread.sleep(3100);
    }

    /** It also empties the cache. */
    @AfterEach
    void checkLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @Test
    void aQueryDecodesEachColumnOnce() throws Exception {
        String query =
                "SELECT name, v FROM t, (SELECT k AS gk, MAX(v) AS most FROM t WHERE id < 2000 GROUP BY k) WHERE k = gk AND v = most";
        Session session = session();
        Outcome outcome = session.assertStockRows(query);
        assertThat(session.plan(query))
                .contains("fields=[k, v, name], shared=[k, v]", "fields=[id, k, v], shared=[k, v]");
        // The filter on id leaves two files.
        assertChunks(outcome, 3 * FILES + 2, 2 * 2);
    }

    @Test
    void theStatementsOfASetShareAColumnUnderAnyNameOfTheTable() throws Exception {
        Session session =
                session()
                        .execute("CREATE TABLE same (v BIGINT, id INT)" + Shop.parquet(folder))
                        .execute("CREATE TABLE a (x BIGINT)" + Shop.parquet(out.resolve("a")))
                        .execute("CREATE TABLE b (x BIGINT)" + Shop.parquet(out.resolve("b")));
        StatementSet set =
                session.environment()
                        .createStatementSet()
                        .addInsertSql("INSERT INTO a SELECT SUM(v) FROM t")
                        .addInsertSql("INSERT INTO b SELECT SUM(v + id) FROM same");

        assertThat(set.explain()).contains("fields=[v], shared=[v]", "fields=[v, id], shared=[v]");
        assertChunks(Outcome.of(set.execute()), 2 * FILES, FILES);
        assertThat(session.queryOnStockFlink("SELECT * FROM a, b").rows())
                .containsExactly("198000 | 8196000");
    }

    @Test
    @Timeout(60)
    void aColumnThatNoOtherScanCameForGoesWithItsJob() throws Exception {
        List<Boolean> kept =
                session()
                        .streams()
                        .fromData(1L)
                        .transform("keep", Types.BOOLEAN, new Keeper())
                        .executeAndCollect(2);

        assertThat(kept).containsExactly(true);
        while (KEEPER.get().allocatedBytes() > 0) {
            Thread.sleep(5);
        }
    }

    private Session session() {
        return new Session(Cluster.GPU_SHUFFLE, engine, 2)
                .execute(
                        "CREATE TABLE t (id INT, k INT, v BIGINT, name STRING)"
                                + Shop.parquet(folder));
    }

    private void assertChunks(Outcome outcome, long decoded, long cached) {
        assertThat(List.of(StepMetric.DECODED_CHUNKS, StepMetric.CACHED_CHUNKS))
                .map(metric -> outcome.steps().stream().mapToLong(step -> step.count(metric)).sum())
                .isEqualTo(engine == EngineKind.CUDF ? List.of(decoded, cached) : List.of(0L, 0L));
    }

    /** Leaves a column in the host engine's cache, which keeps nothing from one job to the next. */
    private static final class Keeper extends AbstractStreamOperator<Boolean>
            implements OneInputStreamOperator<Long, Boolean> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(StreamRecord<Long> value) {
            JobSettings settings =
                    JobSettings.of(
                            new Configuration()
                                    .set(GpuOptions.ENGINE, GpuOptions.EngineChoice.HOST));
            ColumnCache.Part part = new ColumnCache.Part("key", 100, 2);
            try (TaskMemory task =
                            GpuRuntime.openTask(getContainingTask().getEnvironment(), settings);
                    Column column =
                            task.engine()
                                    .constant(
                                            new Literal(value.getValue(), new BigIntType()),
                                            part.rows())) {
                KEEPER.set(task.engine());
                task.columnCache().offer(List.of(part), column);
                output.collect(new StreamRecord<>(task.columnCache().contains(part)));
            }
        }
    }
}

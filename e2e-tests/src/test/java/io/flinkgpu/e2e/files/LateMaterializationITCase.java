package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.StepMetric;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A top-N of a wide table reads all columns only of the files that have its rows. */
@OnEachEngine
class LateMaterializationITCase {
    private static final int FILES = 8;
    private static final int FILE_ROWS = 1000;

    @TempDir static Path folder;

    @Parameter private EngineKind engine;

    /** A file for each week. Only the second has NULL keys, and the fifth has the best scores. */
    @BeforeAll
    static void write() throws SQLException {
        for (int file = 0; file < FILES; file++) {
            NestedScansITCase.duckDb(
                    """
                    COPY (SELECT i::INT AS id, TIMESTAMP '2024-01-01' + to_microseconds(i * 604800123) AS ts,
                      CASE WHEN i NOT IN (1500, 1501) THEN (i * 7 %% 1000 + IF(i // 1000 = 4, 1000, 0))::INT END AS score, i / 3 AS ratio,
                      repeat('x', 90) || i AS text, ['a' || i] AS tags
                      FROM range(%d, %d) t(i)) TO '%s' (FORMAT parquet)
                    """
                            .formatted(
                                    file * FILE_ROWS,
                                    (file + 1) * FILE_ROWS,
                                    folder.resolve("f" + file)));
        }
    }

    /** The numbers are the files that are read again, where 0 means that there is one scan. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            1 | SELECT * FROM wide ORDER BY ts DESC LIMIT 10
            1 | SELECT * FROM wide WHERE ratio > 7 ORDER BY score DESC, id LIMIT 5 OFFSET 3
            2 | SELECT * FROM wide ORDER BY score, id LIMIT 3
            1 | SELECT id, text, tags[1] FROM wide WHERE score IS NULL ORDER BY score DESC, id LIMIT 10
            0 | SELECT id, ts FROM wide ORDER BY ts DESC LIMIT 10
            0 | SELECT * FROM wide ORDER BY ratio LIMIT 10
            0 | SELECT * FROM wide WHERE 1 / (id + 1) = 0 ORDER BY id LIMIT 10
            """)
    void readsWholeRowsOnlyWhereTheFirstAre(int files, String query) throws Exception {
        Session session =
                new Session(Cluster.GPU_SHUFFLE, engine, 2)
                        .set("table.optimizer.join.broadcast-threshold", "1000")
                        .execute(
                                "CREATE TABLE wide (id INT, ts TIMESTAMP(3), score INT, ratio DOUBLE, text STRING, tags ARRAY<STRING>)"
                                        + Shop.parquet(folder));
        Outcome outcome = session.queryOnEngine(query);

        assertThat(outcome.rows()).isNotEmpty().isEqualTo(session.queryOnStockFlink(query).rows());
        assertThat(session.plan(query).contains("GpuKeyFilter")).isEqualTo(files > 0);
        if (files > 0) {
            assertThat(
                            outcome.steps().stream()
                                    .filter(
                                            step ->
                                                    step.label()
                                                            .description()
                                                            .matches("GpuScan.*text.*"))
                                    .mapToLong(step -> step.count(StepMetric.ROWS))
                                    .sum())
                    .isEqualTo((long) files * FILE_ROWS);
        }
        Session.assertNoLeaks();
    }
}

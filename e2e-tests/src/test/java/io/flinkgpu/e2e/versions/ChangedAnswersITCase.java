package io.flinkgpu.e2e.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.compat.SupportedFlink;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Flink has changed is left to Flink's code under the older versions, and only there. */
@OnEachEngine
class ChangedAnswersITCase {
    @Parameter private EngineKind engine;
    @TempDir private Path folder;
    private Session session;

    @BeforeEach
    void declareTables() throws IOException {
        Files.writeString(
                folder.resolve("t"),
                "1,abc,2024-01-31 23:59:59.999999\n2, a%,2024-02-01 00:00:00.5\n");
        Files.writeString(folder.resolve("bad"), "1\nx\n");
        session = new Session(Cluster.GPU_SHUFFLE, engine, 1);
        // The text is longer than its type says.
        declare("t", "n INT, s VARCHAR(2), ts TIMESTAMP(6)", "csv");
        declare("bad", "n INT", "csv");
        declare("blobs", "b ARRAY<BYTES>", "parquet");
    }

    private void declare(String table, String columns, String format) {
        session.execute(
                "CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'format' = '%s', 'path' = '%s')"
                        .formatted(table, columns, format, folder.resolve(table)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
        2.2 | SELECT CASE WHEN n = 1 THEN s ELSE 'b' END FROM t
        2.2 | SELECT n FROM t WHERE s IN ('ab', 'cd')
        2.2 | SELECT CAST(ARRAY[s] AS ARRAY<VARCHAR(3)>) FROM t
        2.2 | SELECT MAP_KEYS(MAP[n, 1, n + 7, 2, n + 3, 3]) FROM t
        2.3 | SELECT CAST(ts AS TIME) FROM t
        2.3 | SELECT s LIKE '' FROM t
        2.3 | SELECT s LIKE '%a!%' ESCAPE '!' FROM t
        2.3 | SELECT TO_TIMESTAMP_LTZ(n, 6) FROM t
        2.3 | SELECT n, window_start FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY)
        2.3 | SELECT s FROM t /*+ OPTIONS('csv.trim-spaces' = 'true') */
        2.3 | SELECT n FROM bad /*+ OPTIONS('csv.ignore-parse-errors' = 'false') */
        2.3 | SELECT b FROM blobs
        """)
    void givesThisFlinksAnswer(String changedIn, String query) throws Exception {
        if (query.contains("blobs")) {
            session.execute("INSERT INTO blobs VALUES ARRAY[x'01', x'0203', x'04']");
        }

        assertThat(session.plan(query).contains("before Flink " + changedIn))
                .as(session.plan(query))
                .isEqualTo(SupportedFlink.isBefore(changedIn));
        assertThat(rowsOrFailure(() -> session.query(query)))
                .isEqualTo(rowsOrFailure(() -> session.queryOnStockFlink(query)));
    }

    private static List<String> rowsOrFailure(Callable<Outcome> query) {
        try {
            return query.call().sortedRows();
        } catch (Exception e) {
            List<String> causes = Failures.classNames(e);
            return causes.subList(causes.size() - 1, causes.size());
        }
    }
}

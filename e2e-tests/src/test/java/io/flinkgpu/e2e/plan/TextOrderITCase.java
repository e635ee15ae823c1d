package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Texts that UTF-8 and UTF-16 order differently, from a reader that makes Java strings. */
@OnEachEngine
class TextOrderITCase {
    @Parameter private EngineKind engine;
    private Session session;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        Files.write(
                folder.resolve("words.json"),
                Stream.of("a", "中", "😀", "～", "𠀀").map("{\"s\": \"%s\"}"::formatted).toList());
        session =
                new Session(Cluster.GPU_SHUFFLE, engine, 1)
                        .execute(
                                "CREATE TABLE words (s STRING) WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '%s')"
                                        .formatted(folder));
    }

    @AfterEach
    void nothingLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT s FROM words WHERE s < '😀'",
                "SELECT s FROM words WHERE s BETWEEN 'b' AND '～'",
                "SELECT s, '～' >= s, GREATEST(s, '😀') FROM words"
            })
    void anAmbiguousBoundKeepsTheStatementOnFlink(String query) throws Exception {
        assertThat(session.plan(query)).contains("from U+E000 on").doesNotContain("GpuScan");
        assertThat(session.query(query).sortedRows())
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
    }

    @ParameterizedTest
    @ValueSource(strings = {"s > '中'", "s = '😀'", "s IN ('😀', '～')", "s NOT IN ('😀', '～')"})
    void otherConditionsRunOnTheEngine(String condition) throws Exception {
        String query = "SELECT s FROM words WHERE " + condition;

        assertThat(session.plan(query)).contains("GpuScan", "GpuCalc");
        assertThat(session.queryOnEngine(query).sortedRows())
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void aColumnOfAColumnarFileHasOneOrder(String format, @TempDir Path copy) throws Exception {
        copyWords(format, copy);
        String query = "SELECT s, s < '😀', s BETWEEN 'b' AND '～', GREATEST(s, '😀') FROM copied";

        assertThat(session.plan(query)).contains("GpuScan", "GpuCalc");
        assertThat(session.queryOnEngine(query).sortedRows())
                .hasSize(5)
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
    }

    /** The function leaves a Java string behind in the value that Flink goes on to compare. */
    @ParameterizedTest
    @ValueSource(
            strings = {"REGEXP(s, '.')", "INITCAP(s) <> 'x'", "REPEAT(LEAST(s, '𠀀'), 2) <> 'x'"})
    void aFunctionCanChangeTheOrderOfAColumnarColumn(String call, @TempDir Path copy)
            throws Exception {
        copyWords("parquet", copy);
        String query = "SELECT %s, s < '😀' FROM copied".formatted(call);

        assertThat(session.query(query).sortedRows())
                .hasSize(5)
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
        assertThat(session.plan(query)).contains("from U+E000 on").doesNotContain("GpuScan");
    }

    private void copyWords(String format, Path folder) {
        session.execute(
                "CREATE TABLE copied WITH ('format' = '%s', 'path' = '%s') LIKE words"
                        .formatted(format, folder));
        session.execute("INSERT INTO copied SELECT s FROM words");
    }
}

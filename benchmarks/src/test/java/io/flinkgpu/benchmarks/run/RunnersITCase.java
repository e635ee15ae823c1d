package io.flinkgpu.benchmarks.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.benchmarks.tpch.TpchWorkload;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunnersITCase {
    private static final Duration AMPLE = Duration.ofMinutes(5);
    private static final String ENDLESS =
            "SELECT count(*) FROM lineitem a, lineitem b"
                    + " WHERE upper(a.l_comment || b.l_comment) < lower(b.l_comment || a.l_comment)";

    private static Workload workload;

    @BeforeAll
    static void generate(@TempDir Path directory) {
        workload =
                TpchWorkload.prepare(
                        directory,
                        0.01,
                        IntStream.rangeClosed(1, TpchQueries.COUNT).boxed().toList());
    }

    /** The published numbers are rounded, some to two decimal places. */
    @Test
    void dataAndQueriesGiveTheGeneratorsPublishedAnswers() throws IOException {
        try (DuckDbRunner duckDb = new DuckDbRunner(workload)) {
            for (int number = 1; number <= TpchQueries.COUNT; number++) {
                // The published answers leave query 11's fraction as it is at scale 1.
                Answer answer =
                        ((Outcome.Finished) duckDb.run(TpchQueries.text(number, 1), AMPLE))
                                .answer();
                List<String> published = publishedRows(number);
                assertThat(answer.rows()).as("q%s", number).hasSameSizeAs(published);
                for (int row = 0; row < published.size(); row++) {
                    assertSameRow(answer.rows().get(row), published.get(row).split("\\|", -1));
                }
            }
        }
    }

    private static void assertSameRow(List<Object> row, String[] published) {
        for (int column = 0; column < row.size(); column++) {
            if (row.get(column) instanceof Number number) {
                BigDecimal wanted = new BigDecimal(published[column]);
                assertThat(new BigDecimal(number.toString()).subtract(wanted).abs())
                        .as("%s against %s", row, wanted)
                        .isLessThan(new BigDecimal("0.01"));
            } else {
                assertThat(String.valueOf(row.get(column)).strip())
                        .isEqualTo(published[column].strip());
            }
        }
    }

    private static List<String> publishedRows(int number) throws IOException {
        try (InputStream text =
                TpchTable.class.getResourceAsStream("queries/q" + number + ".result")) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("--"))
                    .toList();
        }
    }

    @Test
    void anEarlierRunOfDuckDbChecksALaterOne(@TempDir Path directory) throws Exception {
        Workload one = TpchWorkload.prepare(directory, 0.001, List.of(6));
        assertThat(checks(one, Contender.FLINK)).isEmpty();

        checks(one, Contender.DUCKDB);
        assertThat(checks(one, Contender.FLINK))
                .containsExactly(new Measurement.Check(Contender.DUCKDB, null));

        AnswerCache kept = new AnswerCache(directory);
        String sql = one.queries().get(0).sql();
        assertThat(kept.get(sql + " LIMIT 0")).isEmpty();
        Files.writeString(directory.resolve("manifest.txt"), "other data");
        assertThat(kept.get(sql)).isEmpty();
    }

    @Test
    void duckDbWritesTheSameTablesWithZstandard() {
        Workload copy =
                TpchWorkload.prepare(
                        workload.directory(), 0.01, TpchWorkload.Writer.DUCKDB, List.of(5));
        String codecs =
                "SELECT DISTINCT compression FROM parquet_metadata('%s/*/*.parquet')"
                        .formatted(copy.directory());
        try (DuckDbRunner original = new DuckDbRunner(workload);
                DuckDbRunner copied = new DuckDbRunner(copy)) {
            assertThat(rows(copied, codecs)).containsExactly(List.of("ZSTD"));
            for (String table : copy.tables()) {
                String checksum = "SELECT count(*), sum(hash(t)) FROM " + table + " t";
                assertThat(rows(copied, checksum)).isEqualTo(rows(original, checksum));
            }
        }
    }

    private static List<List<Object>> rows(DuckDbRunner runner, String sql) {
        return ((Outcome.Finished) runner.run(sql, AMPLE)).answer().rows();
    }

    @Test
    void anInsertThatWritesNothingCannotPassOnAnEarlierRunsFiles(@TempDir Path directory)
            throws IOException {
        Files.copy(
                workload.directory().resolve("region/1.parquet"),
                Files.createDirectory(directory.resolve("sink")).resolve("part-0"));
        try (WrittenTable table =
                new WrittenTable(
                        directory, new Query.Written("sink", "SELECT count(*) FROM sink"))) {
            assertThat(
                            table.readBack(
                                    new Outcome.Finished(
                                            1, new Answer(List.of(), List.of()), null)))
                    .isInstanceOf(Outcome.Failed.class);
        }
    }

    private static List<Measurement.Check> checks(Workload one, Contender contender)
            throws InterruptedException {
        return new Benchmark(one, Map.of(contender, 1), AMPLE, Map.of(), false)
                .run((measurement, results) -> {})
                .of(contender)
                .get(0)
                .checks();
    }

    @Test
    void reordersJustTheQueriesWithACrossProduct() {
        TableEnvironment session = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        EmbeddedOptions.stock().forEach(session.getConfig()::set);
        workload.flinkDdl().forEach(session::executeSql);

        assertThat(workload.queries())
                .filteredOn(query -> CrossProducts.reorderIfAny(session, query.sql()))
                .extracting(Query::name)
                .containsExactly("q2", "q8", "q9");
    }

    @Test
    void duckDbCancelsAtTheLimitAndGoesOn() throws InterruptedException {
        try (DuckDbRunner runner = new DuckDbRunner(workload)) {
            assertGoesOn(runner, Duration.ofMillis(200));
        }
    }

    /** With one slot, the next query can run only if the cancelled job has given it back. */
    @Test
    void flinkCancelsAtTheLimitAndGoesOn() throws InterruptedException {
        Map<String, String> options = Map.of(GpuOptions.ENABLED.key(), "false");
        try (FlinkRunner runner = new FlinkRunner(options, workload.flinkDdl(), false)) {
            assertGoesOn(runner, Duration.ofSeconds(5));
        }
    }

    private static void assertGoesOn(QueryRunner runner, Duration limit)
            throws InterruptedException {
        assertThat(runner.run(ENDLESS, limit)).isEqualTo(new Outcome.TimedOut(limit));
        assertThat(runner.run("SELECT nothing_here FROM region", AMPLE))
                .isInstanceOfSatisfying(
                        Outcome.Failed.class,
                        failed ->
                                assertThat(RootCause.of(failed.cause())).contains("nothing_here"));
        assertThat(runner.run("SELECT max(r_name) FROM region", AMPLE))
                .isInstanceOfSatisfying(
                        Outcome.Finished.class,
                        done ->
                                assertThat(done.answer().rows())
                                        .isEqualTo(List.of(List.of("MIDDLE EAST"))));
    }
}

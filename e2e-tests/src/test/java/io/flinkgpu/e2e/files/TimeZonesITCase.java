package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.JobReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Timestamps are read and written as by stock Flink, with no row on the host, in any JVM zone. */
@OnEachEngine
class TimeZonesITCase {
    private static final DateTimeFormatter TEXT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    /** The days on which the clocks of New York, Lord Howe and Shanghai skip or repeat times. */
    private static final List<String> DAYS =
            List.of(
                    "2024-03-10",
                    "2024-11-03",
                    "2024-04-07",
                    "2024-10-06",
                    "1991-04-14",
                    "1991-09-15");

    @TempDir Path folder;
    @Parameter private EngineKind engine;
    private final TimeZone original = TimeZone.getDefault();

    @AfterEach
    void checkLeaks() throws InterruptedException {
        TimeZone.setDefault(original);
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @CsvSource({
        "Asia/Shanghai, parquet",
        "America/New_York, parquet",
        "Australia/Lord_Howe, parquet",
        "Asia/Shanghai, orc",
        "America/New_York, orc",
        "Australia/Lord_Howe, orc"
    })
    void readsAndWrites(String zone, String format) throws Exception {
        Session session =
                new Session(Cluster.GPU_SHUFFLE, engine, 2).set("table.local-time-zone", zone);
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        int rows = writeInput(format.equals("orc") ? 2261 : 9999);
        // Flink's ORC format has no instants.
        String seen = format.equals("orc") ? "TIMESTAMP(6)" : "TIMESTAMP_LTZ(6)";
        create(session, "input", "csv", "TIMESTAMP(6)");
        create(session, "stock", format, seen);
        create(session, "ours", format, seen);
        session.set("table.gpu.enabled", "false")
                .execute("INSERT INTO stock SELECT * FROM input")
                .set("table.gpu.enabled", "true");

        List<String> all = assertSameAnswer(session, "SELECT * FROM stock");
        assertThat(all).hasSize(rows);
        assertSameAnswer(
                session,
                "SELECT DATE_FORMAT(ts, 'yyyy-MM-dd HH'), COUNT(*), MAX(DATE_FORMAT(seen, 'yyyy-MM-dd HH')) FROM stock GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd HH')");

        // Unlike Flink's files, the input has times that the clocks skip.
        String insert = "INSERT INTO ours SELECT * FROM input";
        assertThat(session.plan(insert)).contains("GpuSink");
        JobReport report =
                JobReport.of(
                        session.environment()
                                .executeSql(insert)
                                .getJobClient()
                                .orElseThrow()
                                .getJobExecutionResult()
                                .get()
                                .getAllAccumulatorResults());
        assertThat(engine == EngineKind.CUDF ? report.cudfTasks() : report.hostTasks())
                .isPositive();
        assertThat(report.hostEvaluatedRows()).as("rows left to Flink's writer").isZero();
        Session.assertSameRows(
                "the written rows",
                session.queryOnStockFlink("SELECT * FROM ours").sortedRows(),
                all);

        // A later job of the same process, in another zone.
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
        Session.assertSameRows(
                "the written rows in another zone",
                assertSameAnswer(session, "SELECT * FROM ours"),
                assertSameAnswer(session, "SELECT * FROM stock"));
    }

    private int writeInput(int lastYear) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String day : DAYS) {
            for (int quarter = 0; quarter < 96; quarter++) {
                LocalDateTime time = LocalDateTime.parse(day + "T00:00").plusMinutes(15L * quarter);
                lines.add(line(time, time.minusNanos(1000)));
            }
        }
        for (int year = 1900; year < 2000; year++) {
            lines.add(
                    line(
                            LocalDateTime.of(year, 1 + year % 12, 15, 0, 0),
                            LocalDateTime.of(lastYear, 7, 1, 0, 0)));
        }
        lines.add(LocalDateTime.of(lastYear, 12, 31, 23, 59, 59, 999_999_000).format(TEXT) + ",");
        Files.write(folder.resolve("input"), lines);
        return lines.size();
    }

    private static String line(LocalDateTime ts, LocalDateTime seen) {
        return ts.format(TEXT) + "," + seen.format(TEXT);
    }

    private void create(Session session, String table, String format, String seen) {
        session.execute(
                String.format(
                        "CREATE TABLE %s (ts TIMESTAMP(6), seen %s) WITH ('connector' = 'filesystem', 'format' = '%s', 'path' = '%s'%s)",
                        table,
                        seen,
                        format,
                        folder.resolve(table),
                        format.equals("csv") ? ", 'csv.null-literal' = ''" : ""));
    }

    private static List<String> assertSameAnswer(Session session, String query) throws Exception {
        assertThat(session.plan(query)).contains("GpuScan").doesNotContain("has no kernel");
        Outcome answer = session.queryOnEngine(query);
        assertThat(answer.report().hostEvaluatedRows())
                .as("rows on the host; the log has the reason")
                .isZero();
        Session.assertSameRows(
                query, answer.sortedRows(), session.queryOnStockFlink(query).sortedRows());
        return answer.sortedRows();
    }
}

package io.flinkgpu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries whose correct answers differ between runs, which {@code sql --compare} has to accept. */
class CompareAllowancesTest {
    @TempDir static Path folder;

    @BeforeAll
    static void writeSeveralFilesWithManyTies() throws IOException {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 23));
        Path table = Files.createDirectory(folder.resolve("t"));
        for (int file = 0; file < 3; file++) {
            Files.write(
                    table.resolve(file + ".csv"),
                    IntStream.range(file * 1000, file * 1000 + 1000)
                            .mapToObj(
                                    n ->
                                            "%s,%s,s%s,%s,2025-01-0%s 00:00:00"
                                                    .formatted(
                                                            n,
                                                            n % 7,
                                                            random.nextInt(50),
                                                            random.nextInt(10_000) / 100.0,
                                                            n % 3 + 1))
                            .toList());
        }
    }

    @Test
    void anyChoiceAmongTiesWillDo() throws IOException {
        List<String> outcomes =
                compare(
                        0,
                        "SELECT n, m FROM t ORDER BY k LIMIT 5",
                        "SELECT s FROM t ORDER BY k",
                        "SELECT n, s FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS r FROM t) WHERE r = 1",
                        "SELECT n, LAG(s) OVER (PARTITION BY k ORDER BY ts), FIRST_VALUE(s) OVER (PARTITION BY k) FROM t",
                        "SELECT SUM(n) FROM t WHERE n IN (SELECT n FROM t ORDER BY k LIMIT 100)");

        assertThat(outcomes).allMatch(text -> text.contains("  same: ") && text.contains("engine"));
        assertThat(outcomes).anyMatch(text -> text.contains("with ties broken by the other"));
    }

    @Test
    void floatSumsMayDifferInTheirLastDigitsAndInWhatComesFromThose() throws IOException {
        List<String> outcomes =
                compare(
                        0,
                        "SELECT k, SUM(x), AVG(x), STDDEV_SAMP(x) FROM t GROUP BY k ORDER BY 2",
                        "SELECT k, CAST(SUM(x) AS STRING), SUM(CAST(x AS FLOAT)), SUM(x) FILTER (WHERE n > 5) FROM t GROUP BY ROLLUP (k)",
                        "SELECT k, SUM(x) FROM (SELECT k, x FROM t UNION ALL SELECT k, -x FROM t) GROUP BY k",
                        "SELECT n, CAST(SUM(x) OVER (PARTITION BY k) AS STRING) FROM t",
                        "SELECT TUMBLE_START(ts, INTERVAL '1' DAY), CAST(SUM(x) AS STRING) FROM t GROUP BY TUMBLE(ts, INTERVAL '1' DAY) HAVING SUM(x) > 0");

        assertThat(outcomes).allMatch(text -> text.contains("  same: ") && text.contains("engine"));
        assertThat(outcomes.get(0)).contains("Float sums differ in their last digits");
        assertThat(outcomes.get(1)).contains("with float sums rounded to 9 digits");
    }

    @Test
    void whatIsRandomIsNotCalledTheSame() throws IOException {
        List<String> outcomes =
                compare(
                        0,
                        "SELECT n + 1, CURRENT_TIMESTAMP, LOCALTIMESTAMP, CURRENT_TIME, CURRENT_DATE, UNIX_TIMESTAMP(CAST(ts AS STRING)) FROM t",
                        "SELECT k, MAX(r) + 1 AS top FROM (SELECT k, RAND() AS r FROM t) GROUP BY k",
                        "SELECT n FROM t ORDER BY RAND()",
                        "SELECT n FROM t WHERE RAND() < 0.5",
                        "SELECT n + 1 FROM noise");

        assertThat(outcomes.get(0)).contains("same: 3,000 rows").doesNotContain("not checked");
        assertThat(outcomes.get(1))
                .contains(
                        "partly compared: 7 rows",
                        "The column top was not checked, since it comes from RAND");
        assertThat(outcomes.get(2))
                .contains("partly compared", "The order of the rows was not checked");
        assertThat(outcomes.get(3)).contains("not compared", "the rows are chosen by RAND");
        assertThat(outcomes.get(4)).contains("not compared", "two runs on stock Flink");
    }

    @Test
    void theFixedClockShowsTheTimeOfTheSessionsZone() throws IOException {
        assertThat(
                        compare(
                                0,
                                "SET 'table.local-time-zone' = 'GMT+09:30'",
                                """
                                SELECT n FROM t WHERE n = 1
                                AND ABS(TIMESTAMPDIFF(MINUTE, CAST(CURRENT_TIMESTAMP AS TIMESTAMP), CAST(CURRENT_ROW_TIMESTAMP() AS TIMESTAMP))) < 60
                                AND LOCALTIMESTAMP = CAST(NOW() AS TIMESTAMP(3))
                                AND CURRENT_DATE = CAST(LOCALTIMESTAMP AS DATE)
                                AND HOUR(CURRENT_TIME) = HOUR(LOCALTIMESTAMP)"""))
                .singleElement()
                .asString()
                .contains("same: 1 row");
    }

    @Test
    void noRowsAFailureAndASwitchedOffPluginAreNotCalledTheSame() throws IOException {
        List<String> outcomes =
                compare(
                        1,
                        "SELECT n FROM t WHERE n < 0",
                        "SELECT 1 / (n - 5) FROM t",
                        "SET 'table.gpu.enabled' = 'false'",
                        "SELECT n FROM t");

        assertThat(outcomes.get(0)).contains("empty: neither run gave a row");
        assertThat(outcomes.get(1)).containsPattern("failed: stock Flink fails too: .*/ by zero");
        assertThat(outcomes.get(2)).contains("not compared: table.gpu.enabled is false");
    }

    /** What is printed for each query. */
    private static List<String> compare(int exitCode, String... statements) throws IOException {
        Path script =
                Files.writeString(
                        folder.resolve("script.sql"),
                        """
                        SET 'table.gpu.placement' = 'always';
                        CREATE TABLE t (n INT, k INT, s STRING, x DOUBLE, ts TIMESTAMP(3), m AS MAP[k, s])
                        WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s');
                        CREATE TABLE noise (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '10');
                        """
                                        .formatted(folder.resolve("t"))
                                + Arrays.stream(statements).collect(Collectors.joining(";\n")));
        List<String> parts =
                List.of(
                        Commands.run(exitCode, "sql", "--compare", script.toString())
                                .split("\\R\\R"));
        return parts.subList(0, parts.size() - 1);
    }
}

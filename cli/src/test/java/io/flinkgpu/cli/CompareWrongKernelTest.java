package io.flinkgpu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.WrongKernel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareWrongKernelTest {
    @TempDir Path folder;

    @Test
    void findsItEvenBehindTiesFloatSumsAndRandomColumns() throws Exception {
        // The kernel is wrong for one row of 3,000.
        Path data =
                Files.writeString(
                        folder.resolve("t.csv"),
                        IntStream.range(0, 3000)
                                .mapToObj(n -> n + "," + (n == 1234 ? "odd" : "N" + n) + ",0.1")
                                .collect(Collectors.joining("\n")));
        Path script =
                Files.writeString(
                        folder.resolve("s.sql"),
                        """
                        CREATE TABLE t (n INT, s STRING, x DOUBLE) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s');
                        CREATE TABLE out_ (n INT, s STRING, id STRING) WITH ('connector' = 'blackhole');
                        SELECT n, LOWER(s) FROM t;
                        INSERT INTO out_ SELECT n, UPPER(s) AS s, UUID() AS id FROM t;
                        SELECT s, SUM(x) AS total FROM (SELECT UPPER(s) AS s, x FROM t) GROUP BY s ORDER BY total LIMIT 3000;
                        SELECT REVERSE(s) FROM t;
                        """
                                .formatted(data));
        Path output = folder.resolve("output.txt");

        Process command =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                                "-XX:TieredStopAtLevel=1",
                                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                                "-cp",
                                System.getProperty("java.class.path"),
                                WrongKernel.class.getName(),
                                "sql",
                                "--compare",
                                "-Dtable.gpu.placement=always",
                                script.toString())
                        .redirectErrorStream(true)
                        .redirectOutput(output.toFile())
                        .start();
        try {
            assertThat(command.waitFor(10, TimeUnit.MINUTES)).isTrue();
        } finally {
            command.destroyForcibly();
        }

        assertThat(Files.readString(output).replaceAll(" +", " "))
                .containsSubsequence(
                        "s.sql:3: query",
                        "same: 3,000 rows",
                        "s.sql:4: insert into",
                        "DIFFERENT: the plugin alone gives 1 row, and stock Flink alone 1 row",
                        "The column id was not checked",
                        "| stock Flink | 1234 | ODD |",
                        "| plugin | 1234 | odd |",
                        "s.sql:5: query",
                        "DIFFERENT: the plugin alone gives 1 row, and stock Flink alone 1 row, with float sums rounded to 9 digits and ties broken",
                        "s.sql:6: query",
                        "DIFFERENT: it fails only with the plugin",
                        "The kernel is broken",
                        "In all: 1 same, 3 DIFFERENT.");
        assertThat(command.exitValue()).isEqualTo(1);
    }
}

package io.flinkgpu.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.operations.NopOperation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ProgressLineTest {
    private static final String ERASE = "\033[K";

    @Test
    @Timeout(300)
    void showsARunningJobAndMakesWayForOtherOutput() throws Exception {
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        PrintWriter terminal = new PrintWriter(screen, true, UTF_8);
        try (EmbeddedCluster cluster = new EmbeddedCluster(Map.of("parallelism.default", "1"));
                ProgressLine progress = new ProgressLine(terminal, cluster::runningJobs)) {
            PrintStream out = progress.beside(new PrintStream(screen, true, UTF_8));
            StatementHandler slow =
                    (statement, operation) -> {
                        JobClient job = startSlowJob(cluster.newSession());
                        while (!screen.toString(UTF_8).contains("1 running")) {
                            progress.redraw();
                            Thread.sleep(50);
                        }
                        out.print("half a ");
                        progress.redraw();
                        out.print("line\n");
                        progress.redraw();
                        job.cancel().get();
                    };

            progress.following(slow).handle(new Script.Statement("", 7, 1), new NopOperation());
            progress.redraw();
        }

        assertThat(screen.toString(UTF_8))
                .containsPattern("line 7: \\d+ s; tasks: 0 finished, 1 running")
                .contains(ERASE + "\r" + ERASE + "half a line\nline 7: ")
                .endsWith(ERASE + "\r" + ERASE);
    }

    private static JobClient startSlowJob(TableEnvironment session) {
        session.executeSql(
                "CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '100000', 'rows-per-second' = '1')");
        return session.executeSql("SELECT n FROM t").getJobClient().orElseThrow();
    }
}

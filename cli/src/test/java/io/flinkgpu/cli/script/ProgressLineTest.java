package io.flinkgpu.cli.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import java.io.PrintWriter;
import java.io.StringWriter;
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
        StringWriter screen = new StringWriter();
        PrintWriter terminal = new PrintWriter(screen);
        try (EmbeddedCluster cluster = new EmbeddedCluster(Map.of("parallelism.default", "1"));
                ProgressLine progress = new ProgressLine(terminal, cluster::runningJobs)) {
            PrintWriter out = progress.beside(terminal);
            StatementHandler slow =
                    (statement, operation) -> {
                        JobClient job = startSlowJob(cluster.newSession());
                        while (!screen.toString().contains("1 running")) {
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

        assertThat(screen.toString())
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

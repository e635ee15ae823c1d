package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Stops a process with an embedded cluster, as Ctrl-C does, while its job has spilled. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoppedProcessITCase {
    @Test
    void leavesNoTemporaryFile(@TempDir Path folder) throws Exception {
        try (ChildJvm client = new ChildJvm(folder, Client.class)) {
            while (!hasSpillFolder(folder)) {
                Thread.sleep(50);
            }
            client.terminate();
        }

        try (Stream<Path> left = Files.walk(folder)) {
            assertThat(left.filter(Files::isRegularFile)).isEmpty();
        }
    }

    private static boolean hasSpillFolder(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.anyMatch(entry -> entry.toString().contains("flink-gpu-spill"));
        }
    }

    /** Groups rows without end, in too little memory. */
    static final class Client {
        public static void main(String[] arguments) {
            Map<String, String> options = EmbeddedOptions.plugin();
            options.putAll(
                    Map.of(
                            "table.gpu.engine", "host",
                            "table.gpu.placement", "always",
                            "table.gpu.memory.device-limit", "1m",
                            "table.gpu.memory.host-limit", "0"));
            try (EmbeddedCluster cluster = new EmbeddedCluster(options)) {
                TableEnvironment session = cluster.newSession();
                session.executeSql(
                        "CREATE TABLE words (s STRING) WITH ('connector' = 'datagen', 'number-of-rows' = '2000000000')");
                session.executeSql("SELECT COUNT(DISTINCT s) FROM words").print();
            }
        }
    }
}

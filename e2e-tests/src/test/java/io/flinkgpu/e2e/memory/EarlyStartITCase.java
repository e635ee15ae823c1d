package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.operations.ModifyOperation;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * An embedded cluster starts its engine as soon as a job for it is planned, and for nothing else.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EarlyStartITCase {
    private static final String STARTED = "started: ";

    @ParameterizedTest
    @CsvSource({"always, true", "cost, false"})
    void startsOnlyForAPlanWithGpuNodes(String placement, String started, @TempDir Path folder)
            throws IOException {
        try (ChildJvm client = new ChildJvm(folder, Client.class, placement)) {
            assertThat(client.await(STARTED)).as(client.output()).isEqualTo(started);
        }
    }

    /** Explains one statement and plans another, and submits neither. */
    static final class Client {
        private static final String INSERT = "INSERT INTO nowhere SELECT n + 1 FROM numbers";

        public static void main(String[] arguments) {
            Map<String, String> options = EmbeddedOptions.plugin();
            options.put("table.gpu.engine", "host");
            try (EmbeddedCluster cluster = new EmbeddedCluster(options)) {
                TableEnvironment session = cluster.newSession();
                session.executeSql(
                        "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1')");
                session.executeSql("CREATE TABLE nowhere (n INT) WITH ('connector' = 'blackhole')");
                session.getConfig().set("table.gpu.placement", "always");
                assertThat(session.explainSql(INSERT)).contains("GpuCalc");

                session.getConfig().set("table.gpu.placement", arguments[0]);
                TableEnvironmentImpl internals = (TableEnvironmentImpl) session;
                internals
                        .getPlanner()
                        .translate(
                                List.of(
                                        (ModifyOperation)
                                                internals.getParser().parse(INSERT).get(0)));
            }
            System.out.println(STARTED + (GpuRuntime.hostAccount() != HostMemoryAccount.NONE));
        }
    }
}

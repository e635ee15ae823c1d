package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.InjectedFaults;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import org.apache.flink.util.FatalExitExceptionHandler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fatal error of the engine ends the process of its TaskManager. */
@Tag("slow")
class LostEngineITCase {

    @Test
    void theProcessEnds(@TempDir Path folder) throws Exception {
        try (ChildJvm victim = new ChildJvm(folder, Victim.class)) {
            int exitCode = victim.awaitExit();
            assertThat(exitCode)
                    .as(victim.output())
                    .isEqualTo(FatalExitExceptionHandler.EXIT_CODE & 0xFF);
        }
    }

    /** Runs a query on an engine that is lost. Exits with 0 if that only fails the job. */
    static final class Victim {
        public static void main(String[] arguments) {
            try (InjectedFaults faults = InjectedFaults.lostEngine()) {
                new Session(Cluster.GPU_SHUFFLE, EngineKind.HOST, 1)
                        .query("SELECT x, COUNT(*) FROM (VALUES 1, 2, 2) t(x) GROUP BY x");
            } catch (Exception e) {
                e.printStackTrace();
            }
            System.exit(0);
        }
    }
}

package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rapids.cudf.Rmm;
import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A TaskManager that has run no task has loaded cuDF, and has made no pool on the GPU. */
@Tag("gpu")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IdleTaskManagerITCase {
    private static final String LOADED = "loaded: ";
    private static final String POOL = "pool: ";

    @ParameterizedTest
    @CsvSource({
        "table.gpu.engine, auto, true",
        "table.gpu.engine, host, false",
        "table.gpu.enabled, false, false"
    })
    void loadsCudfIfJobsMayUseIt(String option, String value, String loaded, @TempDir Path folder)
            throws IOException {
        TestContext.assumeGpu();
        try (ChildJvm idle = new ChildJvm(folder, Idle.class, option, value)) {
            assertThat(idle.await(LOADED)).as(idle.output()).isEqualTo(loaded);
            assertThat(idle.await(POOL)).isEqualTo("false");
        }
    }

    /** Starts and stops a cluster with one further option. */
    static final class Idle {
        public static void main(String[] arguments) throws IOException {
            Map<String, String> options = EmbeddedOptions.plugin();
            options.put(arguments[0], arguments[1]);
            new EmbeddedCluster(options).close();
            boolean loaded = Files.readString(Path.of("/proc/self/maps")).contains("cudfjni");
            System.out.println(LOADED + loaded);
            System.out.println(POOL + (loaded && Rmm.isInitialized()));
        }
    }
}

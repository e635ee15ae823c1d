package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaMemoryBuffer;
import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.Prerequisites;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With the engine at 'auto', a query runs whatever other processes have left of the GPU. */
@Tag("gpu")
@Isolated
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HeldGpuITCase {
    private static final String READY = "ready";
    private static final String ROWS = "rows: ";
    private static final String ENGINE = "engine: ";
    private static final String WARNING = "flink-gpu runs on the CPU with its host engine";

    private final Scope processes = new Scope();
    @TempDir private Path folder;

    @BeforeEach
    void needsAGpu() {
        TestContext.assumeGpu();
    }

    @AfterEach
    void endTheProcesses() {
        processes.close();
    }

    /** The first leaves no room even for a CUDA context. */
    @ParameterizedTest
    @CsvSource({"64m, default, host", "1g, default, host", "3g, 4g, host", "2g, default, cudf"})
    void besideAProcessThatFillsTheGpu(String leftFree, String budget, String engine)
            throws IOException {
        processes.own(new ChildJvm(folder, Holder.class, leftFree)).await(READY);
        ChildJvm query = processes.own(new ChildJvm(folder, Query.class, budget));
        query.signal();
        assertThat(engineOf(query)).as(query.output()).isEqualTo(engine);
    }

    @Test
    void processesThatStartAtOnceAllAnswer() throws IOException {
        List<ChildJvm> queries = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            queries.add(processes.own(new ChildJvm(folder, Query.class, "default")));
        }
        for (ChildJvm query : queries) {
            query.await(READY);
        }
        for (ChildJvm query : queries) {
            query.signal();
        }
        for (ChildJvm query : queries) {
            assertThat(engineOf(query)).isIn("cudf", "host");
        }
    }

    /** Also checks the rows, and that the host engine comes with a warning. */
    private static String engineOf(ChildJvm query) throws IOException {
        assertThat(query.await(ROWS)).isEqualTo("[+I[1, 1], +I[2, 2]]");
        String engine = query.await(ENGINE);
        assertThat(query.output().contains(WARNING))
                .as(query.output())
                .isEqualTo(engine.equals("host"));
        return engine;
    }

    /** Takes all of the GPU's memory but the given size, until its standard input ends. */
    static final class Holder {
        public static void main(String[] arguments) throws IOException {
            long bytes = Cuda.memGetInfo().free - MemorySize.parseBytes(arguments[0]);
            try (CudaMemoryBuffer held = CudaMemoryBuffer.allocate(bytes)) {
                System.out.println(READY);
                System.in.readAllBytes();
            }
        }
    }

    /** Runs a query with the given budget at a signal, and keeps its engine afterwards. */
    static final class Query {
        public static void main(String[] arguments) throws Exception {
            Configuration options =
                    new Configuration()
                            .set(GpuOptions.PLACEMENT, GpuOptions.Placement.ALWAYS)
                            .set(GpuOptions.HOST_MEMORY_SIZE, MemorySize.ofMebiBytes(256))
                            .set(CoreOptions.DEFAULT_PARALLELISM, 1)
                            .set(RestOptions.BIND_PORT, "0");
            if (!arguments[0].equals("default")) {
                options.set(GpuOptions.MEMORY_SIZE, MemorySize.parse(arguments[0]));
            }
            TableEnvironment tables =
                    TableEnvironment.create(
                            EnvironmentSettings.newInstance()
                                    .inBatchMode()
                                    .withConfiguration(options)
                                    .build());
            // Asking loads cuDF, which would otherwise let the processes of a race drift apart.
            System.out.println(READY + Prerequisites.cudfUnavailableReason().orElse(""));
            System.in.readNBytes(1);
            TableResult result =
                    tables.executeSql(
                            "SELECT x, COUNT(*) FROM (VALUES 1, 2, 2) t(x) GROUP BY x ORDER BY x");
            CompletableFuture<JobExecutionResult> end =
                    result.getJobClient().orElseThrow().getJobExecutionResult();
            List<Row> rows = CollectionUtil.iteratorToList(result.collect());
            JobReport report = JobReport.of(end.get().getAllAccumulatorResults());
            System.out.println(ROWS + rows);
            System.out.println(
                    ENGINE
                            + (report.cudfTasks() > 0 ? "cudf" : "")
                            + (report.hostTasks() > 0 ? "host" : ""));
            System.in.readAllBytes();
            System.exit(0);
        }
    }
}

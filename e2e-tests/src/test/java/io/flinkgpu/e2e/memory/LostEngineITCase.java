package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaFatalException;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import io.flinkgpu.GpuOptions;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.InjectedFaults;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A TaskManager outlives its GPU: the tasks on it fail, and later ones get the host engine. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LostEngineITCase {
    private static final String LOST = "This TaskManager has lost its GPU";
    private static final String WARNING = "flink-gpu runs on the CPU with its host engine";
    private static final String PASSED = "passed: ";
    private static final String END = "the script has ";

    @TempDir private Path folder;
    private volatile @Nullable ChildJvm victim;

    @AfterEach
    void endTheProcess() {
        if (victim != null) {
            victim.close();
            victim.output()
                    .lines()
                    .filter(line -> line.startsWith(PASSED))
                    .forEach(System.out::println);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"none", "fixed-delay"})
    void aStandInForTheGpuIsLost(String restartStrategy) throws Exception {
        run(LossBetweenStages.class, "stand-in", restartStrategy);
    }

    @Tag("gpu")
    @ParameterizedTest
    @ValueSource(strings = {"none", "fixed-delay"})
    void aKernelMakesAnIllegalAccess(String restartStrategy) throws Exception {
        TestContext.assumeGpu();
        run(LossBetweenStages.class, "gpu", restartStrategy);
    }

    @Tag("gpu")
    @Test
    void aDecodeNeverEnds() throws Exception {
        TestContext.assumeGpu();
        run(StuckDecode.class, folder.toString());
    }

    private void run(Class<?> main, String... arguments) throws Exception {
        ChildJvm child = new ChildJvm(folder, main, arguments);
        victim = child;
        // After an illegal access, cuDF or the driver can keep a process from exiting.
        assertThat(child.await(END)).as(child.output()).isEqualTo("passed");
        assertThat(
                        child.output()
                                .lines()
                                .filter(line -> line.contains(" ERROR ") && line.contains(LOST)))
                .as(child.output())
                .hasSize(1);
        assertThat(child.output()).containsOnlyOnce(WARNING);
    }

    /** What a process does. Its last line says whether the assertions held. */
    private interface Script {
        void run(Session session) throws Exception;
    }

    private static void runAndReport(Script script) {
        try {
            script.run(
                    new Session(Cluster.GPU_SHUFFLE, EngineKind.HOST, 2)
                            .set(GpuOptions.ENGINE.key(), "auto"));
            System.out.println(END + "passed");
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            // A thread that waits for a lost GPU explains most failures.
            Stream.of(ManagementFactory.getThreadMXBean().dumpAllThreads(false, false))
                    .forEach(System.out::print);
            System.out.println(END + "failed");
        }
    }

    private static void checkLaterJobs(Session session, String query, List<String> expected)
            throws Exception {
        System.out.println(PASSED + "the job that lost the GPU");
        session.set("restart-strategy.type", "none");
        assertThat(session.queryOnEngine(query).sortedRows()).isEqualTo(expected);
        session.set(GpuOptions.ENGINE.key(), "cudf");
        assertThatThrownBy(() -> session.queryOnAnyEngine(query))
                .hasStackTraceContaining(
                        "is 'cudf', but this TaskManager cannot run it: the GPU failed");
        System.out.println(PASSED + "later jobs");
    }

    /** Loses the GPU in a job's second stage, while it holds the blocks of the first. */
    static final class LossBetweenStages {
        private static final String QUERY =
                "SELECT n, COUNT(*) FROM (SELECT losing(SUM(x)) AS n FROM numbers GROUP BY MOD(x, 7)) GROUP BY n";

        public static void main(String[] arguments) {
            Runnable loss =
                    arguments[0].equals("gpu")
                            ? IllegalAccess::make
                            : InjectedFaults.losableGpu()::lose;
            runAndReport(session -> run(session, loss, arguments[1]));
        }

        private static void run(Session session, Runnable loss, String restartStrategy)
                throws Exception {
            session.environment().createTemporaryFunction("losing", Losing.class);
            session.execute(
                    "CREATE TABLE numbers (x INT) WITH ('connector' = 'datagen', 'fields.x.kind' = 'sequence', 'fields.x.start' = '1', 'fields.x.end' = '1000', 'number-of-rows' = '1000')");
            List<String> expected = session.queryOnStockFlink(QUERY).sortedRows();
            session.set("restart-strategy.type", restartStrategy)
                    .set("restart-strategy.fixed-delay.attempts", "30")
                    .set("restart-strategy.fixed-delay.delay", "0");
            Losing.LOSS.set(loss);
            if (restartStrategy.equals("none")) {
                assertThatThrownBy(() -> session.queryOnAnyEngine(QUERY))
                        .hasStackTraceContaining("its GPU");
            } else {
                assertThat(session.queryOnAnyEngine(QUERY).sortedRows()).isEqualTo(expected);
            }
            checkLaterJobs(session, QUERY, expected);
            Session.assertNoLeaks();
        }
    }

    /** Gives back its argument, and once runs the loss that is set. */
    public static final class Losing extends ScalarFunction {
        private static final long serialVersionUID = 1L;
        static final AtomicReference<Runnable> LOSS = new AtomicReference<>(() -> {});

        public Integer eval(Integer value) {
            LOSS.getAndSet(() -> {}).run();
            return value;
        }
    }

    private static final class IllegalAccess {
        static void make() {
            try (ColumnView nowhere =
                    ColumnView.fromDeviceBuffer(
                            DeviceMemoryBuffer.fromRmm(256, 256, 0), 0, DType.INT8, 256)) {
                assertThatThrownBy(
                                () -> {
                                    nowhere.sub(nowhere).close();
                                    Cuda.DEFAULT_STREAM.sync();
                                })
                        .isInstanceOf(CudaFatalException.class);
            }
        }
    }

    /** Reads a page with too few definition levels, while another task uses the GPU. */
    static final class StuckDecode {
        private static final String QUERY =
                "SELECT MOD(x, 7), COUNT(*) FROM (SELECT x FROM %s UNION ALL SELECT x + 1 FROM intact) GROUP BY MOD(x, 7)";

        public static void main(String[] arguments) {
            System.setProperty(GpuOptions.DECODE_TIMEOUT.key(), "5s");
            runAndReport(session -> run(session, Path.of(arguments[0])));
        }

        private static void run(Session session, Path folder) throws Exception {
            writeFiles(folder);
            for (String table : List.of("intact", "damaged")) {
                session.execute(
                        "CREATE TABLE %s (x INT) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '%s')"
                                .formatted(table, folder.resolve(table)));
            }
            String healthy = QUERY.formatted("intact");
            assertThat(session.plan(healthy)).contains("GpuScan");
            List<String> expected = session.queryOnStockFlink(healthy).sortedRows();
            Outcome before = session.queryOnAnyEngine(healthy);
            assertThat(before.sortedRows()).isEqualTo(expected);
            assertThat(before.report().cudfTasks()).isPositive();
            assertThatThrownBy(() -> session.queryOnAnyEngine(QUERY.formatted("damaged")))
                    .hasStackTraceContaining(LOST)
                    .hasStackTraceContaining(folder.resolve("damaged").toString());
            checkLaterJobs(session, healthy, expected);
            assertThatThrownBy(Cuda::deviceSynchronize).isInstanceOf(CudaFatalException.class);
            System.out.println(PASSED + "the stuck kernel has ended");
        }

        private static void writeFiles(Path folder) throws IOException {
            MessageType schema =
                    MessageTypeParser.parseMessageType("message m { optional int32 x; }");
            try (ParquetWriter<Group> writer =
                    ExampleParquetWriter.builder(new LocalOutputFile(folder.resolve("intact")))
                            .withType(schema)
                            .withDictionaryEncoding(false)
                            .withPageWriteChecksumEnabled(false)
                            .build()) {
                for (int row = 0; row < 1000; row++) {
                    Group group = new SimpleGroup(schema);
                    writer.write(row % 25 == 24 ? group : group.append("x", row));
                }
            }
            byte[] bytes = Files.readAllBytes(folder.resolve("intact"));
            ByteArrayInputStream page = new ByteArrayInputStream(bytes);
            page.skipNBytes("PAR1".length());
            Util.readPageHeader(page);
            // After their length, the levels start with a run of 24, which now becomes one of 16.
            int firstRun = bytes.length - page.available() + Integer.BYTES;
            assertThat(bytes[firstRun]).isEqualTo((byte) (24 << 1));
            bytes[firstRun] = 16 << 1;
            Files.write(folder.resolve("damaged"), bytes);
        }
    }
}

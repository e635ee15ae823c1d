package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.benchmarks.tpch.TpchTables;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.tpch.TpchFixture;
import io.flinkgpu.runtime.InjectedFaults;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.testing.TestContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mixed jobs, four at a time and a fifth of them cancelled, give right answers and leave nothing.
 */
@Tag("slow")
@Timeout(value = 1, unit = TimeUnit.HOURS)
class SoakITCase {
    private static final int JOBS = Integer.getInteger("flinkgpu.test.jobs", 30);
    private static final double SCALE =
            Double.parseDouble(System.getProperty("flinkgpu.test.scale", "0.01"));
    private static final long SEED = Long.getLong("flinkgpu.test.seed", 1);
    private static final int AT_A_TIME = 4;
    private static final int PARALLELISM = 3;

    /** The growth after the first third that still counts as flat: caches and compiled code. */
    private static final long JAVA_SLACK_BYTES = 256L << 20;

    private static final long RESIDENT_SLACK_BYTES = 512L << 20;

    private final Map<String, List<String>> answers = new LinkedHashMap<>();
    private final AtomicInteger cancelled = new AtomicInteger();

    /** Cancellations fall within the time that the latest whole job took. */
    private volatile long jobMillis = 1000;

    @TempDir Path temporary;

    @Test
    void onHost() throws Exception {
        soak(EngineKind.HOST);
    }

    @Tag("gpu")
    @Test
    void onCudf() throws Exception {
        TestContext.assumeGpu();
        soak(EngineKind.CUDF);
    }

    private void soak(EngineKind engine) throws Exception {
        List<String> queries = new ArrayList<>();
        IntStream.rangeClosed(1, TpchQueries.COUNT)
                .forEach(number -> queries.add(TpchQueries.text(number, SCALE)));
        Arrays.stream(HeavyQuery.values()).forEach(query -> queries.add(query.sql));
        Collections.shuffle(queries, new Random(SEED));
        for (String query : queries) {
            answers.put(query, TpchFixture.stockAnswer(query, SCALE));
        }
        Map<String, String> options = new HashMap<>(Cluster.GPU_SHUFFLE.configuration().toMap());
        options.put("taskmanager.numberOfTaskSlots", String.valueOf(AT_A_TIME * PARALLELISM));
        options.put("parallelism.default", String.valueOf(PARALLELISM));
        options.put("io.tmp.dirs", temporary.toString());
        options.put("table.gpu.engine", engine.toString());
        options.put("table.gpu.placement", "always");
        ExecutorService clients = Executors.newFixedThreadPool(AT_A_TIME);
        try (EmbeddedCluster cluster = new EmbeddedCluster(options);
                InjectedFaults faults = InjectedFaults.allocationFailures(SEED, 0.002)) {
            JobReport total = new JobReport(0, 0, 0);
            List<ProcessMemory> memory = new ArrayList<>();
            for (int third = 0; third < 3; third++) {
                List<Future<JobReport>> jobs =
                        IntStream.range(JOBS * third / 3, JOBS * (third + 1) / 3)
                                .mapToObj(
                                        job ->
                                                clients.submit(
                                                        () ->
                                                                run(
                                                                        cluster,
                                                                        job,
                                                                        queries.get(
                                                                                job
                                                                                        % queries
                                                                                                .size()))))
                                .toList();
                for (Future<JobReport> job : jobs) {
                    total = total.plus(job.get());
                }
                Session.assertNoLeaks();
                memory.add(ProcessMemory.measure());
            }
            System.out.printf(
                    "Soak of %d jobs, %d cancelled: %s; after each third %s%n",
                    JOBS, cancelled.get(), total, memory);
            assertThat(cancelled).hasValue(JOBS / 5);
            assertThat(engine == EngineKind.CUDF ? total.cudfTasks() : total.hostTasks())
                    .isPositive();
            assertThat(total.count(MemoryMetric.DISK_BYTES)).isPositive();
            assertThat(temporary).isDirectoryNotContaining("glob:**/flink-gpu-spill-*");
            assertThat(memory.get(2).javaBytes())
                    .isLessThan(memory.get(0).javaBytes() + JAVA_SLACK_BYTES);
            assertThat(memory.get(2).residentBytes())
                    .isLessThan(
                            memory.get(0).residentBytes()
                                    + memory.get(0).untouchedBytes()
                                    + RESIDENT_SLACK_BYTES);
        } finally {
            clients.shutdownNow();
        }
    }

    private JobReport run(EmbeddedCluster cluster, int job, String query) throws Exception {
        SplittableRandom random = new SplittableRandom(31 * SEED + job);
        TableEnvironment session = cluster.newSession();
        TpchTables.ddl(TpchFixture.directory(SCALE)).forEach(session::executeSql);
        if (random.nextInt(3) > 0) {
            String limit = (long) (SCALE * (100 << random.nextInt(3)) * 1024) + "kb";
            session.getConfig()
                    .set("table.gpu.memory.device-limit", limit)
                    .set("table.gpu.memory.host-limit", limit);
        }
        if (job % 5 == 4) {
            long delay = random.nextLong(jobMillis);
            while (!cancelsInTime(session, query, delay)) {
                delay /= 2;
            }
            cancelled.incrementAndGet();
            return new JobReport(0, 0, 0);
        }
        TableResult result = session.executeSql(query);
        long start = System.nanoTime();
        Outcome outcome = Outcome.of(result);
        jobMillis = 1 + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        assertThat(outcome.rows()).as(query).isEqualTo(answers.get(query));
        return outcome.report();
    }

    private static boolean cancelsInTime(TableEnvironment session, String query, long delayMillis)
            throws Exception {
        // Flink's own collect sink ends the TaskManager if it is cancelled before it has opened.
        JobClient client =
                session.sqlQuery(query)
                        .executeInsert(TableDescriptor.forConnector("blackhole").build())
                        .getJobClient()
                        .orElseThrow();
        Thread.sleep(delayMillis);
        // A job that has finished meanwhile refuses, and its status says so.
        client.cancel().exceptionally(refusal -> null).get();
        client.getJobExecutionResult().exceptionally(cancellation -> null).get();
        JobStatus status = client.getJobStatus().get();
        assertThat(status).as(query).isIn(JobStatus.CANCELED, JobStatus.FINISHED);
        return status == JobStatus.CANCELED;
    }
}

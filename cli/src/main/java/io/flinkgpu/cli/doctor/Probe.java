package io.flinkgpu.cli.doctor;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.formats.FormatLibraries;
import io.flinkgpu.runtime.Prerequisites;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.shuffle.remote.format.cudf.PackedTables;
import io.flinkgpu.shuffle.transport.BlockTransport;
import io.flinkgpu.shuffle.transport.ListenSettings;
import io.flinkgpu.shuffle.transport.ucx.UcxLibrary;
import io.flinkgpu.shuffle.transport.ucx.UcxTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

/**
 * The doctor's checks that load native code or run a query. They run in a JVM of their own, on the
 * classpath that is being checked, so they may use no class of the command outside this package.
 */
@Internal
public final class Probe {
    private static final String LOOPBACK = "127.0.0.1";
    private static final String QUERY =
            """
        SELECT name, SUM(amount * 2)
        FROM (VALUES (1, 10), (2, 20), (1, 11)) AS sales (id, amount)
        JOIN (VALUES (1, 'a'), (2, 'b')) AS names (id, name) USING (id)
        GROUP BY name ORDER BY name
        """;
    private static final List<Row> ANSWER = List.of(Row.of("a", 42), Row.of("b", 40));

    private Probe() {}

    /**
     * The arguments are whether the machine has a driver, the index of the GPU to use, and whether
     * the options insist on cuDF and on UCX.
     */
    public static void main(String[] arguments) {
        boolean hasDriver = Boolean.parseBoolean(arguments[0]);
        int device = Integer.parseInt(arguments[1]);
        Optional<String> noCudf = Prerequisites.cudfUnavailableReason();
        report(cudf(noCudf, hasDriver, Boolean.parseBoolean(arguments[2])));
        report(
                FormatLibraries.unavailableReason("parquet")
                        .map(
                                reason ->
                                        Finding.warn(
                                                "Parquet",
                                                reason,
                                                "'flink-gpu install' adds what is missing"))
                        .orElse(Finding.ok("Parquet", "the plugin's reader loads")));
        report(ucx(noCudf.isEmpty(), device, Boolean.parseBoolean(arguments[3])));
        report(query(noCudf.isEmpty(), device));
        System.exit(0);
    }

    private static void report(Finding finding) {
        System.out.println(finding.encode());
    }

    private static Finding cudf(Optional<String> unavailable, boolean hasDriver, boolean required) {
        if (unavailable.isEmpty()) {
            return Finding.ok("cuDF", "it loads and sees a GPU");
        }
        return hasDriver
                ? Finding.fail(
                        "cuDF",
                        unavailable.get(),
                        "'flink-gpu install' adds the jar that suits the driver; check CUDA_VISIBLE_DEVICES too")
                : Finding.warn(
                        "cuDF",
                        unavailable.get(),
                        required
                                ? "tasks on this machine fail, since "
                                        + GpuOptions.ENGINE.key()
                                        + " is cudf; nothing to do on a JobManager or a client"
                                : "nothing to do on a JobManager, a client or a CPU worker");
    }

    private static Finding ucx(boolean hasGpu, int device, boolean required) {
        Optional<String> unavailable = UcxLibrary.unavailableReason();
        if (unavailable.isPresent()) {
            return withoutUcx(required, "UCX is unusable", unavailable.get());
        }
        ListenSettings anyPort =
                new ListenSettings(InetAddress.getLoopbackAddress(), "0", Duration.ofSeconds(30));
        try (BlockTransport ucx =
                new UcxTransport(
                        anyPort,
                        hasGpu ? () -> PackedTables.bindThread(device) : () -> {},
                        (request, reachesDevice) ->
                                CompletableFuture.completedFuture(
                                        BlockTransport.Response.of(new byte[0])))) {
            if (hasGpu && !ucx.reachesDevice()) {
                return Finding.warn(
                        "UCX",
                        "it has no CUDA transports, so blocks take a detour through the host",
                        "install a build with CUDA support, put the CUDA runtime on LD_LIBRARY_PATH, and keep cuda_copy and cuda_ipc in UCX_TLS");
            }
            return Finding.ok(
                    "UCX",
                    "it listens, and moves " + (hasGpu ? "device and host" : "host") + " memory");
        } catch (IOException e) {
            return withoutUcx(
                    required,
                    "UCX does not start: " + e.getMessage(),
                    "check UCX_TLS and UCX_NET_DEVICES");
        }
    }

    private static Finding withoutUcx(boolean required, String reason, String remedy) {
        return required
                ? Finding.fail(
                        "UCX",
                        "no TaskManager starts with "
                                + GpuOptions.SHUFFLE_TRANSPORT.key()
                                + " at ucx, since "
                                + reason,
                        remedy)
                : Finding.warn(
                        "UCX", "blocks go between TaskManagers over TCP, since " + reason, remedy);
    }

    private static Finding query(boolean hasGpu, int device) {
        Configuration options =
                new Configuration()
                        .set(GpuOptions.PLACEMENT, GpuOptions.Placement.ALWAYS)
                        .set(GpuOptions.DEVICE_INDEX, device)
                        // Small, since a TaskManager may hold most of the GPU.
                        .set(GpuOptions.MEMORY_SIZE, MemorySize.ofMebiBytes(256))
                        .set(GpuOptions.HOST_MEMORY_SIZE, MemorySize.ofMebiBytes(256))
                        .set(CoreOptions.DEFAULT_PARALLELISM, 1)
                        .set(RestOptions.BIND_PORT, "0");
        Stream.of(
                        RestOptions.ADDRESS,
                        RestOptions.BIND_ADDRESS,
                        JobManagerOptions.BIND_HOST,
                        TaskManagerOptions.BIND_HOST)
                .forEach(address -> options.set(address, LOOPBACK));
        String remedy = "mend what is listed above; FLINK_GPU_LOG=info shows the query's log";
        try {
            TableResult result =
                    TableEnvironment.create(
                                    EnvironmentSettings.newInstance()
                                            .inBatchMode()
                                            .withConfiguration(options)
                                            .build())
                            .executeSql(QUERY);
            JobClient job = result.getJobClient().orElseThrow();
            CompletableFuture<JobExecutionResult> end = job.getJobExecutionResult();
            List<Row> rows = CollectionUtil.iteratorToList(result.collect());
            JobReport report = JobReport.of(end.get().getAllAccumulatorResults());
            if (!rows.equals(ANSWER)) {
                return Finding.fail(
                        "query",
                        "it gave " + rows + " for " + ANSWER,
                        "set table.gpu.enabled to false until the cause is known");
            }
            if (report.cudfTasks() + report.hostTasks() == 0) {
                return Finding.fail("query", "it ran on stock Flink", remedy);
            }
            if (hasGpu && report.hostTasks() > 0) {
                return Finding.fail(
                        "query",
                        "it ran on the host engine although cuDF loads: another process may hold the GPU",
                        remedy);
            }
            return Finding.ok(
                    "query",
                    "a join, an aggregate and a sort gave the right answer on "
                            + (hasGpu ? "the GPU" : "the host engine (CPU, no GPU)"));
        } catch (Exception | LinkageError e) {
            Throwable root = e;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            return Finding.fail("query", root.toString(), remedy);
        }
    }
}

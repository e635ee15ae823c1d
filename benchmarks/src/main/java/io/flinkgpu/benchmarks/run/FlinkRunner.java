package io.flinkgpu.benchmarks.run;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.estimate.StockRun;
import io.flinkgpu.benchmarks.process.WorkerCluster;
import io.flinkgpu.benchmarks.process.WorkerReport;
import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.benchmarks.session.SessionCluster;
import io.flinkgpu.benchmarks.session.SessionOptions;
import io.flinkgpu.benchmarks.session.SessionPreview;
import io.flinkgpu.hook.Forecast;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.stage.StepReport;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a benchmark's queries on a Flink session cluster, with or without the plugin, and times each
 * from {@code executeSql} to its last row.
 */
@Internal
public final class FlinkRunner implements QueryRunner {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkRunner.class);
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(30);

    private final Supplier<SessionCluster> clusters;
    private final List<String> ddl;
    private final boolean choosesJoinOrder;
    private final Map<String, String> sessionOptions = new ConcurrentHashMap<>();
    private final TimeZone originalZone = TimeZone.getDefault();
    private SessionCluster cluster;
    private boolean profiles;
    private @Nullable ZoneId zone;
    private @Nullable TableEnvironment session;

    /** Plans and fetches, so that the caller's thread is free to keep the time limit. */
    private ExecutorService client = newClientThread();

    public FlinkRunner(Map<String, String> options, List<String> ddl, boolean choosesJoinOrder) {
        this(() -> new EmbeddedCluster(options), ddl, choosesJoinOrder);
    }

    FlinkRunner(Supplier<SessionCluster> clusters, List<String> ddl, boolean choosesJoinOrder) {
        this.clusters = clusters;
        this.cluster = clusters.get();
        this.ddl = ddl;
        this.choosesJoinOrder = choosesJoinOrder;
    }

    /** Has each later query planned with the plugin too, after its time has been taken. */
    void profileForEstimates() {
        profiles = true;
    }

    @Override
    public void configure(Map<String, String> options) {
        sessionOptions.putAll(options);
    }

    @Override
    public void useZone(ZoneId newZone) {
        zone = newZone;
        sessionOptions.put(TableConfigOptions.LOCAL_TIME_ZONE.key(), newZone.getId());
    }

    @Override
    public Outcome run(String sql, Duration limit) throws InterruptedException {
        if (zone != null) {
            TimeZone.setDefault(TimeZone.getTimeZone(zone));
            if (cluster instanceof WorkerCluster processes) {
                processes.useZone(zone);
            }
        }
        CompletableFuture<JobClient> job = new CompletableFuture<>();
        try {
            TableEnvironment prepared = client.submit(() -> prepare(sql)).get();
            Duration cpuBefore = StockRun.cpuClock();
            Future<Outcome.Finished> outcome = client.submit(() -> execute(prepared, sql, job));
            try {
                Outcome.Finished done = outcome.get(limit.toMillis(), TimeUnit.MILLISECONDS);
                if (profiles && cluster instanceof EmbeddedCluster embedded) {
                    Duration cpuTime = StockRun.cpuClock().minus(cpuBefore);
                    StockRun stock =
                            new StockRun(
                                    embedded.job(job.get().getJobID()),
                                    done.seconds(),
                                    cpuTime,
                                    done.answer().rows().size());
                    return client.submit(() -> withProfile(done, stock, prepared, sql)).get();
                }
                return done;
            } catch (TimeoutException e) {
                cancel(job, outcome);
                return new Outcome.TimedOut(limit);
            }
        } catch (ExecutionException e) {
            return new Outcome.Failed(requireNonNull(e.getCause()));
        }
    }

    private TableEnvironment prepare(String sql) {
        TableEnvironment prepared = session;
        if (prepared == null) {
            prepared = cluster.newSession();
            ddl.forEach(prepared::executeSql);
            session = prepared;
        }
        sessionOptions.forEach(prepared.getConfig()::set);
        if (choosesJoinOrder) {
            CrossProducts.reorderIfAny(prepared, sql);
        }
        return prepared;
    }

    /** Stock Flink's time counts even if the plugin cannot plan the query. */
    private static Outcome withProfile(
            Outcome.Finished done, StockRun stock, TableEnvironment session, String sql) {
        List<Operation> job = ((TableEnvironmentInternal) session).getParser().parse(sql);
        Optional<Forecast> forecast;
        try {
            forecast =
                    SessionOptions.with(
                            session,
                            GpuOptions.ENABLED,
                            true,
                            () -> new SessionPreview(session).plan(job, false));
        } catch (RuntimeException e) {
            LOG.warn("The query gets no estimate: {}", RootCause.of(e));
            return done;
        }
        return done.withProfile(stock.profile(forecast));
    }

    private static Outcome.Finished execute(
            TableEnvironment session, String sql, CompletableFuture<JobClient> submitted)
            throws Exception {
        Instant issued = Instant.now();
        long start = System.nanoTime();
        TableResult result = session.executeSql(sql);
        JobClient job = result.getJobClient().orElseThrow();
        submitted.complete(job);
        List<List<@Nullable Object>> rows = new ArrayList<>();
        try (CloseableIterator<Row> fetched = result.collect()) {
            fetched.forEachRemaining(row -> rows.add(values(row)));
            Duration taken = Duration.ofNanos(System.nanoTime() - start);
            Map<String, Object> accumulators =
                    job.getJobExecutionResult().get().getAllAccumulatorResults();
            List<StepReport> steps = StepReport.of(accumulators);
            return new Outcome.Finished(
                    taken.toNanos() / 1e9,
                    new Answer(result.getResolvedSchema().getColumnNames(), rows),
                    JobReport.of(accumulators),
                    steps.isEmpty() ? null : new Timeline(issued, issued.plus(taken), steps),
                    null);
        }
    }

    private static List<@Nullable Object> values(Row row) {
        return IntStream.range(0, row.getArity())
                .mapToObj(field -> plain(row.getField(field)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** A row or an array as a list, as in an {@link Answer}. */
    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Row row) {
            return values(row);
        }
        return value instanceof Object[] array ? values(Row.of(array)) : value;
    }

    /** Cancels the job, now or as soon as planning gives one. The fetch ends when the job has. */
    private void cancel(CompletableFuture<JobClient> job, Future<?> outcome)
            throws InterruptedException {
        job.thenAccept(JobClient::cancel);
        try {
            outcome.get(CANCEL_WAIT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            LOG.debug("The cancelled query has stopped", e);
        } catch (TimeoutException e) {
            LOG.warn(
                    "The query is still {} {} s after it was cancelled. The next ones get a new cluster, but may be slowed",
                    job.isDone() ? "running" : "being planned",
                    CANCEL_WAIT.toSeconds());
            // A task that ignores cancellation keeps its slot, and in the end fails its worker.
            close();
            cluster = clusters.get();
            client = newClientThread();
            session = null;
        }
    }

    private static ExecutorService newClientThread() {
        return Executors.newSingleThreadExecutor(new ExecutorThreadFactory("benchmark-client"));
    }

    @Override
    public List<WorkerReport> workerReports() throws InterruptedException {
        return cluster instanceof WorkerCluster processes ? processes.reports() : List.of();
    }

    @Override
    public void close() {
        TimeZone.setDefault(originalZone);
        client.shutdownNow();
        cluster.close();
    }
}

package io.flinkgpu.shuffle.exchange;

import static org.apache.flink.util.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.ProcessMemory;
import io.flinkgpu.shuffle.GpuShuffleServiceFactory;
import io.flinkgpu.shuffle.InternalTls;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.block.BlockLocation;
import io.flinkgpu.shuffle.block.BlockTypeInfo;
import io.flinkgpu.shuffle.exchange.ExchangeOperators.Probe;
import io.flinkgpu.shuffle.exchange.ExchangeOperators.Script;
import io.flinkgpu.shuffle.exchange.ExchangeOperators.Seen;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import io.flinkgpu.shuffle.store.BlockNetwork;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.shuffle.ShuffleServiceOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.StreamExchangeMode;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.testutils.junit.SharedObjectsExtension;
import org.apache.flink.testutils.junit.SharedReference;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.NetUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs exchanges on two clusters in this JVM: a stock one, and one with the shuffle service. */
@Timeout(120)
class ExchangeITCase {
    private static final int COUNT = 20_000;
    private static final Script NO_SCRIPT = new Script() {};
    private static final ExchangeWriter.Factory BY_KEY =
            new ExchangeWriter.Factory(new int[] {0}, 12);
    private static final ExchangeWriter.Factory WHOLE = new ExchangeWriter.Factory(new int[0], 1);

    private static MiniCluster stock;
    private static MiniCluster service;

    @RegisterExtension
    private final SharedObjectsExtension shared = SharedObjectsExtension.create();

    private final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
    private final Map<String, String> options =
            new HashMap<>(
                    Map.of(
                            "execution.runtime-mode", "batch",
                            "table.gpu.engine", "host",
                            "table.gpu.batch-size", "32k"));
    private StreamExecutionEnvironment environment;
    private SharedReference<Probe> probe;

    @BeforeAll
    static void startClusters() throws Exception {
        stock = start(new Configuration());
        service = startWithService(new Configuration());
    }

    @AfterAll
    static void stopClusters() throws Exception {
        stock.close();
        service.close();
    }

    @AfterEach
    void awaitEmptyStores() throws InterruptedException {
        for (int i = 0; i < 500 && !GpuRuntime.leaks().isEmpty(); i++) {
            Thread.sleep(20);
        }
        assertThat(GpuRuntime.leaks()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSchedulerSeesTrueSizesAndKeepsInputsCoPartitioned(boolean withService)
            throws Exception {
        prepare(NO_SCRIPT);
        readHashed();
        run(withService ? service : stock);

        assertCoPartitioned();
        assertThat(seen).allMatch(row -> row.stored() == withService);
        // The handles alone would fit one task.
        assertThat(seen.stream().map(Seen::subtask).distinct()).hasSizeGreaterThan(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneWriterFeedsSeveralEdgesBesideRows(boolean withService) throws Exception {
        // The adaptive scheduler takes no pipelined edge.
        options.put("jobmanager.scheduler", "Default");
        prepare(NO_SCRIPT);
        DataStream<Long> numbers = numbers(COUNT, 2);
        route(
                        numbers,
                        new KeyGroupStreamPartitioner<>(number -> number, 128),
                        StreamExchangeMode.PIPELINED)
                .sinkTo(new DiscardingSink<>())
                .setParallelism(1);
        DataStream<Block> blocks = write(numbers, WHOLE);
        read(blocks.broadcast(), blocks.rebalance())
                .setParallelism(3)
                .sinkTo(new DiscardingSink<>())
                .setParallelism(3);
        run(withService ? service : stock);

        for (int subtask : List.of(0, 1, 2)) {
            assertHasAll(row -> row.input() == 1 && row.subtask() == subtask, COUNT);
        }
        assertHasAll(row -> row.input() == 2, COUNT);
        assertThat(seen).allMatch(row -> row.stored() == withService);
    }

    @ParameterizedTest
    @CsvSource({
        "execution.batch-shuffle-mode, ALL_EXCHANGES_PIPELINED",
        "execution.runtime-mode, streaming",
        "execution.batch.job-recovery.enabled, true"
    })
    void sendsInlineWhereHandlesWouldDangle(String option, String value) throws Exception {
        options.put(option, value);
        options.put("parallelism.default", "2");
        options.put("jobmanager.scheduler", "Default");
        prepare(NO_SCRIPT);
        readHashed();
        run(service);

        assertCoPartitioned();
        assertThat(seen).noneMatch(Seen::stored);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClusterThatStopsClosesItsOwnServicesOnly(boolean withService) throws Exception {
        interface Watcher extends AutoCloseable {}
        prepare(NO_SCRIPT);
        readHashed();
        List<GpuRuntime> others = GpuRuntime.running();
        List<GpuRuntime> own;
        List<CompletableFuture<Void>> closed = new ArrayList<>();
        try (MiniCluster cluster =
                withService ? startWithService(new Configuration()) : start(new Configuration())) {
            run(cluster);
            own =
                    GpuRuntime.running().stream()
                            .filter(runtime -> !others.contains(runtime))
                            .toList();
            for (GpuRuntime runtime : own) {
                CompletableFuture<Void> closing = new CompletableFuture<>();
                runtime.services().get(Watcher.class, () -> () -> closing.complete(null));
                closed.add(closing);
            }
            assertThat(closed).isNotEmpty().noneMatch(CompletableFuture::isDone);
        }
        for (CompletableFuture<Void> closing : closed) {
            closing.get();
        }
        assertThat(GpuRuntime.running()).doesNotContainAnyElementsOf(own);

        seen.clear();
        prepare(NO_SCRIPT);
        readHashed();
        run(service);
        assertThat(seen).isNotEmpty().allMatch(Seen::stored);
    }

    @Test
    void storedBlocksSpillUnderAJobsLimits() throws Exception {
        options.put("table.gpu.memory.device-limit", "128k");
        options.put("table.gpu.memory.host-limit", "32k");
        long before = ProcessMemory.bytesSpilledToDisk();
        prepare(NO_SCRIPT);
        readHashed();
        run(service);

        assertCoPartitioned();
        assertThat(ProcessMemory.bytesSpilledToDisk()).isGreaterThan(before);
    }

    @Test
    void failedProducersAndConsumersRunAgain() throws Exception {
        allowRestarts();
        AtomicInteger reads = new AtomicInteger();
        prepare(
                new Script() {
                    @Override
                    public void producerFinished(RuntimeContext task) {
                        checkState(task.getTaskInfo().getAttemptNumber() > 0, "First attempt");
                    }

                    @Override
                    public Block beforeReading(Block block, RuntimeContext task) {
                        checkState(reads.incrementAndGet() != 10, "Tenth block");
                        return block;
                    }
                });
        readHashed();
        run(service);

        assertCoPartitioned();
    }

    @Test
    void aBlockThatItsTokenDoesNotFindIsProducedAgain() throws Exception {
        allowRestarts();
        AtomicReference<ExecutionAttemptID> lostProducer = new AtomicReference<>();
        prepare(
                new Script() {
                    @Override
                    public Block beforeReading(Block block, RuntimeContext task) {
                        Block.Stored stored = (Block.Stored) block;
                        lostProducer.compareAndSet(null, stored.producer());
                        return stored.producer().equals(lostProducer.get())
                                ? new Block.Stored(
                                        0,
                                        stored.location(),
                                        stored.producer(),
                                        new BlockKey(UUID.randomUUID(), stored.key().index()),
                                        0,
                                        0)
                                : block;
                    }
                });
        readHashed();
        run(service);

        assertCoPartitioned();
    }

    @Test
    void blocksWhoseSpillFolderIsDeletedAreProducedAgain(@TempDir Path folder) throws Exception {
        allowRestarts();
        options.put("table.gpu.memory.device-limit", "128k");
        options.put("table.gpu.memory.host-limit", "0");
        AtomicInteger deleted = new AtomicInteger();
        prepare(
                new Script() {
                    @Override
                    public synchronized Block beforeReading(Block block, RuntimeContext task)
                            throws IOException {
                        if (deleted.get() == 0) {
                            try (DirectoryStream<Path> found =
                                    Files.newDirectoryStream(folder, "flink-gpu-spill-*")) {
                                for (Path spilled : found) {
                                    FileUtils.deleteDirectory(spilled.toFile());
                                    deleted.incrementAndGet();
                                }
                            }
                        }
                        return block;
                    }
                });
        readHashed();
        try (MiniCluster cluster =
                startWithService(
                        new Configuration().set(CoreOptions.TMP_DIRS, folder.toString()))) {
            run(cluster);
        }

        assertThat(deleted).hasPositiveValue();
        assertCoPartitioned();
    }

    /** Flink's own connections carry the handles, so both kinds use the port in one job. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whereFlinksDataPortsArePinnedBlocksUseNoOther(boolean tls, @TempDir Path folder)
            throws Exception {
        Set<PeerAddress> peers = ConcurrentHashMap.newKeySet();
        prepare(
                new Script() {
                    @Override
                    public Block beforeReading(Block block, RuntimeContext task) {
                        Block.Stored stored = (Block.Stored) block;
                        PeerAddress peer = stored.location().peer();
                        peers.add(peer);
                        BlockLocation anotherProcess =
                                new BlockLocation(UUID.randomUUID(), "remote", peer);
                        return new Block.Stored(
                                stored.partition(),
                                anotherProcess,
                                stored.producer(),
                                stored.key(),
                                stored.rowCount(),
                                stored.byteSize());
                    }
                });
        readHashed();
        Configuration config =
                tls ? InternalTls.withNewKey(folder.resolve("cluster.p12")) : new Configuration();
        try (NetUtils.Port first = NetUtils.getAvailablePort();
                NetUtils.Port second = NetUtils.getAvailablePort()) {
            config.set(
                    NettyShuffleEnvironmentOptions.DATA_BIND_PORT,
                    first.getPort() + "," + second.getPort());
            try (MiniCluster cluster = startWithService(config)) {
                run(cluster);
                assertThat(
                                GpuRuntime.running().stream()
                                        .flatMap(
                                                runtime ->
                                                        runtime
                                                                .services()
                                                                .find(BlockNetwork.class)
                                                                .stream()))
                        .anyMatch(network -> network.traffic().tcpBytes() > 0);
            }
            assertThat(peers)
                    .isNotEmpty()
                    .extracting(PeerAddress::tcpPort)
                    .isSubsetOf(first.getPort(), second.getPort());
        }
        assertThat(peers).extracting(PeerAddress::ucxPort).containsOnly(0);
        assertCoPartitioned();
    }

    @Test
    void aLostSpeculationLeavesNothing() throws Exception {
        options.put("execution.batch.speculative.enabled", "true");
        options.put("execution.batch.speculative.block-slow-node-duration", "0s");
        options.put("slow-task-detector.check-interval", "100ms");
        options.put("slow-task-detector.execution-time.baseline-lower-bound", "0s");
        options.put("slow-task-detector.execution-time.baseline-ratio", "0.4");
        AtomicBoolean stalled = new AtomicBoolean();
        prepare(
                new Script() {
                    @Override
                    public void producerFinished(RuntimeContext task) throws InterruptedException {
                        TaskInfo info = task.getTaskInfo();
                        if (info.getIndexOfThisSubtask() == 1
                                && stalled.compareAndSet(false, true)) {
                            new CountDownLatch(1).await();
                        }
                    }
                });
        readHashed();
        try (MiniCluster speculating = startWithService(Configuration.fromMap(options))) {
            run(speculating);
            awaitEmptyStores();
        }

        assertThat(stalled).isTrue();
        assertCoPartitioned();
    }

    @Test
    void aFailedJobLeavesNothing() {
        prepare(
                new Script() {
                    @Override
                    public Block beforeReading(Block block, RuntimeContext task) {
                        throw new ArithmeticException("The query fails");
                    }
                });
        readHashed();
        assertThatThrownBy(() -> run(service)).hasStackTraceContaining("The query fails");
    }

    @Test
    void aCancelledJobLeavesNothing() throws Exception {
        CountDownLatch reading = new CountDownLatch(1);
        prepare(
                new Script() {
                    @Override
                    public Block beforeReading(Block block, RuntimeContext task) throws Exception {
                        reading.countDown();
                        new CountDownLatch(1).await();
                        return block;
                    }
                });
        readHashed();
        JobID job = submit(service);
        reading.await();
        assertThat(GpuRuntime.leaks()).isNotEmpty();
        service.cancelJob(job).get();
        assertThat(service.requestJobResult(job).get().isSuccess()).isFalse();
    }

    private static MiniCluster startWithService(Configuration config) throws Exception {
        return start(
                config.set(
                        ShuffleServiceOptions.SHUFFLE_SERVICE_FACTORY_CLASS,
                        GpuShuffleServiceFactory.class.getName()));
    }

    private static MiniCluster start(Configuration config) throws Exception {
        String loopback = InetAddress.getLoopbackAddress().getHostAddress();
        config.set(RestOptions.BIND_ADDRESS, loopback)
                .set(RestOptions.BIND_PORT, "0")
                .set(BatchExecutionOptions.ADAPTIVE_AUTO_PARALLELISM_MAX_PARALLELISM, 5)
                .set(
                        BatchExecutionOptions.ADAPTIVE_AUTO_PARALLELISM_AVG_DATA_VOLUME_PER_TASK,
                        MemorySize.parse("48k"))
                .set(JobManagerOptions.BIND_HOST, loopback)
                .set(TaskManagerOptions.BIND_HOST, loopback)
                .set(TaskManagerOptions.HOST, loopback)
                .set(NettyShuffleEnvironmentOptions.NETWORK_SORT_SHUFFLE_MIN_BUFFERS, 64);
        MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(config)
                                .setCommonBindAddress(loopback)
                                .setNumTaskManagers(2)
                                .setNumSlotsPerTaskManager(3)
                                .build());
        cluster.start();
        return cluster;
    }

    private void allowRestarts() {
        options.put("restart-strategy.type", "fixed-delay");
        options.put("restart-strategy.fixed-delay.attempts", "20");
        options.put("restart-strategy.fixed-delay.delay", "0s");
    }

    private void prepare(Script script) {
        environment = new StreamExecutionEnvironment(Configuration.fromMap(options));
        probe = shared.add(new Probe(script, seen));
    }

    private JobID submit(MiniCluster cluster) throws Exception {
        StreamGraph graph = environment.getStreamGraph();
        graph.setJobId(new JobID());
        return cluster.submitJob(graph).get().getJobID();
    }

    private void run(MiniCluster cluster) throws Exception {
        JobID job = submit(cluster);
        cluster.requestJobResult(job).get().toJobExecutionResult(getClass().getClassLoader());
    }

    /** Two inputs that differ in size and in parallelism. */
    private void readHashed() {
        read(hashed(numbers(COUNT, 2)), hashed(numbers(COUNT / 4, 1)))
                .sinkTo(new DiscardingSink<>());
    }

    private DataStream<Long> numbers(int count, int parallelism) {
        return environment.fromSequence(0, count - 1).setParallelism(parallelism);
    }

    private DataStream<Block> hashed(DataStream<Long> numbers) {
        return route(write(numbers, BY_KEY), new BlockPartitioner(), StreamExchangeMode.UNDEFINED);
    }

    private DataStream<Block> write(DataStream<Long> numbers, ExchangeWriter.Factory factory) {
        return numbers.transform(
                        "write",
                        BlockTypeInfo.INSTANCE,
                        new ExchangeOperators.Writer(probe, factory))
                .setParallelism(numbers.getParallelism());
    }

    private <T> DataStream<T> route(
            DataStream<T> input, StreamPartitioner<T> partitioner, StreamExchangeMode mode) {
        return new DataStream<>(
                environment,
                new PartitionTransformation<>(input.getTransformation(), partitioner, mode));
    }

    private SingleOutputStreamOperator<Long> read(
            DataStream<Block> first, DataStream<Block> second) {
        return first.connect(second)
                .transform(
                        "read", BasicTypeInfo.LONG_TYPE_INFO, new ExchangeOperators.Reader(probe));
    }

    private void assertCoPartitioned() {
        assertHasAll(row -> row.input() == 1, COUNT);
        assertHasAll(row -> row.input() == 2, COUNT / 4);
        Map<Long, Integer> subtasks = new HashMap<>();
        assertThat(seen)
                .allMatch(
                        row ->
                                subtasks.computeIfAbsent(row.number(), key -> row.subtask())
                                        == row.subtask());
    }

    private void assertHasAll(Predicate<Seen> selection, int count) {
        assertThat(seen.stream().filter(selection).mapToLong(Seen::number).sorted().toArray())
                .isEqualTo(LongStream.range(0, count).toArray());
    }
}

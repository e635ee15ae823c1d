package io.flinkgpu.runtime.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.Prerequisites;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.DeviceSettings;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.cudf.CudfEngine;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.pool.CacheStore;
import io.flinkgpu.runtime.memory.pool.HostMemory;
import io.flinkgpu.runtime.memory.pool.MemoryPool;
import io.flinkgpu.runtime.memory.spill.SpillDisk;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.util.FileUtils;

/** A task's context without a Flink cluster. Closing it asserts that nothing leaked. */
public final class TestContext implements StepContext, AutoCloseable {
    /** Small, so that several test JVMs can share a card. */
    private static final long DEVICE_BYTES = 4L << 30;

    private static final long HOST_CAP_BYTES = 1L << 30;
    private static final long READ_AHEAD_BYTES = HOST_CAP_BYTES / 4;

    private final Path directory;
    private final HostMemory host;
    private final boolean isSibling;
    private final SpillDisk disk;
    private final MemoryPool pool;
    private final EngineKind engineKind;
    private final JobID jobId;
    private final JobSettings settings;
    private final FailingTaskMemory memory;
    private final Map<MemoryMetric, Integer> paths = new ConcurrentHashMap<>();
    private long hostEvaluatedRows;
    private int decodedChunks;

    private TestContext(Engine engine, long targetBatchBytes, long hostLimit) {
        this(engine, targetBatchBytes, hostLimit, 0);
    }

    private TestContext(Engine engine, long targetBatchBytes, long hostLimit, long cacheBytes) {
        try {
            directory = Files.createTempDirectory("flink-gpu-test");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        isSibling = false;
        host = new HostMemory(HOST_CAP_BYTES, READ_AHEAD_BYTES);
        jobId = new JobID();
        disk = new SpillDisk(List.of(directory));
        pool = new MemoryPool(engine, host, Integer.MAX_VALUE, 1, cacheBytes);
        engineKind = engine.kind();
        settings = new JobSettings(EngineChoice.AUTO, targetBatchBytes, Long.MAX_VALUE, hostLimit);
        TaskMemory task = openTask();
        memory =
                new FailingTaskMemory(
                        task, targetBatchBytes == 0 ? task.targetBatchBytes() : targetBatchBytes);
    }

    private TestContext(TestContext first, JobID job) {
        isSibling = true;
        directory = first.directory;
        host = first.host;
        disk = first.disk;
        pool = first.pool;
        engineKind = first.engineKind;
        jobId = job;
        settings = first.settings;
        memory = new FailingTaskMemory(openTask(), first.memory.targetBatchBytes());
    }

    /** A host engine with ample memory. */
    public static TestContext host() {
        return new TestContext(new HostEngine(1L << 30), 0, Long.MAX_VALUE);
    }

    /** A host engine of exactly these sizes. As much again spills to memory, the rest to disk. */
    public static TestContext host(long engineBytes, long targetBatchBytes) {
        return new TestContext(new HostEngine(engineBytes), targetBatchBytes, engineBytes);
    }

    /** Any engine, with the given batches. */
    public static TestContext of(Engine engine, long targetBatchBytes) {
        return new TestContext(engine, targetBatchBytes, Long.MAX_VALUE);
    }

    /** Any engine, with a column cache that outlasts a job, which the other contexts lack. */
    public static TestContext caching(Engine engine) {
        return new TestContext(engine, 0, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /** The JVM's cuDF engine. Aborts the test without a GPU. */
    public static TestContext cudf() {
        return cudf(0);
    }

    /**
     * The same, with the given batches. System properties of the options' names pick the allocator
     * and the decode timeout.
     */
    public static TestContext cudf(long targetBatchBytes) {
        return of(cudfEngine(), targetBatchBytes);
    }

    /** Aborts the test without a GPU. */
    public static Engine cudfEngine() {
        assumeGpu();
        Configuration options = ConfigurationUtils.createConfiguration(System.getProperties());
        DeviceSettings device =
                new DeviceSettings(
                        0,
                        DEVICE_BYTES,
                        options.get(GpuOptions.ALLOCATOR),
                        READ_AHEAD_BYTES,
                        options.get(GpuOptions.DECODE_TIMEOUT));
        return CudfEngine.start(device, HostMemoryAccount.NONE);
    }

    /** Skips the test without a GPU, or fails it if the run was asked to use one. */
    public static void assumeGpu() {
        Optional<String> reason = Prerequisites.cudfUnavailableReason();
        if (Boolean.getBoolean("flinkgpu.test.requireGpu")) {
            assertThat(reason).as("why there is no GPU").isEmpty();
        }
        assumeTrue(reason.isEmpty(), () -> "Needs a GPU: " + reason.orElseThrow());
    }

    @Override
    public TaskMemory memory() {
        return memory;
    }

    public void dropCachedColumns() {
        pool.cache().clear();
    }

    public CacheStore cache() {
        return pool.cache();
    }

    /** The context of another task of the same job, to be closed before this one. */
    public TestContext sibling() {
        return new TestContext(this, jobId);
    }

    /** The same for a task of another job. */
    public TestContext ofAnotherJob() {
        return new TestContext(this, new JobID());
    }

    /** Another task of the same job, for another thread. The caller closes it. */
    public TaskMemory openTask() {
        return pool.openTask(jobId, settings, disk);
    }

    /**
     * From now on, each allocating call of {@link #engine()} during the first run of retried work
     * fails with this probability. Later runs are spared, so every failure can be overcome.
     */
    public void failAllocations(long seed, double probability) {
        memory.failAllocations(seed, probability);
    }

    /** Tells steps that the job has this much engine memory, whether or not the engine does. */
    public TestContext withShare(long jobBytes) {
        memory.setShare(jobBytes);
        return this;
    }

    @Override
    public void count(MemoryMetric path) {
        paths.merge(path, 1, Integer::sum);
    }

    /** How often each out-of-core path was taken. */
    public Map<MemoryMetric, Integer> paths() {
        return paths;
    }

    public MemoryTotals totals() {
        return pool.totals();
    }

    @Override
    public void countHostEvaluated(long rows) {
        if (engine().kind() != EngineKind.HOST) {
            hostEvaluatedRows += rows;
        }
    }

    @Override
    public void countChunks(int cached, int decoded) {
        decodedChunks += decoded;
    }

    public int decodedChunks() {
        return decodedChunks;
    }

    public long hostEvaluatedRows() {
        return hostEvaluatedRows;
    }

    @Override
    public RuntimeContext runtimeContext() {
        return TestTask.runtimeContext(jobId);
    }

    @Override
    public Environment environment() {
        return TestTask.environment(jobId, directory);
    }

    @Override
    public void close() {
        memory.close();
        if (isSibling) {
            return;
        }
        if (engineKind == EngineKind.CUDF) {
            // A cluster in this JVM has the same engine. Its own check empties its column cache.
            GpuRuntime.leaks();
        }
        List<String> leaks =
                Stream.of(pool.leaks(), host.leaks(), disk.leaks()).flatMap(List::stream).toList();
        FileUtils.deleteDirectoryQuietly(directory.toFile());
        assertThat(leaks).as("leaks").isEmpty();
    }
}

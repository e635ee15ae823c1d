package io.flinkgpu.runtime;

import com.sun.management.OperatingSystemMXBean;
import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import io.flinkgpu.runtime.batch.buffer.BufferRecycler;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.cudf.CudfEngine;
import io.flinkgpu.runtime.engine.cudf.device.UnusableGpuException;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.TaskManagerSettings;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.pool.HostMemory;
import io.flinkgpu.runtime.memory.pool.MemoryPool;
import io.flinkgpu.runtime.memory.spill.SpillDisk;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.VisibleForTesting;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.apache.flink.util.FlinkUserCodeClassLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The engines and budgets of this JVM. Each engine starts when a task first asks for it, with the
 * configuration of the first TaskManager that ran a task, and lasts as long as the JVM.
 */
@Internal
public final class GpuRuntime {
    private static final Logger LOG = LoggerFactory.getLogger(GpuRuntime.class);

    /** Freed buffers that wait to be used again take this fraction of the host cap at most. */
    private static final int RECYCLER_DIVISOR = 16;

    private static @Nullable GpuRuntime instance;
    private static UnaryOperator<TaskMemory> interceptor = UnaryOperator.identity();
    private static Function<GpuRuntime, Engine> gpuStarter = GpuRuntime::startCudf;

    private final TaskManagerSettings settings;
    private final HostMemory host;
    private final TaskManagerMetrics metrics;
    private final Map<EngineKind, MemoryPool> pools = new EnumMap<>(EngineKind.class);
    private final Map<List<Path>, SpillDisk> disks = new HashMap<>();
    private @Nullable MemoryPool automaticPool;

    private GpuRuntime(TaskManagerSettings settings) {
        this.settings = settings;
        this.host = new HostMemory(settings.hostCap(), settings.readAheadBytes());
        host.setAside(BufferRecycler.limitShared(settings.hostCap() / RECYCLER_DIVISOR));
        this.metrics = new TaskManagerMetrics(host);
        if (settings.hostCapOrigin() == TaskManagerSettings.Origin.FLOOR) {
            LOG.warn(
                    "Neither {} nor {} is set, so flink-gpu takes {} of host memory that Flink has"
                            + " not budgeted, uses small batches and spills to disk early. Set one of"
                            + " them to several gigabytes.",
                    TaskManagerOptions.TASK_OFF_HEAP_MEMORY.key(),
                    GpuOptions.HOST_MEMORY_SIZE.key(),
                    describe(settings.hostCap()));
        } else if (settings.hostCapOrigin() == TaskManagerSettings.Origin.ROOM) {
            LOG.warn(
                    "This machine or container has no room for {}, so flink-gpu takes {} of host"
                            + " memory. In a container, set {} to that size and make the TaskManager as much larger.",
                    GpuOptions.HOST_MEMORY_SIZE.key(),
                    describe(settings.hostCap()),
                    TaskManagerOptions.TASK_OFF_HEAP_MEMORY.key());
        }
    }

    /** Gives a task its access to the engine that its job asks for. The caller closes it. */
    public static TaskMemory openTask(Environment environment, JobSettings job) {
        TaskManagerRuntimeInfo taskManager = environment.getTaskManagerInfo();
        GpuRuntime runtime =
                started(
                        () ->
                                GpuResource.withDevice(
                                        taskManager.getConfiguration(),
                                        environment::getExternalResourceInfoProvider));
        runtime.metrics.registerAbove(
                environment.getMetricGroup(), runtime.settings.device().deviceIndex());
        return openTask(taskManager, environment.getJobID(), job);
    }

    /** The same for work that runs outside a task. */
    public static synchronized TaskMemory openTask(
            TaskManagerRuntimeInfo taskManager, JobID jobId, JobSettings job) {
        GpuRuntime runtime = started(taskManager::getConfiguration);
        List<Path> directories =
                Arrays.stream(taskManager.getTmpDirectories()).map(Path::of).toList();
        SpillDisk disk = runtime.disks.computeIfAbsent(directories, SpillDisk::new);
        return interceptor.apply(runtime.pool(job.engine()).openTask(jobId, job, disk));
    }

    private static synchronized GpuRuntime started(Supplier<Configuration> config) {
        if (instance == null) {
            Optional<String> problem = missingJvmFlag().or(GpuRuntime::bundledCopy);
            if (problem.isPresent()) {
                throw new IllegalConfigurationException(problem.get());
            }
            long machineBytes =
                    ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                            .getTotalMemorySize();
            instance = new GpuRuntime(TaskManagerSettings.of(config.get(), machineBytes));
        }
        return instance;
    }

    /** Puts something between each new task of this JVM and its memory, such as seeded faults. */
    @VisibleForTesting
    static synchronized void intercept(UnaryOperator<TaskMemory> wrapper) {
        interceptor = wrapper;
    }

    /** Lets another engine stand in for the GPU, if this JVM has not started on that yet. */
    @VisibleForTesting
    static synchronized void replaceGpu(Engine engine) {
        gpuStarter = runtime -> engine;
    }

    /** The handles and the engine, host and disk bytes that this JVM holds, in words. */
    public static synchronized List<String> leaks() {
        List<String> leaks = new ArrayList<>();
        if (instance != null) {
            instance.pools.values().forEach(pool -> leaks.addAll(pool.leaks()));
            leaks.addAll(instance.host.leaks());
            instance.disks.values().forEach(disk -> leaks.addAll(disk.leaks()));
        }
        return leaks;
    }

    /** Counts against this JVM's host cap, which exists once a task has been opened. */
    public static synchronized HostMemoryAccount hostAccount() {
        return instance == null ? HostMemoryAccount.NONE : instance.host.account();
    }

    /** How much this JVM has spilled and retried so far. */
    public static synchronized MemoryTotals totals() {
        return instance == null
                ? MemoryTotals.ZERO
                : instance.pools.values().stream()
                        .map(MemoryPool::totals)
                        .reduce(MemoryTotals.ZERO, MemoryTotals::plus);
    }

    /** What to tell the user if this JVM does not let Arrow reach off-heap memory. */
    public static Optional<String> missingJvmFlag() {
        if (ByteBuffer.class.getModule().isOpen("java.nio", GpuRuntime.class.getModule())) {
            return Optional.empty();
        }
        return Optional.of(
                "flink-gpu needs the JVM flag --add-opens=java.base/java.nio=ALL-UNNAMED. Add it to"
                        + " the java command of an embedded program, or to "
                        + CoreOptions.FLINK_JVM_OPTIONS.key()
                        + " on a cluster.");
    }

    /** Why cuDF cannot run in this JVM, if it cannot. */
    public static Optional<String> cudfUnavailableReason() {
        if (GpuRuntime.class.getResource("/ai/rapids/cudf/Cuda.class") == null) {
            return Optional.of("the cuDF jar is not on the classpath (copy it into Flink's lib/)");
        }
        try {
            return CudfEngine.unavailableReason();
        } catch (LinkageError e) {
            return Optional.of("cuDF does not load (" + e + ")");
        }
    }

    /** A second runtime would claim the GPU and the host budget again, and miss stored blocks. */
    private static Optional<String> bundledCopy() {
        String classFile = GpuRuntime.class.getName().replace('.', '/') + ".class";
        if (GpuRuntime.class.getClassLoader() instanceof FlinkUserCodeClassLoader loader
                && loader.getParent().getResource(classFile) != null) {
            return Optional.of(
                    "The job's jar bundles flink-gpu, which is also in Flink's lib/. Leave it out of"
                            + " the job's jar, or add 'io.flinkgpu.' to "
                            + CoreOptions.ALWAYS_PARENT_FIRST_LOADER_PATTERNS_ADDITIONAL.key()
                            + ".");
        }
        return Optional.empty();
    }

    private MemoryPool pool(EngineChoice choice) {
        return switch (choice) {
            case AUTO -> automaticPool();
            case CUDF -> requiredCudfPool();
            case HOST -> poolOf(EngineKind.HOST);
        };
    }

    private MemoryPool automaticPool() {
        if (automaticPool == null || automaticPool.lossReason().isPresent()) {
            try {
                automaticPool = poolOf(EngineKind.CUDF);
            } catch (UnusableGpuException e) {
                LOG.warn(
                        "flink-gpu runs on the CPU with its host engine: {}. Set {} to 'cudf' to make"
                                + " this an error, or to 'host' to silence it.",
                        e.getMessage(),
                        GpuOptions.ENGINE.key());
                automaticPool = poolOf(EngineKind.HOST);
            }
        }
        return automaticPool;
    }

    private MemoryPool requiredCudfPool() {
        try {
            return poolOf(EngineKind.CUDF);
        } catch (UnusableGpuException e) {
            throw new IllegalConfigurationException(
                    String.format(
                            "%s is 'cudf', but this TaskManager cannot run it: %s. Run the job on a"
                                    + " machine with a usable NVIDIA GPU, or set the option to 'auto' or 'host'.",
                            GpuOptions.ENGINE.key(), e.getMessage()),
                    e);
        }
    }

    private MemoryPool poolOf(EngineKind kind) {
        MemoryPool pool = pools.computeIfAbsent(kind, this::start);
        Optional<String> loss = pool.lossReason();
        if (loss.isPresent()) {
            throw new UnusableGpuException(
                    loss.get() + ", and only a restart of the TaskManager brings it back");
        }
        return pool;
    }

    private MemoryPool start(EngineKind kind) {
        boolean cudf = kind == EngineKind.CUDF;
        Engine engine = cudf ? gpuStarter.apply(this) : startHost();
        int permits =
                settings.concurrentTasks()
                        .orElse(
                                cudf
                                        ? MemoryPool.devicePermits(
                                                engine.capacityBytes(), host.cap())
                                        : Integer.MAX_VALUE);
        LOG.info(
                "Started the {} engine with {} for {} tasks at a time. Host memory is capped at {}"
                        + " by {}, of which {} is for reading ahead{}.",
                kind,
                describe(engine.capacityBytes()),
                permits == Integer.MAX_VALUE ? "all" : permits,
                describe(settings.hostCap()),
                settings.hostCapOrigin(),
                describe(settings.readAheadBytes()),
                cudf ? " and pinned" : "");
        int expectedTasks = permits == Integer.MAX_VALUE ? settings.slots() : permits;
        MemoryPool pool = new MemoryPool(engine, host, permits, expectedTasks);
        metrics.engineStarted(pool);
        return pool;
    }

    private Engine startCudf() {
        Optional<String> reason = cudfUnavailableReason();
        if (reason.isPresent()) {
            throw new UnusableGpuException(reason.get());
        }
        return CudfEngine.start(settings.device(), host.account());
    }

    private Engine startHost() {
        Engine engine = new HostEngine(settings.hostEngineBytes());
        if (settings.hostEngineUnderCap()) {
            host.setAside(settings.hostEngineBytes());
        }
        return engine;
    }

    private static String describe(long bytes) {
        return new MemorySize(bytes).toHumanReadableString();
    }
}

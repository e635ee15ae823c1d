package io.flinkgpu.runtime;

import com.sun.management.OperatingSystemMXBean;
import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import io.flinkgpu.runtime.batch.buffer.BufferRecycler;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.cudf.CudfEngine;
import io.flinkgpu.runtime.engine.cudf.device.UnusableGpuException;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.TaskManagerSettings;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.pool.HostMemory;
import io.flinkgpu.runtime.memory.pool.MemoryPool;
import io.flinkgpu.runtime.memory.spill.SpillDisk;
import io.flinkgpu.runtime.service.Services;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The engines of this process, with the memory and the spill directories that they use.
 * Thread-safe.
 *
 * <p>All TaskManagers in a JVM share them, as do the mini-clusters that an embedded program starts
 * one after another, because cuDF has one pool of device memory and one of pinned memory in a
 * process. The first TaskManager to run a task gives the settings, and each engine starts when a
 * task first asks for it.
 */
final class Engines {
    private static final Logger LOG = LoggerFactory.getLogger(Engines.class);

    /** Freed buffers that wait to be used again take this fraction of the host cap at most. */
    private static final int RECYCLER_DIVISOR = 16;

    private final TaskManagerSettings settings;
    private final HostMemory host;

    private final Map<EngineKind, MemoryPool> pools = new ConcurrentHashMap<>();
    private final Map<List<Path>, SpillDisk> disks = new HashMap<>();
    private @Nullable MemoryPool automaticPool;

    private Engines(TaskManagerSettings settings) {
        this.settings = settings;
        this.host = new HostMemory(settings.hostCap(), settings.readAheadBytes());
        host.setAside(BufferRecycler.limitShared(settings.hostCap() / RECYCLER_DIVISOR));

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

    /** Returns the engines of this process. The first call sets their budgets. */
    static Engines start(Supplier<Configuration> config) {
        return Services.ofProcess()
                .get(
                        Engines.class,
                        () -> {
                            Optional<String> problem =
                                    Prerequisites.missingJvmFlag().or(Prerequisites::bundledCopy);
                            if (problem.isPresent()) {
                                throw new IllegalConfigurationException(problem.get());
                            }
                            long machineBytes =
                                    ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                                            .getTotalMemorySize();
                            return new Engines(TaskManagerSettings.of(config.get(), machineBytes));
                        });
    }

    /** Empty until the first task has started, or is expected. */
    static Optional<Engines> ifStarted() {
        return Services.ofProcess().find(Engines.class);
    }

    synchronized TaskMemory openTask(
            TaskManagerRuntimeInfo taskManager, JobID jobId, JobSettings job) {
        List<Path> directories =
                Arrays.stream(taskManager.getTmpDirectories()).map(Path::of).toList();
        SpillDisk disk = disks.computeIfAbsent(directories, SpillDisk::new);
        return FaultInjection.get().wrap(pool(job.engine()).openTask(jobId, job, disk));
    }

    /** Starts the engine that a task with this choice would get. */
    synchronized void prepare(EngineChoice choice) {
        pool(choice);
    }

    synchronized List<String> leaks() {
        List<String> leaks = new ArrayList<>();
        pools.values().forEach(pool -> leaks.addAll(pool.leaks()));
        leaks.addAll(host.leaks());
        disks.values().forEach(disk -> leaks.addAll(disk.leaks()));
        return leaks;
    }

    /** The pools of the engines that have started. Reading them takes no lock. */
    Stream<MemoryPool> pools() {
        return pools.values().stream();
    }

    HostMemory host() {
        return host;
    }

    int deviceIndex() {
        return settings.device().deviceIndex();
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
        Engine engine = cudf ? FaultInjection.get().gpu().orElseGet(this::startCudf) : startHost();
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
        return new MemoryPool(
                engine, host, permits, expectedTasks, cudf ? settings.cacheBytes() : 0);
    }

    private Engine startCudf() {
        Optional<String> reason = Prerequisites.cudfUnavailableReason();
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

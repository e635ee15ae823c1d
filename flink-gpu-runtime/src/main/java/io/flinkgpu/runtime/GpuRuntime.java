package io.flinkgpu.runtime;

import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.pool.CacheStore;
import io.flinkgpu.runtime.service.Services;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.metrics.groups.TaskManagerMetricGroup;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns the plugin's state in one TaskManager: its {@link #services}, such as the block store and
 * the cache of broadcast build sides, and its access to the process's {@link Engines}. Thread-safe.
 *
 * <p>It is created when the TaskManager's shuffle service or its first task asks for it, and closed
 * when the TaskManager stops. The shuffle service is told of that. A task is not, so without the
 * service this class watches the TaskManager's metric group, which Flink closes last.
 */
@Internal
public final class GpuRuntime implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GpuRuntime.class);
    private static final long WATCH_SECONDS = 1;

    /** An embedded Flink may have several TaskManagers in one JVM. */
    private static final class Running {
        final Map<String, GpuRuntime> byTaskManager = new ConcurrentHashMap<>();
    }

    private final String taskManagerId;
    private final Services services = new Services();
    private final AtomicBoolean hasRunTask = new AtomicBoolean();

    private GpuRuntime(String taskManagerId) {
        this.taskManagerId = taskManagerId;
    }

    /**
     * Returns the runtime of a TaskManager.
     *
     * @param group any of the TaskManager's metric groups, such as that of a task or a source
     *     reader. It is the one thing that all of Flink's contexts have and that names the
     *     TaskManager
     */
    public static GpuRuntime of(MetricGroup group) {
        String id = group.getAllVariables().getOrDefault(ScopeFormat.SCOPE_TASKMANAGER_ID, "");
        return byTaskManager().computeIfAbsent(id, GpuRuntime::new);
    }

    /** The runtimes of all TaskManagers in this JVM. */
    public static List<GpuRuntime> running() {
        return List.copyOf(byTaskManager().values());
    }

    private static Map<String, GpuRuntime> byTaskManager() {
        return Services.ofProcess().get(Running.class, Running::new).byTaskManager;
    }

    public String taskManagerId() {
        return taskManagerId;
    }

    /** The objects that this TaskManager's tasks share. */
    public Services services() {
        return services;
    }

    /** Gives a task its access to the engine that its job asks for. The caller closes it. */
    public static TaskMemory openTask(Environment environment, JobSettings job) {
        TaskManagerRuntimeInfo taskManager = environment.getTaskManagerInfo();
        Engines engines =
                Engines.start(
                        () ->
                                GpuResource.withDevice(
                                        taskManager.getConfiguration(),
                                        environment::getExternalResourceInfoProvider));
        GpuRuntime runtime = of(environment.getMetricGroup());
        if (!runtime.hasRunTask.getAndSet(true)) {
            TaskManagerMetricGroup group = environment.getMetricGroup().parent().parent();
            TaskManagerMetrics.register(group, engines);
            runtime.closeAfter(group);
        }
        JobID jobId = environment.getJobID();
        environment
                .getUserCodeClassLoader()
                .registerReleaseHookIfAbsent(
                        CacheStore.class.getName() + jobId,
                        () -> engines.pools().forEach(pool -> pool.cache().release(jobId)));
        return engines.openTask(taskManager, jobId, job);
    }

    /** The same for work that runs outside a task. */
    public static TaskMemory openTask(
            TaskManagerRuntimeInfo taskManager, JobID jobId, JobSettings job) {
        return Engines.start(taskManager::getConfiguration).openTask(taskManager, jobId, job);
    }

    /** Describes the batches and the engine, host and disk memory that this JVM still holds. */
    public static List<String> leaks() {
        return Engines.ifStarted().map(Engines::leaks).orElse(List.of());
    }

    /** Counts memory against this JVM's host cap, which exists once a task has been opened. */
    public static HostMemoryAccount hostAccount() {
        return Engines.ifStarted()
                .map(engines -> engines.host().account())
                .orElse(HostMemoryAccount.NONE);
    }

    private void closeAfter(TaskManagerMetricGroup group) {
        if (group.isClosed()) {
            close();
        } else {
            CompletableFuture.delayedExecutor(WATCH_SECONDS, TimeUnit.SECONDS)
                    .execute(() -> closeAfter(group));
        }
    }

    /** Closes the services. The engines stay, for the other and later TaskManagers of this JVM. */
    @Override
    public void close() {
        byTaskManager().remove(taskManagerId, this);
        try {
            services.close();
        } catch (RuntimeException e) {
            LOG.warn("flink-gpu did not shut down cleanly in TaskManager {}", taskManagerId, e);
        }
    }
}

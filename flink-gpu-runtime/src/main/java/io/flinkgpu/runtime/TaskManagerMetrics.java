package io.flinkgpu.runtime;

import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.pool.HostMemory;
import io.flinkgpu.runtime.memory.pool.MemoryPool;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.groups.TaskMetricGroup;

/**
 * The gauges under {@code gpu} in a TaskManager's metrics. They appear with its first task of the
 * plugin.
 */
final class TaskManagerMetrics {
    private final Set<MetricGroup> registered = Collections.newSetFromMap(new WeakHashMap<>());
    private final List<MemoryPool> pools = new CopyOnWriteArrayList<>();
    private final HostMemory host;

    TaskManagerMetrics(HostMemory host) {
        this.host = host;
    }

    void engineStarted(MemoryPool pool) {
        pools.add(pool);
    }

    /** Registers the gauges with the task's TaskManager, once. Gauges take no lock. */
    synchronized void registerAbove(TaskMetricGroup task, int deviceIndex) {
        MetricGroup taskManager = task.parent().parent();
        if (!registered.add(taskManager)) {
            return;
        }
        MetricGroup group = taskManager.addGroup("gpu");
        group.gauge(
                "engine",
                () ->
                        pools.stream()
                                .filter(pool -> pool.lossReason().isEmpty())
                                .map(pool -> pool.engine().kind().toString())
                                .sorted()
                                .collect(Collectors.joining("+")));
        group.gauge("deviceIndex", () -> deviceIndex);
        group.gauge("deviceBytes", () -> of(EngineKind.CUDF, Engine::allocatedBytes));
        group.gauge("deviceBudget", () -> of(EngineKind.CUDF, Engine::capacityBytes));
        group.gauge("hostEngineBytes", () -> of(EngineKind.HOST, Engine::allocatedBytes));
        group.gauge("hostBytes", host::usedBytes);
        group.gauge("hostBudget", host::cap);
        group.gauge("tasksWaitingForPermit", () -> sum(MemoryPool::waitingTasks));
        group.gauge("spilledBytes", () -> sum(pool -> pool.totals().spilledBytes()));
        group.gauge("diskBytes", () -> sum(pool -> pool.totals().diskBytes()));
        group.gauge("retries", () -> sum(pool -> pool.totals().retries()));
    }

    private long of(EngineKind kind, ToLongFunction<Engine> value) {
        return sum(pool -> pool.engine().kind() == kind ? value.applyAsLong(pool.engine()) : 0);
    }

    private long sum(ToLongFunction<MemoryPool> value) {
        return pools.stream().mapToLong(value).sum();
    }
}

package io.flinkgpu.runtime;

import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.pool.MemoryPool;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.flink.metrics.MetricGroup;

/**
 * Registers the gauges under {@code gpu} in a TaskManager's metrics. They appear with its first
 * task of the plugin.
 */
final class TaskManagerMetrics {
    private final Engines engines;

    private TaskManagerMetrics(Engines engines) {
        this.engines = engines;
    }

    /** The gauges take no lock, so a reporter never waits for a task. */
    static void register(MetricGroup taskManager, Engines engines) {
        new TaskManagerMetrics(engines).registerIn(taskManager.addGroup("gpu"));
    }

    private void registerIn(MetricGroup group) {

        group.gauge(
                "engine",
                () ->
                        engines.pools()
                                .filter(pool -> pool.lossReason().isEmpty())
                                .map(pool -> pool.engine().kind().toString())
                                .sorted()
                                .collect(Collectors.joining("+")));
        group.gauge("deviceIndex", engines::deviceIndex);
        group.gauge("deviceBytes", () -> of(EngineKind.CUDF, Engine::allocatedBytes));
        group.gauge("deviceBudget", () -> of(EngineKind.CUDF, Engine::capacityBytes));
        group.gauge("cacheBytes", () -> sum(pool -> pool.cache().bytes()));
        group.gauge("cacheHits", () -> sum(pool -> pool.cache().hits()));
        group.gauge("cacheMisses", () -> sum(pool -> pool.cache().misses()));
        group.gauge("hostEngineBytes", () -> of(EngineKind.HOST, Engine::allocatedBytes));
        group.gauge("hostBytes", engines.host()::usedBytes);
        group.gauge("hostBudget", engines.host()::cap);
        group.gauge("tasksWaitingForPermit", () -> sum(MemoryPool::waitingTasks));
        group.gauge("spilledBytes", () -> sum(pool -> pool.totals().spilledBytes()));
        group.gauge("diskBytes", () -> sum(pool -> pool.totals().diskBytes()));
        group.gauge("retries", () -> sum(pool -> pool.totals().retries()));
    }

    private long of(EngineKind kind, ToLongFunction<Engine> value) {
        return sum(pool -> pool.engine().kind() == kind ? value.applyAsLong(pool.engine()) : 0);
    }

    private long sum(ToLongFunction<MemoryPool> value) {
        return engines.pools().mapToLong(value).sum();
    }
}

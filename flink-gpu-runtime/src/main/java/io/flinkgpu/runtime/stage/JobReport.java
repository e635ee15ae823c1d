package io.flinkgpu.runtime.stage;

import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.flink.annotation.Internal;

/**
 * Tells on which engines a finished job ran and whether it lacked memory, from the job's
 * accumulators. {@link StepReport} has the details.
 *
 * @param memory the metrics that are not zero
 */
@Internal
public record JobReport(
        long cudfTasks, long hostTasks, long hostEvaluatedRows, Map<MemoryMetric, Long> memory) {
    static final String HOST_EVALUATED_ROWS = "flink-gpu.hostEvaluatedRows";

    /** The report of a job that had all the memory it needed. */
    public JobReport(long cudfTasks, long hostTasks, long hostEvaluatedRows) {
        this(cudfTasks, hostTasks, hostEvaluatedRows, Map.of());
    }

    public static JobReport of(Map<String, Object> accumulators) {
        ToLongFunction<String> count = name -> (Long) accumulators.getOrDefault(name, 0L);
        return new JobReport(
                count.applyAsLong(tasksOn(EngineKind.CUDF)),
                count.applyAsLong(tasksOn(EngineKind.HOST)),
                count.applyAsLong(HOST_EVALUATED_ROWS),
                nonZero(metric -> count.applyAsLong(nameOf(metric))));
    }

    public long count(MemoryMetric metric) {
        return memory.getOrDefault(metric, 0L);
    }

    /** The report of both jobs together. */
    public JobReport plus(JobReport other) {
        return new JobReport(
                cudfTasks + other.cudfTasks,
                hostTasks + other.hostTasks,
                hostEvaluatedRows + other.hostEvaluatedRows,
                nonZero(metric -> count(metric) + other.count(metric)));
    }

    private static Map<MemoryMetric, Long> nonZero(ToLongFunction<MemoryMetric> count) {
        Map<MemoryMetric, Long> counts = new EnumMap<>(MemoryMetric.class);
        for (MemoryMetric metric : MemoryMetric.values()) {
            counts.put(metric, count.applyAsLong(metric));
        }
        counts.values().removeIf(value -> value == 0);
        return Collections.unmodifiableMap(counts);
    }

    static String nameOf(MemoryMetric metric) {
        return "flink-gpu." + metric;
    }

    static String tasksOn(EngineKind engine) {
        return "flink-gpu.tasks." + engine;
    }
}

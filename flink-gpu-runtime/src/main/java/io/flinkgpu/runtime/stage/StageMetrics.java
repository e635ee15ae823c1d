package io.flinkgpu.runtime.stage;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.step.StepContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/**
 * Reports to Flink's metrics and the job's accumulators on which engine a task ran, and what it
 * lacked memory for.
 */
final class StageMetrics {
    private final EngineKind engine;
    private final RuntimeContext task;
    private final MetricGroup group;
    private final Instant start = Instant.now();
    private final Map<StepLabel, StepMeter> meters = new LinkedHashMap<>();
    private final Map<MemoryMetric, Counter> counters = new EnumMap<>(MemoryMetric.class);
    private final Counter hostEvaluatedRows;
    private final LongCounter jobHostEvaluatedRows;

    StageMetrics(RuntimeContext task, EngineKind engine) {
        this.engine = engine;
        this.task = task;
        this.group = task.getMetricGroup().addGroup("gpu");
        group.gauge("engine", engine::toString);
        this.hostEvaluatedRows = group.counter("hostEvaluatedRows");
        this.jobHostEvaluatedRows = task.getLongCounter(JobReport.HOST_EVALUATED_ROWS);
        task.getLongCounter(JobReport.tasksOn(engine)).add(1);
        for (MemoryMetric metric : MemoryMetric.values()) {
            counters.put(metric, group.counter(metric.toString()));
        }
    }

    StepMeter meter(StepLabel label, StepContext context) {
        return meters.computeIfAbsent(label, absent -> new StepMeter(label, context, group));
    }

    /**
     * Adds the task's steps to the job's report. Chained stages share their task's accumulators.
     */
    void reportSteps(StagePlan<?, ?, ?> stage) {
        Accumulator<StepReport, ArrayList<StepReport>> reports =
                task.getAccumulator(StepReport.ACCUMULATOR);
        if (reports == null) {
            reports = new StepReport.Sum();
            task.addAccumulator(StepReport.ACCUMULATOR, reports);
        }
        Instant end = Instant.now();
        for (StepMeter meter : meters.values()) {
            reports.add(meter.report(stage, start, end));
        }
    }

    void count(MemoryMetric metric, long amount) {
        if (amount > 0) {
            requireNonNull(counters.get(metric)).inc(amount);
            task.getLongCounter(JobReport.nameOf(metric)).add(amount);
        }
    }

    void count(MemoryTotals totals) {
        count(MemoryMetric.SPILLED_BYTES, totals.spilledBytes());
        count(MemoryMetric.DISK_BYTES, totals.diskBytes());
        count(MemoryMetric.RETRIES, totals.retries());
        countHostEvaluated(totals.hostRows());
    }

    synchronized void countHostEvaluated(long rows) {
        if (engine != EngineKind.HOST) {
            hostEvaluatedRows.inc(rows);
            jobHostEvaluatedRows.add(rows);
        }
    }
}

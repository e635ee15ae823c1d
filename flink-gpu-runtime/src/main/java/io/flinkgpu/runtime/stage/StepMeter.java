package io.flinkgpu.runtime.stage;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.Environment;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows and the time of one plan node's steps in one task. It also serves those steps as
 * their context.
 */
final class StepMeter implements StepContext {
    private final StepLabel label;
    private final String traceName;
    private final StepContext task;
    private final Map<StepMetric, Counter> counters = new EnumMap<>(StepMetric.class);

    StepMeter(StepLabel label, StepContext task, MetricGroup stageMetrics) {
        this.label = label;
        this.traceName = label.name() + "[" + label.node() + "]";
        this.task = task;
        MetricGroup group = stageMetrics.addGroup("step", label.name() + "_" + label.node());
        for (StepMetric metric : StepMetric.values()) {
            counters.put(metric, group.counter(metric.toString()));
        }
    }

    /**
     * @param last whether the step's output is the node's
     */
    <I> Step<I> measure(Step<I> step, boolean last) {
        return new Step<>() {
            @Override
            public void add(I input) {
                if (label.timed()) {
                    time(() -> step.add(input));
                } else {
                    step.add(input);
                }
            }

            @Override
            public void finish() {
                time(step::finish);
            }

            @Override
            public @Nullable Batch next() {
                Batch batch = label.timed() ? timedNext(step) : step.next();
                if (batch != null && last) {
                    closeOnFailure(batch, () -> countOutput(batch));
                }
                return batch;
            }

            @Override
            public boolean isSatisfied() {
                return step.isSatisfied();
            }

            @Override
            public void close() {
                step.close();
            }
        };
    }

    Terminal measure(Terminal terminal) {
        return new Terminal() {
            @Override
            public void write(Batch batch) {
                closeOnFailure(batch, () -> countOutput(batch));
                time(() -> terminal.write(batch));
            }

            @Override
            public boolean staysInEngine() {
                return terminal.staysInEngine();
            }

            @Override
            public void finish() {
                time(terminal::finish);
            }

            @Override
            public void close() {
                terminal.close();
            }
        };
    }

    /** The next step would wait for the engine at once, and be charged with this one's work. */
    private @Nullable Batch timedNext(Step<?> step) {
        try (Timing timing = new Timing()) {
            Batch batch = step.next();
            if (batch != null) {
                closeOnFailure(batch, engine()::synchronize);
            }
            return batch;
        }
    }

    private static void closeOnFailure(Batch batch, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            batch.close();
            throw e;
        }
    }

    private void time(Runnable work) {
        try (Timing timing = new Timing()) {
            work.run();
        }
    }

    private void countOutput(Batch batch) {
        add(StepMetric.ROWS, batch.rowCount());
        add(StepMetric.BATCHES, 1);
        add(StepMetric.BYTES, batch.byteSize());
    }

    private void add(StepMetric metric, long amount) {
        requireNonNull(counters.get(metric)).inc(amount);
    }

    StepReport report(StagePlan<?, ?, ?> stage, Instant start, Instant end) {
        Map<StepMetric, Long> counts = new EnumMap<>(StepMetric.class);
        counters.forEach((metric, counter) -> counts.put(metric, counter.getCount()));
        return new StepReport(stage.id(), label, 1, stage.planned(), start, end, counts);
    }

    @Override
    public void countHostEvaluated(long rows) {
        task.countHostEvaluated(rows);
        if (engine().kind() != EngineKind.HOST) {
            add(StepMetric.DECLINES, 1);
            add(StepMetric.HOST_ROWS, rows);
        }
    }

    @Override
    public void expectHostWork() {
        task.expectHostWork();
    }

    @Override
    public boolean evaluatesOnHost() {
        return task.evaluatesOnHost();
    }

    @Override
    public boolean worksOnHost() {
        return task.worksOnHost();
    }

    @Override
    public boolean stopsEarly() {
        return task.stopsEarly();
    }

    @Override
    public List<Expression> dynamicFilters() {
        return task.dynamicFilters();
    }

    @Override
    public void count(ScanPhase phase, long nanoseconds) {
        add(StepMetric.of(phase), nanoseconds);
    }

    @Override
    public void countChunks(int cached, int decoded) {
        add(StepMetric.CACHED_CHUNKS, cached);
        add(StepMetric.DECODED_CHUNKS, decoded);
    }

    @Override
    public void count(MemoryMetric path) {
        task.count(path);
    }

    @Override
    public TaskMemory memory() {
        return task.memory();
    }

    @Override
    public RuntimeContext runtimeContext() {
        return task.runtimeContext();
    }

    @Override
    public Environment environment() {
        return task.environment();
    }

    private final class Timing implements AutoCloseable {
        private final long start = System.nanoTime();
        private final long permitWaitBefore = memory().permitWaitNanos();
        private final Engine.Trace trace = engine().trace(traceName);

        @Override
        public void close() {
            trace.close();
            add(StepMetric.TIME, System.nanoTime() - start);
            add(StepMetric.PERMIT_WAIT, memory().permitWaitNanos() - permitWaitBefore);
        }
    }
}

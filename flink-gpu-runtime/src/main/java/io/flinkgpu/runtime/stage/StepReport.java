package io.flinkgpu.runtime.stage;

import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.accumulators.Accumulator;

/**
 * The metrics of one plan node in one stage, summed over the tasks that finished. An exchange has a
 * report in the stage that writes it and another in the stage that reads it.
 *
 * @param planned when the planner made the stage, by the client's clock
 * @param start when the stage's first task started, by its TaskManager's clock
 * @param end when its last task ended
 */
@Internal
public record StepReport(
        UUID stage,
        StepLabel label,
        int tasks,
        Instant planned,
        Instant start,
        Instant end,
        Map<StepMetric, Long> counts)
        implements Serializable {
    static final String ACCUMULATOR = "flink-gpu.steps";

    /** The reports of a job: stages by their start, and the nodes of each as batches pass them. */
    public static List<StepReport> of(Map<String, Object> accumulators) {
        return ((List<?>) accumulators.getOrDefault(ACCUMULATOR, List.of()))
                .stream()
                        .map(StepReport.class::cast)
                        .sorted(Comparator.comparing(StepReport::start))
                        .toList();
    }

    public long count(StepMetric metric) {
        return counts.getOrDefault(metric, 0L);
    }

    private StepReport plus(StepReport other) {
        Map<StepMetric, Long> sums = new EnumMap<>(counts);
        other.counts.forEach((metric, count) -> sums.merge(metric, count, Long::sum));
        return new StepReport(
                stage,
                label,
                tasks + other.tasks,
                planned,
                start.isBefore(other.start) ? start : other.start,
                end.isAfter(other.end) ? end : other.end,
                sums);
    }

    /** Flink's web UI shows this. */
    @Override
    public String toString() {
        return label.name() + "[" + label.node() + "]" + counts;
    }

    /** Adds up the reports of a job's tasks. */
    static final class Sum implements Accumulator<StepReport, ArrayList<StepReport>> {
        private static final long serialVersionUID = 1L;

        private record Key(UUID stage, int node) implements Serializable {}

        /** Replaced, never changed: a heartbeat serializes it on another thread. */
        private volatile Map<Key, StepReport> reports = Map.of();

        @Override
        public void add(StepReport report) {
            addAll(List.of(report));
        }

        @Override
        public void merge(Accumulator<StepReport, ArrayList<StepReport>> other) {
            addAll(other.getLocalValue());
        }

        private void addAll(List<StepReport> more) {
            Map<Key, StepReport> sums = new LinkedHashMap<>(reports);
            more.forEach(
                    report ->
                            sums.merge(
                                    new Key(report.stage, report.label.node()),
                                    report,
                                    StepReport::plus));
            reports = sums;
        }

        @Override
        public ArrayList<StepReport> getLocalValue() {
            return new ArrayList<>(reports.values());
        }

        @Override
        public void resetLocal() {
            reports = Map.of();
        }

        @Override
        public Sum clone() {
            Sum copy = new Sum();
            copy.reports = reports;
            return copy;
        }
    }
}

package io.flinkgpu.benchmarks.run;

import io.flinkgpu.runtime.stage.StepReport;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/**
 * Splits the time of one of the plugin's queries into five phases that add up to the whole, for a
 * benchmark's {@code --profile}.
 *
 * @param start when the query was issued
 * @param end when its last row was fetched
 * @param steps at least one, as {@link StepReport#of} orders them
 */
@Internal
public record Timeline(Instant start, Instant end, List<StepReport> steps) {
    /** The parts of a query's time. */
    public enum Phase {
        /** Until the last stage is translated. */
        PLANNING,
        /** From then until the first task starts. */
        SUBMISSION,
        /** While a stage runs. */
        STAGES,
        /** Between stages, while none runs. */
        GAPS,
        /** From the end of the last stage to the last row. */
        RESULT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Map<Phase, Duration> phases() {
        Instant planned = Collections.max(steps.stream().map(StepReport::planned).toList());
        Instant first = steps.get(0).start();
        Instant reached = first;
        Duration gaps = Duration.ZERO;
        for (StepReport step : steps) {
            if (step.start().isAfter(reached)) {
                gaps = gaps.plus(Duration.between(reached, step.start()));
            }
            reached = step.end().isAfter(reached) ? step.end() : reached;
        }
        return new EnumMap<>(
                Map.of(
                        Phase.PLANNING, Duration.between(start, planned),
                        Phase.SUBMISSION, Duration.between(planned, first),
                        Phase.STAGES, Duration.between(first, reached).minus(gaps),
                        Phase.GAPS, gaps,
                        Phase.RESULT, Duration.between(reached, end)));
    }

    /** The steps of each stage, by the stages' start. */
    public Collection<List<StepReport>> stages() {
        return steps.stream()
                .collect(
                        Collectors.groupingBy(
                                StepReport::stage, LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}

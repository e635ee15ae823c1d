package io.flinkgpu.benchmarks.report;

import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.run.Timeline;
import io.flinkgpu.runtime.stage.StepMetric;
import io.flinkgpu.runtime.stage.StepReport;
import io.flinkgpu.runtime.step.ScanPhase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/**
 * Builds the report of a benchmark's {@code --profile}, which shows where the plugin's time went.
 * It splits each query of the last pass into phases, stages and steps, and gives totals for every
 * pass.
 */
@Internal
public final class TimeProfile {
    private static final String STEP =
            "    %-24s %,15d rows %7d batches %10.1f MB %8.3f work %8.3f permit wait";

    private final NavigableMap<Integer, Map<String, Timeline>> passes = new TreeMap<>();

    /** The plugin's runs of a benchmark. */
    public static String of(Results results) {
        TimeProfile profile = new TimeProfile();
        results.of(Contender.PLUGIN)
                .forEach(run -> profile.add(run.pass(), run.query(), run.outcome()));
        return profile.describe();
    }

    /** Notes a run, if any task of the plugin had a part in it. */
    public void add(int pass, String query, Outcome outcome) {
        if (outcome instanceof Outcome.Finished done && done.timeline() != null) {
            passes.computeIfAbsent(pass, first -> new LinkedHashMap<>())
                    .put(query, done.timeline());
        }
    }

    public String describe() {
        List<String> lines =
                new ArrayList<>(
                        List.of(
                                "Profile, in seconds. A step's times are sums over its stage's tasks."));
        if (!passes.isEmpty()) {
            passes.lastEntry()
                    .getValue()
                    .forEach((query, timeline) -> lines.addAll(describeQuery(query, timeline)));
        }
        passes.forEach((pass, runs) -> lines.addAll(describePass(pass, runs.values())));
        return String.join("\n", lines) + "\n";
    }

    private static List<String> describeQuery(String query, Timeline timeline) {
        List<String> lines = new ArrayList<>(List.of(query + ": " + describe(timeline.phases())));
        for (List<StepReport> stage : timeline.stages()) {
            StepReport first = stage.get(0);
            lines.add(
                    format(
                            "  stage from %.3f to %.3f, tasks: %d",
                            seconds(Duration.between(timeline.start(), first.start())),
                            seconds(Duration.between(timeline.start(), first.end())),
                            first.tasks()));
            for (StepReport step : stage) {
                lines.add(describe(step));
                if (isScan(step)) {
                    lines.add("      " + describeScans(List.of(step)));
                }
            }
        }
        return lines;
    }

    private static List<String> describePass(int pass, Collection<Timeline> queries) {
        Map<Timeline.Phase, Duration> phases = new EnumMap<>(Timeline.Phase.class);
        Map<String, Duration> work = new TreeMap<>();
        List<StepReport> steps = new ArrayList<>();
        for (Timeline timeline : queries) {
            timeline.phases().forEach((phase, time) -> phases.merge(phase, time, Duration::plus));
            steps.addAll(timeline.steps());
        }
        steps.forEach(step -> work.merge(step.label().name(), work(step), Duration::plus));
        work.put("read", time(steps, StepMetric.READ_WAIT));
        work.put("permit wait", time(steps, StepMetric.PERMIT_WAIT));
        return List.of(
                "Pass " + pass + ", all queries: " + describe(phases),
                "Pass " + pass + ", all tasks: " + describe(work),
                "Pass "
                        + pass
                        + ", all scans: "
                        + describeScans(steps.stream().filter(TimeProfile::isScan).toList()));
    }

    private static String describe(StepReport step) {
        String line =
                format(
                        STEP,
                        step.label().name() + "[" + step.label().node() + "]",
                        step.count(StepMetric.ROWS),
                        step.count(StepMetric.BATCHES),
                        step.count(StepMetric.BYTES) / 1e6,
                        seconds(work(step)),
                        seconds(time(List.of(step), StepMetric.PERMIT_WAIT)));
        if (step.count(StepMetric.DECLINES) > 0) {
            line += format(" %d declines", step.count(StepMetric.DECLINES));
        }
        return line;
    }

    /** All their time but that in the queue for the engine, as a sum of its phases. */
    private static String describeScans(List<StepReport> scans) {
        Duration all = time(scans, StepMetric.TIME).minus(time(scans, StepMetric.PERMIT_WAIT));
        Duration other = all;
        StringBuilder sum = new StringBuilder(format("%.3f =", seconds(all)));
        for (ScanPhase phase : ScanPhase.values()) {
            Duration time = time(scans, StepMetric.of(phase));
            other = other.minus(time);
            sum.append(
                    format(
                            " %s %.3f +",
                            phase.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                            seconds(time)));
        }
        return sum + format(" other %.3f", seconds(other));
    }

    private static boolean isScan(StepReport step) {
        return step.label().name().equals("GpuScan");
    }

    /** A step's time, without its waits for the engine and for a file's bytes. */
    private static Duration work(StepReport step) {
        return Duration.ofNanos(
                step.count(StepMetric.TIME)
                        - step.count(StepMetric.PERMIT_WAIT)
                        - step.count(StepMetric.READ_WAIT));
    }

    private static Duration time(List<StepReport> steps, StepMetric metric) {
        return Duration.ofNanos(steps.stream().mapToLong(step -> step.count(metric)).sum());
    }

    private static String describe(Map<?, Duration> parts) {
        return parts.entrySet().stream()
                .map(part -> format("%s %.3f", part.getKey(), seconds(part.getValue())))
                .collect(Collectors.joining(", "));
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}

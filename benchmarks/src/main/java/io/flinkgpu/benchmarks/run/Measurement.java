package io.flinkgpu.benchmarks.run;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.runtime.stage.JobReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The result of running one query once on one system, with the checks of its answer against other
 * systems. Passes count from 1.
 */
@Internal
public record Measurement(
        Contender contender,
        int pass,
        String query,
        Outcome outcome,
        boolean mayFallBack,
        List<Check> checks) {

    /** A comparison with another contender's answer; no difference means that they agree. */
    public record Check(Contender against, @Nullable String difference) {}

    Measurement with(Check check) {
        List<Check> all = new ArrayList<>(checks);
        all.add(check);
        return new Measurement(contender, pass, query, outcome, mayFallBack, List.copyOf(all));
    }

    public Optional<Outcome.Finished> finished() {
        return outcome instanceof Outcome.Finished done ? Optional.of(done) : Optional.empty();
    }

    public Optional<JobReport> report() {
        return finished().flatMap(done -> Optional.ofNullable(done.report()));
    }

    public boolean isWrong() {
        return checks.stream().anyMatch(check -> check.difference() != null);
    }

    /** Whether this should have been the plugin's work, yet none of its tasks ran. */
    public boolean missedThePlugin() {
        return contender == Contender.PLUGIN
                && !mayFallBack
                && report().map(EngineUse::of).equals(Optional.of(EngineUse.NONE));
    }

    /** Whether this fails the benchmark. A peer may fail or time out, but not be wrong. */
    public boolean isFault() {
        return isWrong()
                || missedThePlugin()
                || (contender == Contender.PLUGIN && finished().isEmpty());
    }

    /** The time, if it is one to count: the query finished with no fault. */
    public OptionalDouble seconds() {
        return outcome instanceof Outcome.Finished done && !isFault()
                ? OptionalDouble.of(done.seconds())
                : OptionalDouble.empty();
    }
}

package io.flinkgpu.benchmarks.run;

import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.estimate.JobProfile;
import io.flinkgpu.runtime.stage.JobReport;
import java.time.Duration;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * How one run of a benchmark's query ended: with an answer and a time, at the time limit, or with a
 * failure.
 */
@Internal
public sealed interface Outcome {
    /**
     * The query gave all its rows. Only a Flink job has a report, only the plugin's a timeline, and
     * only stock Flink's a profile.
     */
    record Finished(
            double seconds,
            Answer answer,
            @Nullable JobReport report,
            @Nullable Timeline timeline,
            @Nullable JobProfile profile)
            implements Outcome {
        public Finished(double seconds, Answer answer, @Nullable JobReport report) {
            this(seconds, answer, report, null, null);
        }

        Finished withProfile(JobProfile measured) {
            return new Finished(seconds, answer, report, timeline, measured);
        }

        /**
         * An INSERT's outcome with the answer of a query that checks it, or else that query's
         * fault.
         */
        Outcome withAnswerOf(Outcome check) {
            return check instanceof Finished read
                    ? new Finished(seconds, read.answer(), report, timeline, profile)
                    : check;
        }
    }

    /** The query was cancelled at the time limit. */
    record TimedOut(Duration limit) implements Outcome {}

    /** The query failed. */
    record Failed(Throwable cause) implements Outcome {}
}

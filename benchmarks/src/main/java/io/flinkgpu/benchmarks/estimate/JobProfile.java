package io.flinkgpu.benchmarks.estimate;

import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * All that {@link TimeModel} knows of a statement: its run on stock Flink, and what of that the
 * plugin would leave on the CPU. The benchmarks keep it as JSON.
 *
 * @param seconds from the start of planning to the last row
 * @param waitingShare the part of the tasks' time in which they used no CPU, from 0 to 1
 * @param usesGpu whether the plugin's plan has any node on the GPU
 */
@Internal
public record JobProfile(double seconds, double waitingShare, boolean usesGpu, List<Stage> stages) {
    /**
     * A chain of Flink's operators.
     *
     * @param seconds its part of the job's time. Tasks that run at the same time share it evenly.
     * @param taskSeconds the sum of its tasks' times
     * @param staying those of the operators whose work would stay on the CPU
     * @param convertsFiles whether the GPU would parse text or write files in it
     */
    public record Stage(
            List<String> operators,
            int tasks,
            double seconds,
            double taskSeconds,
            List<String> staying,
            boolean convertsFiles) {
        double stayingShare() {
            return (double) staying.size() / operators.size();
        }
    }

    /**
     * The time in which no task ran: planning, scheduling, and fetching or committing the result.
     */
    public double secondsOutsideStages() {
        return Math.max(0, seconds - stages.stream().mapToDouble(Stage::seconds).sum());
    }
}

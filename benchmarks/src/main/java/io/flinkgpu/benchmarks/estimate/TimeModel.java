package io.flinkgpu.benchmarks.estimate;

import io.flinkgpu.benchmarks.estimate.JobProfile.Stage;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.apache.flink.annotation.Internal;

/**
 * Estimates a statement's time on a GPU from its run on stock Flink. {@code bench estimates} fits
 * the three components, and measures the error of {@link #CURRENT}.
 *
 * @param stageSeconds what a stage costs on the GPU, however little it has to do
 * @param speedUp how many times faster than {@link #CORES} cores the GPU does the work of a query
 * @param fileSpeedUp the same for a stage that parses CSV or JSON, or writes files
 */
@Internal
public record TimeModel(double stageSeconds, double speedUp, double fileSpeedUp) {
    /**
     * Worked out from the totals of TPC-H's runs at scales 10 and 100, and of its copies in other
     * formats.
     */
    public static final TimeModel CURRENT = new TimeModel(0.02, 70, 8);

    /** Those of the machines on which the speed-ups were measured. */
    private static final int CORES = 16;

    /** What the first job of a process takes to start cuDF. */
    private static final double START_SECONDS = 6;

    /** The range allows the work on the GPU, and the rest, to be so many times faster or slower. */
    private static final double GPU_SPREAD = 3;

    private static final double CPU_SPREAD = 1.25;

    public Estimate estimate(JobProfile job) {
        if (!job.usesGpu()) {
            return Estimate.unchanged(job.seconds());
        }
        double gpu = job.stages().stream().mapToDouble(this::gpuSeconds).sum();
        // Flink times a stage as a whole, so the operators that stay may have none or all of it.
        double least = cpuSeconds(job, stage -> Math.floor(stage.stayingShare()));
        double most = cpuSeconds(job, stage -> stage.staying().isEmpty() ? job.waitingShare() : 1);
        return new Estimate(
                job.seconds(),
                least / CPU_SPREAD + gpu / GPU_SPREAD,
                cpuSeconds(job, Stage::stayingShare) + gpu,
                most * CPU_SPREAD + gpu * GPU_SPREAD);
    }

    /**
     * For the first job on the GPU, which starts cuDF unless the TaskManager has run one before.
     */
    public Estimate estimateFirst(JobProfile job) {
        return estimate(job).plus(new Estimate(0, 0, START_SECONDS, START_SECONDS * CPU_SPREAD));
    }

    private double gpuSeconds(Stage stage) {
        double onFewerCores = Math.max(stage.seconds(), stage.taskSeconds() / CORES);
        return (1 - stage.stayingShare())
                * (stageSeconds + onFewerCores / (stage.convertsFiles() ? fileSpeedUp : speedUp));
    }

    private static double cpuSeconds(JobProfile job, ToDoubleFunction<Stage> share) {
        return job.secondsOutsideStages()
                + job.stages().stream()
                        .mapToDouble(stage -> stage.seconds() * share.applyAsDouble(stage))
                        .sum();
    }

    /** The method in words, for a report. */
    public String describe() {
        return String.format(
                Locale.ROOT,
                "Method: each statement ran once on stock Flink, and was then planned with the plugin."
                        + " Planning, scheduling and the operators that stay on the CPU keep their measured time."
                        + " The rest of a stage takes %.0f ms, plus 1/%.0f of its time, or 1/%.0f if it parses text or writes files, as in TPC-H on an H100 or H200 with %d cores."
                        + " The range allows a factor of %.0f on the GPU and of %.2f on the CPU."
                        + " Its slow end also keeps the time in which tasks waited, and all of a stage in which any operator stays."
                        + " The first statement on the GPU may need %.0f s to start cuDF.",
                stageSeconds * 1000,
                speedUp,
                fileSpeedUp,
                CORES,
                GPU_SPREAD,
                CPU_SPREAD,
                START_SECONDS);
    }
}

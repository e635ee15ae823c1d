package io.flinkgpu.benchmarks.session;

import io.flinkgpu.runtime.stage.JobReport;
import java.util.concurrent.ExecutionException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.execution.JobClient;

/**
 * Says where the tasks of one or more jobs ran: on cuDF, on the host engine, on both, or only on
 * Flink's own operators.
 */
@Internal
public enum EngineUse {
    NONE("flink", "Flink's own operators"),
    HOST("host", "the host engine (CPU, no GPU)"),
    CUDF("cudf", "the cuDF engine (GPU)"),
    MIXED("cudf+host", "the cuDF engine (GPU) in some tasks and the host engine (CPU) in others");

    private final String label;
    private final String description;

    EngineUse(String label, String description) {
        this.label = label;
        this.description = description;
    }

    public static EngineUse of(JobReport report) {
        if (report.cudfTasks() > 0) {
            return report.hostTasks() > 0 ? MIXED : CUDF;
        }
        return report.hostTasks() > 0 ? HOST : NONE;
    }

    /** Waits for the job to end, and gives its report. */
    public static JobReport awaitReport(JobClient job)
            throws ExecutionException, InterruptedException {
        return JobReport.of(job.getJobExecutionResult().get().getAllAccumulatorResults());
    }

    /** One word, for a table cell. */
    public String label() {
        return label;
    }

    /** Words that follow "ran on". */
    public String description() {
        return description;
    }
}

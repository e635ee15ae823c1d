package io.flinkgpu.runtime.stage;

import io.flinkgpu.runtime.step.ScanPhase;
import org.apache.flink.annotation.Internal;

/**
 * The metrics that a task records for each plan node. Times are nanoseconds of the task's thread.
 */
@Internal
public enum StepMetric {
    /** The rows that the node gave, or at the end of a stage, that it took. */
    ROWS("rows"),
    BATCHES("batches"),
    BYTES("bytes"),
    /** All the time inside the node, waits included. */
    TIME("nanos"),
    /** The time spent queueing for the engine. */
    PERMIT_WAIT("permitWaitNanos"),
    /** A scan's time in {@link ScanPhase#READ_WAIT}. */
    READ_WAIT("readWaitNanos"),
    /** A scan's time in {@link ScanPhase#PREPARE}. */
    PREPARE("prepareNanos"),
    /** A scan's time in {@link ScanPhase#COPY}. */
    COPY("copyNanos"),
    /** A scan's time in {@link ScanPhase#DECODE}. */
    DECODE("decodeNanos"),
    /** The chunks of Parquet columns that a scan took from the column cache. */
    CACHED_CHUNKS("cachedChunks"),
    /** Those that it had the GPU decode. */
    DECODED_CHUNKS("decodedChunks"),
    /** How often a GPU task gave work to the host. */
    DECLINES("declines"),
    HOST_ROWS("hostEvaluatedRows");

    private final String metricName;

    StepMetric(String metricName) {
        this.metricName = metricName;
    }

    public static StepMetric of(ScanPhase phase) {
        return switch (phase) {
            case READ_WAIT -> READ_WAIT;
            case PREPARE -> PREPARE;
            case COPY -> COPY;
            case DECODE -> DECODE;
        };
    }

    /** The name among a task's metrics. */
    @Override
    public String toString() {
        return metricName;
    }
}

package io.flinkgpu.benchmarks.shuffle;

import io.flinkgpu.benchmarks.process.JavaProcess;
import io.flinkgpu.benchmarks.process.WorkerReport;
import io.flinkgpu.benchmarks.process.Workers;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.MemorySize;

/**
 * Measures how fast one process fetches shuffle blocks from another into its engine's memory, for
 * {@code bench shuffle}.
 *
 * @param bytes the blocks' sizes in the engine, before any compression
 * @param reader its traffic includes the untimed rounds
 */
@Internal
public record FetchRate(long bytes, double seconds, WorkerReport reader) {
    /** Starts two workers: the first holds the blocks and the second fetches them. */
    public static FetchRate measure(
            Workers workers, Map<String, String> options, MemorySize block, Duration time)
            throws InterruptedException {
        String blockBytes = String.valueOf(block.getBytes());
        try (JavaProcess holder = workers.start(0, FetchProcess.class, options, blockBytes);
                JavaProcess reader = workers.start(1, FetchProcess.class, options, blockBytes)) {
            String offer = holder.ask(FetchProcess.HOLD);
            String[] result =
                    reader.ask(FetchProcess.FETCH + " " + offer + " " + time.toNanos()).split(" ");
            return new FetchRate(
                    Long.parseLong(result[0]),
                    Long.parseLong(result[1]) / 1e9,
                    WorkerReport.decode(reader.ask(FetchProcess.REPORT)));
        }
    }

    public double gigabytesPerSecond() {
        return bytes / seconds / 1e9;
    }
}

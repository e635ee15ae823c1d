package io.flinkgpu.benchmarks.process;

import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.shuffle.remote.fetch.FetchStatistics;
import io.flinkgpu.shuffle.store.BlockNetwork;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * What a TaskManager process reports after a benchmark: how much it fetched from other
 * TaskManagers, and any memory that it has leaked.
 */
@Internal
public record WorkerReport(EngineKind engine, FetchStatistics traffic, List<String> leaks) {
    private static final Duration RELEASE_PATIENCE = Duration.ofSeconds(10);
    private static final String SEPARATOR = ";";

    /** Of this process. Flink releases a job's partitions a moment after the job has ended. */
    public static WorkerReport take(EngineKind engine) throws InterruptedException {
        long deadline = System.nanoTime() + RELEASE_PATIENCE.toNanos();
        while (!BlockNetwork.leaks().isEmpty() && System.nanoTime() - deadline < 0) {
            Thread.sleep(20);
        }
        return new WorkerReport(
                engine,
                BlockNetwork.running().map(BlockNetwork::traffic).orElse(FetchStatistics.NONE),
                BlockNetwork.leaks());
    }

    public String encode() {
        return Stream.concat(
                        Stream.of(
                                        engine.name(),
                                        traffic.blocks(),
                                        traffic.transfers(),
                                        traffic.tcpBytes(),
                                        traffic.ucxBytes(),
                                        traffic.deviceBytes())
                                .map(String::valueOf),
                        leaks.stream())
                .collect(Collectors.joining(SEPARATOR));
    }

    public static WorkerReport decode(String line) {
        List<String> fields = List.of(line.split(SEPARATOR));
        long[] counts = fields.subList(1, 6).stream().mapToLong(Long::parseLong).toArray();
        return new WorkerReport(
                EngineKind.valueOf(fields.get(0)),
                new FetchStatistics(counts[0], counts[1], counts[2], counts[3], counts[4]),
                fields.subList(6, fields.size()));
    }

    /** One line for a summary. */
    public String describe() {
        return String.format(
                Locale.ROOT,
                "A %s worker fetched %d blocks in %d transfers: %.1f MB over ucx (%.1f MB device to device), %.1f MB over tcp. %s",
                engine,
                traffic.blocks(),
                traffic.transfers(),
                traffic.ucxBytes() / 1e6,
                traffic.deviceBytes() / 1e6,
                traffic.tcpBytes() / 1e6,
                leaks.isEmpty()
                        ? "It holds nothing."
                        : "It STILL HOLDS " + String.join(", ", leaks) + ".");
    }
}

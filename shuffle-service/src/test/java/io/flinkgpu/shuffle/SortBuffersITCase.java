package io.flinkgpu.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.testutils.junit.SharedObjectsExtension;
import org.apache.flink.testutils.junit.SharedReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Fills all slots of a TaskManager that has the network memory of Flink's distribution. */
@Timeout(120)
class SortBuffersITCase {
    private static final int SLOTS = 16;

    @RegisterExtension
    private final SharedObjectsExtension shared = SharedObjectsExtension.create();

    @Test
    void everySlotCanWriteAtOnce() throws Exception {
        assertThat(sumOfOddAndEven(Map.of())).containsExactlyInAnyOrder(250_000L, 250_500L);
    }

    @Test
    void theUsersOwnValueHolds() {
        assertThatThrownBy(
                        () ->
                                sumOfOddAndEven(
                                        Map.of(
                                                "taskmanager.network.sort-shuffle.min-buffers",
                                                "512")))
                .hasStackTraceContaining("Insufficient number of network buffers: required 512");
    }

    private List<Long> sumOfOddAndEven(Map<String, String> options) throws Exception {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "execution.runtime-mode", "batch",
                                "shuffle-service-factory.class",
                                        GpuShuffleServiceFactory.class.getName(),
                                "taskmanager.numberOfTaskSlots", String.valueOf(SLOTS),
                                "taskmanager.memory.network.min", "128m",
                                "taskmanager.memory.network.max", "128m"));
        options.forEach(config::setString);
        SharedReference<CountDownLatch> running = shared.add(new CountDownLatch(SLOTS));
        return StreamExecutionEnvironment.createLocalEnvironment(SLOTS, config)
                .fromSequence(1, 1000)
                .setParallelism(SLOTS)
                .map(
                        number -> {
                            running.get().countDown();
                            running.get().await();
                            return number;
                        })
                .setParallelism(SLOTS)
                .keyBy(number -> number % 2)
                .reduce(Long::sum)
                .executeAndCollect(2);
    }
}

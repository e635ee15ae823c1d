package io.flinkgpu.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.memory.TaskManagerSettings.Origin;
import io.flinkgpu.runtime.memory.pool.MemoryPool;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private static final long GB = 1L << 30;
    private static final long MACHINE = 128 * GB;

    @Test
    void embeddedFlinkTakesAShareOfTheMachine() {
        TaskManagerSettings settings = embedded(Map.of());
        assertThat(settings.hostCapOrigin()).isEqualTo(Origin.MACHINE);
        assertThat(settings.hostCap()).isEqualTo(64 * GB);
        assertThat(settings.hostEngineBytes()).isEqualTo(32 * GB);
        assertThat(settings.device().pinnedBytes()).isEqualTo(4 * GB);
    }

    @Test
    void taskOffHeapMemoryHoldsTheCapAndTheHostEngine() {
        Map<String, String> options = Map.of("taskmanager.memory.task.off-heap.size", "8g");
        for (TaskManagerSettings settings : List.of(cluster(options), embedded(options))) {
            assertThat(settings.hostCap()).isEqualTo(8 * GB);
            assertThat(settings.readAheadBytes()).isEqualTo(2 * GB);
            assertThat(settings.hostEngineBytes()).isEqualTo(4 * GB);
            assertThat(settings.hostEngineUnderCap()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 16, 4", "21, 16, 5", "70, 16, 8", "70, 6, 6", "70, 1, 4"})
    void moreMemoryTakesMoreTasksAtOnce(int deviceGigabytes, int hostGigabytes, int tasks) {
        assertThat(MemoryPool.devicePermits(deviceGigabytes * GB, hostGigabytes * GB))
                .isEqualTo(tasks);
    }

    @Test
    void aBareClusterGetsTheFloor() {
        assertThat(cluster(Map.of()).hostCapOrigin()).isEqualTo(Origin.FLOOR);
        assertThat(cluster(Map.of()).hostCap()).isEqualTo(GB / 2);
    }

    @ParameterizedTest
    @CsvSource({
        "100g, 0, 16384, OPTION",
        "124g, 0, 4096, ROOM",
        "120g, 8g, 8192, ROOM",
        "128g, 0, 512, ROOM"
    })
    void theCapStaysWithinTheContainer(String heap, String offHeap, long mebibytes, Origin origin) {
        TaskManagerSettings settings =
                cluster(
                        Map.of(
                                "taskmanager.gpu.host-memory.size", "16g",
                                "taskmanager.memory.task.heap.size", heap,
                                "taskmanager.memory.task.off-heap.size", offHeap));
        assertThat(settings.hostCap()).isEqualTo(mebibytes << 20);
        assertThat(settings.hostCapOrigin()).isEqualTo(origin);
    }

    @Test
    void explicitSizesWin() {
        TaskManagerSettings settings =
                embedded(
                        Map.of(
                                "taskmanager.gpu.host-memory.size", "1g",
                                "taskmanager.gpu.memory.size", "3g"));
        assertThat(settings.hostCap()).isEqualTo(GB);
        assertThat(settings.hostEngineBytes()).isEqualTo(3 * GB);
        assertThat(settings.device().deviceBytes()).isEqualTo(3 * GB);
        assertThat(settings.hostEngineUnderCap()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "taskmanager.gpu.concurrent-tasks, 0",
        "taskmanager.gpu.device-index, -1",
        "taskmanager.gpu.memory.size, 0",
        "taskmanager.gpu.host-memory.size, 0",
        "taskmanager.gpu.memory.allocator, arena",
        "table.gpu.batch-size, 0",
        "table.gpu.memory.device-limit, 0",
        "table.gpu.memory.device-limit, 100kb",
        "taskmanager.gpu.memory.size, 100kb",
        "table.gpu.engine, tpu"
    })
    void aBadValueNamesItsOption(String option, String value) {
        assertThatThrownBy(
                        () -> {
                            cluster(Map.of(option, value));
                            JobSettings.of(Configuration.fromMap(Map.of(option, value)));
                        })
                .hasMessageContaining(option);
    }

    private static TaskManagerSettings cluster(Map<String, String> options) {
        return TaskManagerSettings.of(Configuration.fromMap(options), MACHINE);
    }

    private static TaskManagerSettings embedded(Map<String, String> options) {
        return TaskManagerSettings.of(
                TaskExecutorResourceUtils.adjustForLocalExecution(Configuration.fromMap(options)),
                MACHINE);
    }
}

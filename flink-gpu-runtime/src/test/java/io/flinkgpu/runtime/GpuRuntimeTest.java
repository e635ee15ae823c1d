package io.flinkgpu.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.table.types.logical.IntType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GpuRuntimeTest {
    private final TestContext context = TestContext.host();
    private final Environment environment = context.environment();

    @AfterEach
    void checkLeaks() {
        context.close();
        assertThat(GpuRuntime.leaks()).isEmpty();
    }

    @Test
    void tasksShareAnEngineAndHandlesOutliveThem() {
        SpillableBatch handle;
        Engine engine;
        try (TaskMemory task = open(EngineChoice.HOST)) {
            engine = task.engine();
            handle = task.hold(TestBatches.of(engine, List.of(new IntType()), List.of(List.of(7))));
        }
        assertThat(GpuRuntime.leaks()).anyMatch(leak -> leak.contains("open handles"));
        try (handle;
                TaskMemory task = open(EngineChoice.HOST);
                SpillableBatch.Lease lease = task.retry(() -> handle.lease(task))) {
            assertThat(task.engine()).isSameAs(engine);
            assertThat(TestBatches.rows(engine, lease.batch())).containsExactly(List.of(7));
        }
    }

    @Test
    void withoutAGpuAutoTakesTheHostAndCudfFails() {
        Optional<String> reason = Prerequisites.cudfUnavailableReason();
        assumeTrue(reason.isPresent(), "Needs a machine without a GPU");
        try (TaskMemory task = open(EngineChoice.AUTO)) {
            assertThat(task.engine().kind()).isEqualTo(EngineKind.HOST);
        }
        assertThatThrownBy(() -> open(EngineChoice.CUDF))
                .hasMessageContainingAll("table.gpu.engine", reason.get());
    }

    private TaskMemory open(EngineChoice engine) {
        return GpuRuntime.openTask(
                environment, JobSettings.of(new Configuration().set(GpuOptions.ENGINE, engine)));
    }
}

package io.flinkgpu.runtime;

import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.service.Services;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets end-to-end tests make allocations fail and the GPU die. It is needed because Flink creates
 * the tasks, so a test cannot hand them anything. By default it changes nothing.
 */
final class FaultInjection {
    private volatile UnaryOperator<TaskMemory> wrapper = UnaryOperator.identity();
    private volatile @Nullable Engine gpu;

    static FaultInjection get() {
        return Services.ofProcess().get(FaultInjection.class, FaultInjection::new);
    }

    /** Wraps the memory of each task that starts from now on. */
    void intercept(UnaryOperator<TaskMemory> wrapper) {
        this.wrapper = wrapper;
    }

    /** Lets another engine stand in for the GPU, if this JVM has not started on that yet. */
    void replaceGpu(Engine engine) {
        gpu = engine;
    }

    TaskMemory wrap(TaskMemory memory) {
        return wrapper.apply(memory);
    }

    Optional<Engine> gpu() {
        return Optional.ofNullable(gpu);
    }
}

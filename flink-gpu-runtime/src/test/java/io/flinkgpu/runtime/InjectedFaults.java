package io.flinkgpu.runtime;

import io.flinkgpu.runtime.testing.FailingTaskMemory;
import io.flinkgpu.runtime.testing.LosableEngine;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Disturbs every task that starts in this JVM, until it is closed. */
public final class InjectedFaults implements AutoCloseable {
    private InjectedFaults(Consumer<FailingTaskMemory> disturbance) {
        FaultInjection.get()
                .intercept(
                        task -> {
                            FailingTaskMemory failing =
                                    new FailingTaskMemory(task, task.targetBatchBytes());
                            disturbance.accept(failing);
                            return failing;
                        });
    }

    /** Fails allocations. The n-th task to start draws from the seed plus n. */
    public static InjectedFaults allocationFailures(long seed, double probability) {
        return allocationFailures(seed, probability, 0);
    }

    /** The same, and steps also believe that their job has this few bytes. */
    public static InjectedFaults allocationFailures(long seed, double probability, long jobBytes) {
        AtomicLong seeds = new AtomicLong(seed);
        return new InjectedFaults(
                task -> {
                    task.failAllocations(seeds.getAndIncrement(), probability);
                    task.setShare(jobBytes);
                });
    }

    /** Disturbs nothing, and tells of each task that starts. */
    public static InjectedFaults none(Runnable onStart) {
        return new InjectedFaults(task -> onStart.run());
    }

    /** Gives this JVM, for the rest of its life, a GPU that a test can lose. */
    public static LosableEngine losableGpu() {
        LosableEngine gpu = new LosableEngine();
        FaultInjection.get().replaceGpu(gpu.engine());
        return gpu;
    }

    @Override
    public void close() {
        FaultInjection.get().intercept(UnaryOperator.identity());
    }
}

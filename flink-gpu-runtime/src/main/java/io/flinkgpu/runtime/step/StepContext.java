package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.MemoryShare;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.service.Services;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.runtime.execution.Environment;

/** Gives a step what it needs from its task: the engine, memory, metrics and Flink's contexts. */
@Internal
public interface StepContext {
    TaskMemory memory();

    default Engine engine() {
        return memory().engine();
    }

    /** The engine memory that this task may use now. */
    default MemoryShare share() {
        return memory().share(runtimeContext().getTaskInfo().getNumberOfParallelSubtasks());
    }

    /** Reports that a step has taken an out-of-core path. */
    default void count(MemoryMetric path) {}

    /** Counts rows whose work a GPU task gave to the host. It counts nothing on the host engine. */
    void countHostEvaluated(long rows);

    /**
     * Announces that a step will evaluate all its rows on the CPU, so that more tasks take part in
     * the stage's scan.
     */
    default void expectHostWork() {}

    /** Whether a step has announced that, or has given the CPU many rows. */
    default boolean evaluatesOnHost() {
        return false;
    }

    /** Whether the task works on its rows with the CPU, and so gains from more tasks. */
    default boolean worksOnHost() {
        return engine().kind() == EngineKind.HOST;
    }

    /**
     * Whether a step of the stage may need only the first rows, so that none should wait for more.
     */
    default boolean stopsEarly() {
        return false;
    }

    /**
     * Returns conditions on the columns of the stage's first step that follow from the keys of
     * later joins. A row that fails one would find no partner, so a scan may skip it. They are
     * known once the step has its first input, and computing them may use the engine.
     */
    default List<Expression> dynamicFilters() {
        return List.of();
    }

    /** Counts time that a scan has spent in one phase. Only the task's thread may call it. */
    default void count(ScanPhase phase, long nanoseconds) {}

    /**
     * Counts column chunks that a scan has taken from the column cache, and that it has decoded.
     */
    default void countChunks(int cached, int decoded) {}

    /** Flink's context, for user functions and for the task's identity. */
    RuntimeContext runtimeContext();

    /** The task's environment, for its result partitions and the TaskManager's configuration. */
    Environment environment();

    /** The objects that the tasks of this TaskManager share, such as caches. */
    default Services services() {
        return GpuRuntime.of(environment().getMetricGroup()).services();
    }
}

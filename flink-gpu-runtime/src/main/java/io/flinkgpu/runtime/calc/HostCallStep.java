package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.CallPolicy;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Runs the calls that have no kernel, such as users' functions, on the CPU, and appends their
 * results to each batch. Only their arguments and results cross the bus. While Flink's code runs,
 * the batch can be spilled and other tasks can use the engine.
 */
@Internal
public final class HostCallStep implements Step<Batch> {
    /** Describes the step. */
    public record Factory(AppendedColumns.HostCall call) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new HostCallStep(call, context);
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    /** For arguments, and again for results. Every task may hold them, with or without a permit. */
    private static final long MOST_HOST_BYTES = 64L << 20;

    private final AppendedColumns.HostCall call;
    private final StepContext context;
    private final TaskMemory memory;
    private final Scope resources = new Scope();
    private final BatchQueue pending = resources.own(new BatchQueue());
    private final HostFunction function;

    /** It waits until the rows before it have gone on, since Flink might fail on those first. */
    private @Nullable FlinkCodeException failure;

    private HostCallStep(AppendedColumns.HostCall call, StepContext context) {
        this.call = call;
        this.context = context;
        this.memory = context.memory();
        context.expectHostWork();
        memory.releasePermit();
        this.function = resources.own(new HostFunction(call, context));
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        if (failure != null) {
            throw failure;
        }
        if (pending.isEmpty()) {
            return null;
        }
        try (HostResults results = call()) {
            failure = results.failure();
            if (failure != null && results.rowCount() == 0) {
                throw failure;
            }
            context.countHostEvaluated(results.calls());
            if (results.rowCount() < pending.first().rowCount()) {
                pending.splitFirst(memory, results.rowCount());
            }
            return pending.consumeFirst(
                    memory,
                    input -> {
                        try (Batch columns = results.upload(memory.engine())) {
                            return input.withColumnsOf(columns);
                        }
                    });
        }
    }

    /** Calls the code for the first rows of the first batch. */
    private HostResults call() {
        if (call.calling() == CallPolicy.ONCE_IN_ORDER) {
            return apply(withSmallEnough(this::download));
        }
        return withSmallEnough(() -> memory.retry(() -> apply(download())));
    }

    private <T> T withSmallEnough(Supplier<T> work) {
        while (true) {
            try {
                return work.get();
            } catch (BatchTooLargeException e) {
                if (pending.first().rowCount() < 2) {
                    return memory.retryWithHost(work);
                }
                pending.halveFirst(memory);
            }
        }
    }

    private HostArguments download() {
        return pending.applyToFirst(
                memory, input -> HostArguments.download(memory.engine(), call, input, mostBytes()));
    }

    private long mostBytes() {
        return Math.min(memory.targetBatchBytes(), MOST_HOST_BYTES);
    }

    /** Takes over the arguments. */
    private HostResults apply(HostArguments arguments) {
        try (arguments) {
            // The host engine's results are engine memory, which only work with a permit may take.
            if (memory.engine().kind() != EngineKind.HOST) {
                memory.releasePermit();
            }
            return function.apply(arguments, mostBytes());
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}

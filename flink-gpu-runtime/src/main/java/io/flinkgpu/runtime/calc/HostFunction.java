package io.flinkgpu.runtime.calc;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.calc.HostArguments.Run;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.CallPolicy;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Runs Flink's generated code over columns in host memory. Code that allows it runs on all idle
 * cores, each of which takes the next run of rows until none is left.
 */
final class HostFunction implements AutoCloseable {
    private final AppendedColumns.HostCall call;
    private final StepContext context;
    private final Scope resources = new Scope();
    private final List<Worker> workers = new ArrayList<>();

    /**
     * What a worker made of a run: results for its first rows, a failure, or both if the code
     * failed.
     */
    private record Piece(@Nullable Batch results, int calls, @Nullable Throwable failure) {}

    public HostFunction(AppendedColumns.HostCall call, StepContext context) {
        this.call = call;
        this.context = context;
        if (call.calling() == CallPolicy.ONCE_IN_ORDER) {
            hire(1);
        }
    }

    /** The results for all rows of a borrowed batch. Call it inside a retry. */
    Batch evaluate(Batch input) {
        try (HostArguments arguments =
                        HostArguments.download(context.engine(), call, input, Long.MAX_VALUE);
                HostResults results = apply(arguments, Long.MAX_VALUE)) {
            if (results.failure() != null) {
                throw results.failure();
            }
            Batch uploaded = results.upload(context.engine());
            context.countHostEvaluated(results.calls());
            return uploaded;
        }
    }

    /**
     * Calls the code for the first rows, until one fails or the results have about so many bytes.
     * It uses no engine memory unless the engine is the host's.
     *
     * <p>Code that is called {@link CallPolicy#ONCE_IN_ORDER} waits for memory by itself, so call
     * this outside a retry for such code, and inside one for any other.
     */
    public HostResults apply(HostArguments arguments, long mostBytes) {
        List<Run> runs = arguments.runs();
        int threads =
                call.calling() == CallPolicy.ANY_THREAD
                        ? Math.min(
                                1 + arguments.values().rowCount() / HostArguments.ROWS_IN_RUN,
                                Runtime.getRuntime().availableProcessors())
                        : 1;
        hire(call.loops().isEmpty() ? threads : 0);
        Piece[] pieces = new Piece[runs.size()];
        Thread task = Thread.currentThread();
        AtomicInteger next = new AtomicInteger();
        AtomicLong room = new AtomicLong(mostBytes);
        // The calling thread does the share of any thread that the common pool cannot spare.
        IntStream.range(0, threads)
                .parallel()
                .forEach(
                        thread -> {
                            for (int i = next.getAndIncrement();
                                    i < pieces.length;
                                    i = next.getAndIncrement()) {
                                Run run = runs.get(i);
                                pieces[i] = work(thread, arguments, run, mostBytes, task);
                                Batch results = pieces[i].results();
                                if (results == null
                                        || results.rowCount() < run.rowCount()
                                        || room.addAndGet(-results.byteSize()) <= 0) {
                                    next.set(pieces.length);
                                }
                            }
                        });
        return firstRows(runs, pieces);
    }

    private Piece work(int thread, HostArguments arguments, Run run, long mostBytes, Thread task) {
        try {
            return call.loops().isEmpty()
                    ? workers.get(thread).work(arguments, run, mostBytes, task)
                    : loop(arguments, run);
        } catch (RuntimeException | Error e) {
            return new Piece(null, 0, e);
        }
    }

    private Piece loop(HostArguments arguments, Run run) {
        BufferAllocator allocator = context.engine().hostAllocator();
        return new Piece(
                Batch.build(
                        call.loops().size(),
                        run.rowCount(),
                        i -> {
                            Expression.Call loop = call.loops().get(i);
                            return Sha2Loops.supports(loop)
                                    ? Sha2Loops.evaluate(loop, arguments, run, allocator)
                                    : MathLoops.evaluate(loop, arguments, run, allocator);
                        }),
                run.valueCount(),
                null);
    }

    /** Keeps the pieces up to the first gap. Those after it are made again later. */
    private static HostResults firstRows(List<Run> runs, Piece[] pieces) {
        try (Scope all = new Scope();
                Scope kept = new Scope()) {
            List<Piece> made = Arrays.stream(pieces).filter(Objects::nonNull).toList();
            made.stream().map(Piece::results).filter(Objects::nonNull).forEach(all::own);
            List<Batch> batches = new ArrayList<>();
            int rows = 0;
            int calls = 0;
            FlinkCodeException failure = null;
            for (int i = 0; i < made.size() && rows == runs.get(i).from(); i++) {
                Piece piece = made.get(i);
                if (piece.failure() instanceof FlinkCodeException ofRow) {
                    failure = ofRow;
                } else if (piece.failure() != null) {
                    ExceptionUtils.rethrow(piece.failure());
                }
                batches.add(kept.own(requireNonNull(piece.results()).retain()));
                rows += batches.get(i).rowCount();
                calls += piece.calls();
            }
            kept.transfer();
            return new HostResults(batches, calls, failure);
        }
    }

    /** Generated code keeps its temporaries in its references, so each further thread copies it. */
    private void hire(int count) {
        while (workers.size() < count) {
            GeneratedFunction<MapFunction<RowData, RowData>> code =
                    workers.isEmpty() ? call.code() : copyOfCode();
            workers.add(
                    new Worker(resources.own(new FunctionInstance<>(code, context)).function()));
        }
    }

    private GeneratedFunction<MapFunction<RowData, RowData>> copyOfCode() {
        try {
            return InstantiationUtil.clone(
                    call.code(), context.runtimeContext().getUserCodeClassLoader());
        } catch (IOException | ClassNotFoundException e) {
            throw new FlinkRuntimeException(
                    "Cannot copy " + call.code().getClassName() + " for another thread", e);
        }
    }

    @Override
    public void close() {
        workers.clear();
        resources.close();
    }

    /** One instance of the code, for one thread at a time. */
    private final class Worker {
        private final MapFunction<RowData, RowData> function;
        private final RowData nulls = new GenericRowData(call.types().size());
        private final BatchWriter writer =
                resources.own(new BatchWriter(call.types(), context.engine().hostAllocator()));

        Worker(MapFunction<RowData, RowData> function) {
            this.function = function;
        }

        Piece work(HostArguments arguments, Run run, long mostBytes, Thread task) {
            int value = run.firstValue();
            try {
                IntPredicate selected = arguments.selection();
                BatchRow values = new BatchRow(arguments.values());
                for (int row = run.from(); row < run.to() && writer.byteSize() < mostBytes; row++) {
                    if (task.isInterrupted()) {
                        throw new CancelTaskException();
                    }
                    if (selected.test(row)) {
                        values.moveTo(value++);
                        write(map(values));
                    } else {
                        write(nulls);
                    }
                }
                return new Piece(writer.take(), value - run.firstValue(), null);
            } catch (FlinkCodeException e) {
                return new Piece(writer.take(), value - run.firstValue(), e);
            } catch (RuntimeException | Error e) {
                writer.close();
                throw e;
            }
        }

        private RowData map(RowData values) {
            try {
                return function.map(values);
            } catch (Exception e) {
                throw new FlinkCodeException(e);
            }
        }

        private void write(RowData result) {
            try {
                writer.write(result);
            } catch (OutOfMemoryException e) {
                if (call.calling() != CallPolicy.ONCE_IN_ORDER) {
                    throw e;
                }
                context.memory()
                        .retry(
                                () -> {
                                    writer.write(result);
                                    return result;
                                });
                context.memory().releasePermit();
            }
        }
    }
}

package io.flinkgpu.runtime.expand;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.calc.FunctionInstance;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Joins each row with the rows that a table function gives for it. Flink's generated code calls the
 * function on the host, once for each row and in order, and no call is ever repeated. Only the
 * arguments and the results leave the engine.
 *
 * <p>A call cannot be suspended, so its results go into spillable handles piece by piece.
 */
@Internal
public final class TableFunctionStep implements Step<Batch> {
    /**
     * @param outerColumns the first columns of the input, with which the output starts. The others
     *     are the arguments
     * @param code takes a row of the arguments, or null to finish the function
     * @param wanted the fields of the function's rows to give, which have {@code wantedTypes}
     * @param keepsEmpty whether a call that gives no row gives one of NULLs
     */
    public record Factory(
            int outerColumns,
            GeneratedFunction<FlatMapFunction<RowData, RowData>> code,
            List<Integer> wanted,
            List<LogicalType> wantedTypes,
            boolean keepsEmpty)
            implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new TableFunctionStep(this, context);
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    /** The most bytes of arguments, and of results, that are outside spillable handles. */
    private static final long PIECE_BYTES = 8 << 20;

    private final Factory plan;
    private final StepContext context;
    private final TaskMemory memory;
    private final long pieceBytes;
    private final boolean numbered;
    private final FlatMapFunction<RowData, RowData> function;
    private final Scope resources = new Scope();
    private final BatchQueue pending = resources.own(new BatchQueue());

    /** The arguments of one batch. The function has had those before {@link #position}. */
    private final BatchQueue arguments = resources.own(new BatchQueue());

    private final LateralRows joined;
    private final Results results;
    private int position;
    private boolean finishing;

    private TableFunctionStep(Factory plan, StepContext context) {
        this.plan = plan;
        this.context = context;
        this.memory = context.memory();
        this.pieceBytes = Math.min(PIECE_BYTES, memory.targetBatchBytes());
        this.numbered = plan.outerColumns() > 0;
        context.expectHostWork();
        this.joined = resources.own(new LateralRows(memory, numbered));
        this.results = resources.own(new Results());
        this.function = resources.own(new FunctionInstance<>(plan.code(), context)).function();
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {
        finishing = true;
    }

    @Override
    public @Nullable Batch next() {
        Batch next = joined.next();
        while (next == null) {
            if (!arguments.isEmpty()) {
                callForSomeRows();
            } else if (!pending.isEmpty()) {
                start(pending.takeFirst(memory));
            } else if (finishing) {
                // As in Flink, what the function still gives belongs to the last row.
                finishing = false;
                call(null);
                results.endPiece();
            } else {
                return null;
            }
            next = joined.next();
        }
        return next;
    }

    private void start(Batch input) {
        try (input) {
            if (input.rowCount() > 0) {
                int outer = plan.outerColumns();
                joined.startWith(input.select(IntStream.range(0, outer).toArray()));
                arguments.add(
                        memory.hold(
                                input.select(
                                        IntStream.range(outer, input.columnCount()).toArray())));
                position = 0;
            }
        }
    }

    /** Stops after the call that ends a piece of results, so that they flow on. */
    private void callForSomeRows() {
        int from = position;
        try (Batch some = arguments.applyToFirst(memory, this::downloadSome)) {
            memory.releasePermit();
            BatchRow row = new BatchRow(some);
            int pieces = results.pieces;
            while (position - from < some.rowCount() && results.pieces == pieces) {
                row.moveTo(position - from);
                results.startRow(position++);
                call(row);
                if (plan.keepsEmpty() && !results.collected) {
                    results.addNulls();
                }
            }
        }
        results.endPiece();
        context.countHostEvaluated(position - from);
        if (position == arguments.rowCount()) {
            arguments.close();
        }
    }

    private Batch downloadSome(Batch all) {
        long rowBytes = Math.max(Long.BYTES, all.hostByteSize() / all.rowCount());
        int count = (int) Math.min(all.rowCount() - position, Math.max(1, pieceBytes / rowBytes));
        try (Batch some = memory.engine().slice(all, position, position + count)) {
            return memory.engine().download(some);
        }
    }

    private void call(@Nullable RowData row) {
        try {
            function.flatMap(row, results);
        } catch (Exception e) {
            ExceptionUtils.rethrow(e);
        }
    }

    @Override
    public void close() {
        resources.close();
    }

    /** Writes the function's rows, each after the number of its outer row if that is needed. */
    private final class Results implements Collector<RowData>, AutoCloseable {
        private final GenericRowData number = new GenericRowData(numbered ? 1 : 0);
        private final RowData nulls = new GenericRowData(plan.wanted().size());
        private final ProjectedRowData wanted =
                ProjectedRowData.from(plan.wanted().stream().mapToInt(field -> field).toArray());
        private final JoinedRowData whole = new JoinedRowData();
        private final BatchWriter writer;
        private boolean collected;
        private int pieces;

        Results() {
            List<LogicalType> types = new ArrayList<>(plan.wantedTypes());
            if (numbered) {
                types.add(0, new IntType(false));
            }
            writer = new BatchWriter(types, memory.engine().hostAllocator());
        }

        void startRow(int row) {
            collected = false;
            if (numbered) {
                number.setField(0, row);
            }
        }

        @Override
        public void collect(RowData row) {
            checkState(
                    !numbered || !number.isNullAt(0),
                    "A table function gave a row in a task that has had no row to join it with");
            collected = true;
            write(whole.replace(number, wanted.replaceRow(row)));
        }

        void addNulls() {
            write(whole.replace(number, nulls));
        }

        private void write(RowData row) {
            try {
                writer.write(row);
            } catch (OutOfMemoryException e) {
                endPiece();
                memory.retry(
                        () -> {
                            writer.write(row);
                            return row;
                        });
            }
            if (Math.max(writer.byteSize(), writer.rowCount()) >= pieceBytes) {
                endPiece();
            }
        }

        void endPiece() {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancelTaskException();
            }
            if (writer.rowCount() > 0) {
                pieces++;
                try (Batch piece = writer.take()) {
                    joined.add(memory.retry(() -> memory.engine().upload(piece)));
                }
                memory.releasePermit();
            }
        }

        @Override
        public void close() {
            writer.close();
        }
    }
}

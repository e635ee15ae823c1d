package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.AppendedColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/**
 * The arguments of a call without a kernel, copied to host memory for Flink's code to read. It owns
 * both batches.
 *
 * @param values a row for each row that the guard lets through
 * @param guard one BOOLEAN column for all the rows, or no column if there is no guard
 */
@Internal
public record HostArguments(Batch values, Batch guard) implements AutoCloseable {
    /** Enough to repay a thread and a copy to the engine. */
    static final int ROWS_IN_RUN = 1 << 16;

    /** Neighbouring rows of the input, and those of the values that belong to them. */
    record Run(int from, int to, int firstValue, int valueCount) {
        int rowCount() {
            return to - from;
        }
    }

    /**
     * Copies the first rows, at least one, which have about so many bytes. Call it inside a retry.
     */
    public static HostArguments download(
            Engine engine, AppendedColumns.HostCall call, Batch input, long mostBytes) {
        Integer guard = call.guard();
        try (Scope onEngine = new Scope();
                Scope onHost = new Scope()) {
            Batch values = onEngine.own(input.select(call.arguments()));
            Batch mask = onEngine.own(guard == null ? input.select() : input.select(guard));
            if (values.hostByteSize() > mostBytes) {
                int rows =
                        Math.max(
                                1,
                                (int)
                                        ((double) mostBytes
                                                / values.hostByteSize()
                                                * input.rowCount()));
                values = onEngine.own(engine.slice(values, 0, rows));
                mask = onEngine.own(engine.slice(mask, 0, rows));
            }
            if (guard != null) {
                values = onEngine.own(engine.filter(values, mask.column(0)));
            }
            HostArguments arguments =
                    new HostArguments(
                            onHost.own(engine.download(values)), onHost.own(engine.download(mask)));
            onHost.transfer();
            return arguments;
        }
    }

    /** The rows that were taken from the input, whether or not the guard lets them through. */
    public int rowCount() {
        return guard.rowCount();
    }

    /** Divides the rows. There is at least one run. */
    List<Run> runs() {
        IntPredicate selected = selection();
        List<Run> runs = new ArrayList<>();
        int from = 0;
        int firstValue = 0;
        do {
            int to = from + Math.min(ROWS_IN_RUN, rowCount() - from);
            int count =
                    guard.columnCount() == 0
                            ? to - from
                            : (int) IntStream.range(from, to).filter(selected).count();
            runs.add(new Run(from, to, firstValue, count));
            firstValue += count;
            from = to;
        } while (from < rowCount());
        return runs;
    }

    /** Tells which rows of the input have a row of values. */
    IntPredicate selection() {
        if (guard.columnCount() == 0) {
            return row -> true;
        }
        ColumnReader mask = new ColumnReader(guard.column(0));
        return row -> !mask.isNull(row) && mask.data().getByte(row) != 0;
    }

    @Override
    public void close() {
        values.close();
        guard.close();
    }
}

package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The step that merges the versions of a primary-key table's rows. It keeps the first row of each
 * key, unless that is a deletion. Its input is sorted by key, and within a key from the newest
 * version to the oldest.
 */
final class NewestVersions implements Step<Batch> {
    private static final LogicalType KIND = new TinyIntType();

    private static final DerivedColumn IS_PRESENT =
            new DerivedColumn(
                    new Expression.Call(
                            "IN",
                            List.of(
                                    new Expression.ColumnReference(0, KIND),
                                    literal(RowKind.INSERT),
                                    literal(RowKind.UPDATE_AFTER)),
                            new BooleanType()),
                    row ->
                            row.getByte(0) == RowKind.INSERT.toByteValue()
                                    || row.getByte(0) == RowKind.UPDATE_AFTER.toByteValue());

    private final int[] keys;
    private final OptionalInt rowKind;
    private final int outputs;
    private final TaskMemory memory;
    private final BatchQueue pending = new BatchQueue();

    /** The key of the last row so far, whose older versions may follow in the next batch. */
    private final BatchQueue lastKey = new BatchQueue();

    private record Result(Batch rows, Batch lastKey) {}

    /**
     * @param rowKind the column that tells deletions, if there can be any
     * @param outputs how many of the first columns come out
     */
    NewestVersions(int[] keys, OptionalInt rowKind, int outputs, TaskMemory memory) {
        this.keys = keys;
        this.rowKind = rowKind;
        this.outputs = outputs;
        this.memory = memory;
    }

    /** The order that the input has to be in. */
    static List<SortKey> order(int[] keys, int[] versions) {
        return Stream.concat(
                        Arrays.stream(keys).mapToObj(key -> new SortKey(key, true, true)),
                        Arrays.stream(versions)
                                .mapToObj(version -> new SortKey(version, false, false)))
                .toList();
    }

    private static Expression literal(RowKind kind) {
        return new Expression.Literal((long) kind.toByteValue(), KIND.copy(false));
    }

    @Override
    public void add(Batch input) {
        if (input.rowCount() == 0) {
            input.close();
        } else {
            pending.add(memory.hold(input));
        }
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        if (pending.isEmpty()) {
            return null;
        }
        Result result = pending.consumeSome(memory, this::select);
        try (Batch rows = result.rows) {
            lastKey.replaceFirst(lastKey.size(), memory.hold(result.lastKey));
            return rows.retain();
        }
    }

    private Result select(Batch sorted) {
        Engine engine = memory.engine();
        try (Scope scope = new Scope()) {
            Batch ownKeys = scope.own(sorted.select(keys));
            Column isFirst = firstOfKeys(ownKeys, scope);
            Batch wanted = scope.own(sorted.select(IntStream.range(0, outputs).toArray()));
            Batch rows = scope.own(engine.filter(wanted, isFirst));
            if (rowKind.isPresent()) {
                Batch kinds =
                        scope.own(
                                engine.filter(
                                        scope.own(sorted.select(rowKind.getAsInt())), isFirst));
                rows =
                        scope.own(
                                engine.filter(
                                        rows, scope.own(IS_PRESENT.compute(kinds, 0, engine))));
            }
            Batch last = engine.slice(ownKeys, sorted.rowCount() - 1, sorted.rowCount());
            return new Result(rows.retain(), last);
        }
    }

    /** A mask of the rows whose key differs from that of the row before. The scope owns it. */
    private Column firstOfKeys(Batch ownKeys, Scope scope) {
        Engine engine = memory.engine();
        Batch all =
                lastKey.isEmpty()
                        ? ownKeys
                        : scope.own(
                                engine.concatenate(
                                        List.of(
                                                scope.own(lastKey.first().lease(memory)).batch(),
                                                ownKeys)));
        FrameBoundary startOfKey =
                FrameBoundary.before(order(IntStream.range(0, keys.length).toArray(), new int[0]));
        Column starts = scope.own(engine.findBoundaries(all, all, startOfKey));
        Column none = scope.own(engine.constant(Expression.Literal.of(false), all.rowCount()));
        Batch mask = scope.own(Batch.of(engine.setInMask(none, starts, true)));
        return (all == ownKeys ? mask : scope.own(engine.slice(mask, 1, mask.rowCount())))
                .column(0);
    }

    @Override
    public void close() {
        try (pending) {
            lastKey.close();
        }
    }
}

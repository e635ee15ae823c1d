package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.expression.Expression;
import java.util.Arrays;
import java.util.List;

/**
 * Tracks a subset of a batch's rows, such as those that a kernel has declined, and merges the
 * results of several subsets back into row order. All columns that it creates belong to one scope.
 */
final class RowSubset {
    private final Engine engine;
    private final Scope scope;
    private final int total;
    private final Column numbers;

    private RowSubset(Engine engine, Scope scope, int total, Column numbers) {
        this.engine = engine;
        this.scope = scope;
        this.total = total;
        this.numbers = numbers;
    }

    static RowSubset all(Engine engine, Scope scope, int rowCount) {
        return new RowSubset(
                engine, scope, rowCount, scope.own(engine.crossJoin(rowCount, 1)).probe());
    }

    int count() {
        return numbers.rowCount();
    }

    /**
     * Drops the rows that any of the masks marks.
     *
     * @param masks each with a row for each of these rows
     */
    RowSubset without(List<Column> masks) {
        try (Scope temporaries = new Scope()) {
            Batch positions =
                    temporaries.own(Batch.of(all(engine, temporaries, count()).numbers.retain()));
            Batch marked =
                    temporaries.own(
                            engine.concatenate(
                                    masks.stream()
                                            .map(
                                                    mask ->
                                                            temporaries.own(
                                                                    engine.filter(positions, mask)))
                                            .toList()));
            return except(marked.column(0));
        }
    }

    /** The rest of the batch. */
    RowSubset others() {
        return all(engine, scope, total).except(numbers);
    }

    private RowSubset except(Column positions) {
        try (Column every = engine.constant(Expression.Literal.of(true), count());
                Column kept = engine.setInMask(every, positions, false);
                Batch own = Batch.of(numbers.retain())) {
            return new RowSubset(
                    engine, scope, total, scope.own(engine.filter(own, kept)).column(0));
        }
    }

    /**
     * These rows of the batch, which the caller closes. Only the given columns are copied, and the
     * row numbers hold the places of the others.
     */
    Batch of(Batch batch, int[] columns) {
        List<Integer> wanted = Arrays.stream(columns).boxed().toList();
        try (Batch selected = batch.select(columns);
                Batch rows = engine.gather(selected, numbers)) {
            return Batch.build(
                    batch.columnCount(),
                    count(),
                    i -> (wanted.contains(i) ? rows.column(wanted.indexOf(i)) : numbers).retain());
        }
    }

    /**
     * Puts values for these rows and for the {@link #others} in row order. The caller closes the
     * result.
     */
    Column merge(Column values, RowSubset others, Column otherValues) {
        try (Batch keys = joined(numbers, others.numbers);
                Column order = engine.sortOrder(keys, List.of(new SortKey(0, true, true)));
                Batch unordered = joined(values, otherValues);
                Batch ordered = engine.gather(unordered, order)) {
            return ordered.column(0).retain();
        }
    }

    private Batch joined(Column first, Column second) {
        try (Batch front = Batch.of(first.retain());
                Batch back = Batch.of(second.retain())) {
            return engine.concatenate(List.of(front, back));
        }
    }
}

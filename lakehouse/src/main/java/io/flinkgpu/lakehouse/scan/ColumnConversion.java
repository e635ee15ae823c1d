package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Makes the wanted columns of those that the loader has read from files of one schema: it takes
 * fields out of their rows, widens numbers, and gives nested values their present field names.
 */
final class ColumnConversion implements Step<Batch> {
    private final TaskMemory memory;
    private final Map<Integer, DerivedColumn> derived;
    private final BatchQueue pending = new BatchQueue();

    private ColumnConversion(Map<Integer, DerivedColumn> derived, TaskMemory memory) {
        this.derived = derived;
        this.memory = memory;
    }

    /** Takes over a reader of the stored columns. */
    static BatchReader after(
            BatchReader reader,
            List<ScanColumn> stored,
            List<WantedColumn> wanted,
            TaskMemory memory) {
        Map<Integer, DerivedColumn> derived = new HashMap<>();
        for (int i = 0; i < stored.size(); i++) {
            if (!stored.get(i).type().equals(wanted.get(i).type())) {
                derived.put(i, derive(stored.get(i).type(), wanted.get(i)));
            }
        }
        return derived.isEmpty()
                ? reader
                : new StepReader(reader, () -> new ColumnConversion(derived, memory));
    }

    private static DerivedColumn derive(LogicalType stored, WantedColumn wanted) {
        Expression kernel = new Expression.ColumnReference(0, stored);
        Function<RowData, @Nullable Object> onHost = getter(stored, 0)::getFieldOrNull;
        for (int position : wanted.field().path()) {
            LogicalType type = kernel.type().getChildren().get(position).copy(true);
            kernel =
                    new Expression.Call(
                            "FIELD",
                            List.of(
                                    kernel,
                                    new Expression.Literal((long) position, new IntType(false))),
                            type);
            RowData.FieldGetter field = getter(type, position);
            onHost =
                    onHost.andThen(row -> row == null ? null : field.getFieldOrNull((RowData) row));
        }
        LogicalType target = wanted.type().copy(true);
        if (!kernel.type().copy(true).equals(target)) {
            kernel = new Expression.Call("CAST", List.of(kernel), target);
            onHost = onHost.andThen(value -> widen(value, target));
        }
        return new DerivedColumn(kernel, onHost);
    }

    private static RowData.FieldGetter getter(LogicalType type, int position) {
        return RowData.createFieldGetter(type.copy(true), position);
    }

    private static @Nullable Object widen(@Nullable Object value, LogicalType type) {
        if (value instanceof DecimalData number && type instanceof DecimalType decimal) {
            return DecimalData.fromBigDecimal(
                    number.toBigDecimal(), decimal.getPrecision(), decimal.getScale());
        }
        if (!(value instanceof Number number)) {
            return value;
        }
        return switch (type.getTypeRoot()) {
            case SMALLINT -> number.shortValue();
            case INTEGER -> number.intValue();
            case BIGINT -> number.longValue();
            case DOUBLE -> number.doubleValue();
            default -> value;
        };
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        return pending.isEmpty() ? null : pending.consumeSome(memory, this::convert);
    }

    private Batch convert(Batch stored) {
        return Batch.build(
                stored.columnCount(),
                stored.rowCount(),
                i -> {
                    DerivedColumn column = derived.get(i);
                    return column == null
                            ? stored.column(i).retain()
                            : column.compute(stored, i, memory.engine());
                });
    }

    @Override
    public void close() {
        pending.close();
    }
}

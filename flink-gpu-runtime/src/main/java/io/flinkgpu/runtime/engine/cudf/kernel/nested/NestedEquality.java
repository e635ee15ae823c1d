package io.flinkgpu.runtime.engine.cudf.kernel.nested;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Compares rows, arrays and maps for equality on the GPU. Flink compares the bytes of two values
 * that it holds serialized, and otherwise their parts with {@code =}. The two ways disagree on NaN,
 * on -0.0 and on the NULLs in an array, so rows that have one are declined.
 */
final class NestedEquality {
    private static final String REASON = "Flink's equality depends on how it holds a value";

    private NestedEquality() {}

    /** Declines the rows whose value in a column Flink may compare either way. */
    static void declineValues(CallFrame frame, ColumnView column, LogicalType type) {
        ambiguous(frame.work(), column, type)
                .ifPresent(rows -> frame.declineIf(Value.of(rows), REASON));
    }

    /** Declines the rows whose list has such an element. An element may itself be NULL. */
    static void declineElements(CallFrame frame, ListColumn lists, LogicalType elementType) {
        ambiguous(frame.work(), lists.elements(), elementType)
                .ifPresent(elements -> frame.declineIf(Value.of(lists.any(elements)), REASON));
    }

    /** A mask, unless it would be TRUE nowhere. */
    private static Optional<ColumnView> ambiguous(
            Workspace work, ColumnView column, LogicalType type) {
        if (column.getRowCount() == column.getNullCount()) {
            return Optional.empty();
        }
        List<LogicalType> parts = type.getChildren();
        return switch (type.getTypeRoot()) {
            case FLOAT -> nanOrMinusZero(work, column, DType.INT32, Integer.MIN_VALUE);
            case DOUBLE -> nanOrMinusZero(work, column, DType.INT64, Long.MIN_VALUE);
            case ROW ->
                    IntStream.range(0, parts.size())
                            .mapToObj(i -> ambiguous(work, work.child(column, i), parts.get(i)))
                            .flatMap(Optional::stream)
                            .reduce((some, more) -> either(work, some, more));
            case ARRAY -> {
                ListColumn lists = new ListColumn(work, column);
                ColumnView elements = lists.elements();
                Stream<ColumnView> nulls =
                        elements.getNullCount() == 0
                                ? Stream.empty()
                                : Stream.of(work.own(elements.isNull()));
                yield Stream.concat(nulls, ambiguous(work, elements, parts.get(0)).stream())
                        .reduce((some, more) -> either(work, some, more))
                        .map(lists::any);
            }
            default -> Optional.empty();
        };
    }

    private static Optional<ColumnView> nanOrMinusZero(
            Workspace work, ColumnView floats, DType bits, Number minusZero) {
        return Optional.of(
                        either(
                                work,
                                work.own(floats.isNan()),
                                work.compare(
                                        BinaryOp.EQUAL, work.reinterpret(floats, bits), minusZero)))
                .filter(work::any);
    }

    static ColumnView either(Workspace work, ColumnView some, ColumnView more) {
        return work.binary(BinaryOp.NULL_LOGICAL_OR, some, more, DType.BOOL8);
    }

    /** Whether the values of two columns of one type are equal, or both NULL. */
    static ColumnView same(Workspace work, ColumnView left, ColumnView right) {
        if (!left.getType().isNestedType()) {
            return work.binary(BinaryOp.NULL_EQUALS, left, right, DType.BOOL8);
        }
        // cuDF compares nested values only in a search, and NULLs only within them.
        ColumnView ones = work.repeat(DType.INT32, 1, (int) left.getRowCount());
        ColumnView found =
                ListColumn.ofSizes(work, ones, work.struct(List.of(left)))
                        .indexOf(work.struct(List.of(right)));
        return work.compare(BinaryOp.EQUAL, found, 0);
    }
}

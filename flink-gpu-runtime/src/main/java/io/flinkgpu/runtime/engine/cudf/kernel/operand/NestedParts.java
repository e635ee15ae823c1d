package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Converts between a kernel's values and the child columns of rows, arrays and maps. */
@Internal
public final class NestedParts {
    private NestedParts() {}

    /** An argument that is an array or a map. */
    public static ListColumn lists(CallFrame frame, int argument) {
        return new ListColumn(frame.work(), stored(frame, argument, frame.type(argument)));
    }

    public static List<ListColumn> allLists(CallFrame frame) {
        return IntStream.range(0, frame.argumentCount()).mapToObj(i -> lists(frame, i)).toList();
    }

    /** The type of the first argument's elements, or of its keys. */
    public static LogicalType elementType(CallFrame frame) {
        return frame.type(0).getChildren().get(0);
    }

    /** An argument, as a column of a type that it fits. */
    public static ColumnView stored(CallFrame frame, int argument, LogicalType type) {
        return frame.argument(argument).asColumn(frame.work(), type, frame.rowCount());
    }

    /** A value as Flink's writers put it in a row or an array: they cut every short timestamp. */
    public static ColumnView written(CallFrame frame, Value value, LogicalType type) {
        Workspace work = frame.work();
        return NestedViews.mapLeaves(
                value.asColumn(work, type, frame.rowCount()),
                type,
                work,
                (leaf, leafType) -> {
                    int rows = (int) leaf.getRowCount();
                    if (!Types.isTimestamp(leafType)
                            || !TimestampData.isCompact(LogicalTypeChecks.getPrecision(leafType))
                            || leaf.getNullCount() == rows) {
                        return leaf;
                    }
                    Numbers cut =
                            Timestamps.milliseconds(
                                    frame.withRows(rows), read(work, leaf, leafType));
                    return Timestamps.of(cut).asColumn(work, leafType, rows);
                });
    }

    /** The reverse of {@link Value#asColumn}. */
    public static Value read(Workspace work, ColumnView column, LogicalType type) {
        if (column.getNullCount() == column.getRowCount()) {
            return Value.NULL;
        }
        Value value = Value.of(work.unscaled(column));
        return type instanceof DecimalType decimal
                ? value.bounded(BigInteger.TEN.pow(decimal.getPrecision()).subtract(BigInteger.ONE))
                : value;
    }

    public static Numbers sizes(CallFrame frame, ListColumn lists) {
        return Numbers.ints(frame, Value.of(lists.sizes()));
    }

    /** For each element, whether it lies among the first so many of its list. */
    public static ColumnView isAmongFirst(CallFrame frame, ListColumn lists, Numbers counts) {
        return frame.work()
                .binary(
                        BinaryOp.LESS,
                        lists.positions(),
                        lists.spread(counts.column()),
                        DType.BOOL8);
    }

    /** The value of the first branch whose condition is TRUE, or else that of the last. */
    public static Value firstThatHolds(
            CallFrame frame, List<Value> conditions, List<Value> branches) {
        Workspace work = frame.work();
        Numbers rows = Numbers.ints(frame, Value.of(work.rowNumbers(frame.rowCount())));
        List<ColumnView> columns = new ArrayList<>();
        Value chosen = Value.NULL;
        for (int i = conditions.size(); i >= 0; i--) {
            Value index = Value.NULL;
            if (!branches.get(i).isNull()) {
                index = rows.plus(columns.size() * frame.rowCount()).value();
                columns.add(branches.get(i).column());
            }
            chosen =
                    i == conditions.size()
                            ? index
                            : frame.ifElse(conditions.get(i), index, chosen, DType.INT32);
        }
        if (columns.isEmpty()) {
            return Value.NULL;
        }
        ColumnView all =
                columns.size() == 1
                        ? columns.get(0)
                        : work.own(ColumnVector.concatenate(columns.toArray(ColumnView[]::new)));
        return Value.of(work.gather(all, frame.column(chosen, DType.INT32)));
    }
}

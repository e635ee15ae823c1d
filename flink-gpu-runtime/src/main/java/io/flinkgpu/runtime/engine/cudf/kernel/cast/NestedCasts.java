package io.flinkgpu.runtime.engine.cudf.kernel.cast;

import ai.rapids.cudf.ColumnView;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.CastSignature;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Casts a row, an array or a map by casting its leaves. */
final class NestedCasts {
    private NestedCasts() {}

    static Value convert(CallFrame frame, Value value, LogicalType from, LogicalType to) {
        Workspace work = frame.work();
        ColumnView column = value.column();
        if (PhysicalType.isMap(from)) {
            frame.declineIf(
                    NestedParts.sizes(frame, new ListColumn(work, column)).isAbove(1),
                    "Flink's cast puts the entries of a map in the order of a hash table");
        }
        List<ColumnView> parts = NestedViews.children(column, work);
        boolean isRow = from.is(LogicalTypeRoot.ROW);
        CallFrame rows = isRow ? frame : frame.withRows((int) parts.get(0).getRowCount());
        List<ColumnView> converted = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            LogicalType target = PhysicalType.childTypes(to).get(i);
            Value part = part(rows, parts.get(i), PhysicalType.childTypes(from).get(i), target);
            converted.add(
                    isRow
                            ? NestedParts.written(rows, part, target)
                            : part.asColumn(work, target, rows.rowCount()));
        }
        return Value.of(NestedViews.withChildren(column, converted, work));
    }

    private static Value part(
            CallFrame frame, ColumnView column, LogicalType from, LogicalType to) {
        Workspace work = frame.work();
        Value value = NestedParts.read(work, column, from);
        if (value.isNull() || CastSignature.find(from, to).isPresent()) {
            return CastKernels.convert(frame, value, from, to);
        }
        // The other casts are kernels only, which take their operand from a batch.
        Expression.Call cast =
                new Expression.Call(
                        "CAST",
                        List.of(new Expression.ColumnReference(0, from)),
                        to,
                        frame.call().zone());
        Batch operand = work.own(Batch.of(work.export(from, column)));
        return frame.forCall(cast, operand).evaluate(cast);
    }
}

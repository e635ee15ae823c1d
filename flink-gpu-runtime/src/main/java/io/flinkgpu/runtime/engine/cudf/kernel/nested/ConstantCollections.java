package io.flinkgpu.runtime.engine.cudf.kernel.nested;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.GatherMap;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.Types;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Looks values up in an array or a map that is the same in every row, such as {@code MAP['de', 1,
 * 'fr', 2][country]}. It is built once, where the general kernels would build it for each row.
 */
final class ConstantCollections {
    /** Gives a call's result from its first argument, in one row, and from its second. */
    interface Lookup {
        Value apply(CallFrame frame, ListColumn collection, Value second);
    }

    private ConstantCollections() {}

    /** Takes the short way for flat elements or keys that equal each other when their bits do. */
    static Kernel orElse(Lookup lookup, Kernel general) {
        return frame -> {
            Expression first = frame.call().arguments().get(0);
            LogicalType element = NestedParts.elementType(frame);
            if (!isConstant(first) || !PhysicalType.supports(element) || Types.isFloat(element)) {
                return general.apply(frame);
            }
            Value value = frame.withRows(1).evaluate(first);
            ListColumn collection =
                    value.isNull() ? null : new ListColumn(frame.work(), value.column());
            return collection == null || collection.elementCount() == 0
                    ? general.apply(frame)
                    : lookup.apply(frame, collection, frame.evaluate(1));
        };
    }

    private static boolean isConstant(Expression expression) {
        return expression instanceof Expression.Literal
                || (expression instanceof Expression.Call call
                        && !call.arguments().isEmpty()
                        && call.arguments().stream().allMatch(ConstantCollections::isConstant));
    }

    static Value arrayItem(CallFrame frame, ListColumn array, Value subscript) {
        Numbers number = Numbers.ints(frame, subscript);
        return at(frame, array.elements(), number.minus(1).onlyIf(number.isAbove(0)));
    }

    static Value mapItem(CallFrame frame, ListColumn map, Value key) {
        ListColumn keys = MapKernels.keysWithoutNulls(frame.withRows(1), map);
        return at(frame, frame.work().child(map.elements(), 1), indexOf(frame, keys, key));
    }

    static Value contains(CallFrame frame, ListColumn array, Value wanted) {
        return frame.isPresent(indexOf(frame, array, wanted).value());
    }

    private static Value at(CallFrame frame, ColumnView values, Numbers index) {
        Workspace work = frame.work();
        return NestedParts.read(work, work.gather(values, index.column()), frame.resultType());
    }

    /** From 0, or NULL if the list lacks the value. NULL equals NULL. */
    private static Numbers indexOf(CallFrame frame, ListColumn list, Value wanted) {
        Workspace work = frame.work();
        Table all = work.table(List.of(list.elements(), work.rowNumbers(list.elementCount())));
        Table firsts = work.own(all.filter(list.isFirst()));
        ColumnView values = wanted.asColumn(work, NestedParts.elementType(frame), frame.rowCount());
        GatherMap found =
                work.own(
                        work.table(List.of(values))
                                .leftDistinctJoinGatherMap(
                                        work.table(List.of(firsts.getColumn(0))), true));
        // A row without a partner has the least int, which is out of bounds.
        ColumnView rows = work.own(found.toColumnView(0, frame.rowCount()));
        return Numbers.ints(frame, Value.of(work.gather(firsts.getColumn(1), rows)));
    }
}

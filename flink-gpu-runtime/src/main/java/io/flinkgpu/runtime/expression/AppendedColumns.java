package io.flinkgpu.runtime.expression;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Describes columns to compute and append to a batch. The planner splits an expression that has
 * calls without a kernel into a list of these: kernels append the calls' arguments, Flink's code
 * appends the calls' results, and the rest of the expression reads those.
 */
@Internal
public sealed interface AppendedColumns extends Serializable {
    /** Columns that kernels compute. */
    record Computed(List<PlannedExpression> columns) implements AppendedColumns {}

    /**
     * Columns that Flink's code computes on the host.
     *
     * @param code maps a row of the arguments to a row of the types
     * @param arguments the columns that it reads
     * @param guard a BOOLEAN column, or null for all rows. Where it is not TRUE, the code is not
     *     called and its results are NULL.
     * @param loops a call over the arguments for each result, if the runtime's loops for
     *     mathematics and SHA-2 can replace the code; otherwise empty
     */
    record HostCall(
            GeneratedFunction<MapFunction<RowData, RowData>> code,
            int[] arguments,
            @Nullable Integer guard,
            List<LogicalType> types,
            CallPolicy calling,
            List<Expression.Call> loops)
            implements AppendedColumns {
        /** A call that only the code can make. */
        public HostCall(
                GeneratedFunction<MapFunction<RowData, RowData>> code,
                int[] arguments,
                @Nullable Integer guard,
                List<LogicalType> types,
                CallPolicy calling) {
            this(code, arguments, guard, types, calling, List.of());
        }
    }
}

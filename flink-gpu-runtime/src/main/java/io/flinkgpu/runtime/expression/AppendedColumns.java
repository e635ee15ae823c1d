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
 * Appends columns to a batch. An expression with calls that have no kernel is taken apart into
 * these: the calls' arguments, then the calls, and then the kernels around them read the results.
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
     * @param loops if {@link io.flinkgpu.runtime.calc.MathLoops} and {@link
     *     io.flinkgpu.runtime.calc.Sha2Loops} can take the code's place, a call over the arguments
     *     for each result; else none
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

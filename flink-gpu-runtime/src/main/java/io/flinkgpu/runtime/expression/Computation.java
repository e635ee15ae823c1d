package io.flinkgpu.runtime.expression;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** How to compute one column from a batch. */
@Internal
public sealed interface Computation extends Serializable {
    /** A column reference or a literal, which no engine declines. */
    record Plain(Expression expression) implements Computation {}

    /**
     * An expression with calls in it.
     *
     * @param kernels the tree for the engine, or null if Flink's code evaluates all of it
     * @param hostParts the subtrees that have no kernel, which {@code kernels} reads as further
     *     columns of the input
     * @param flinkCode maps a row of {@code flinkInputs} to a row whose only field is the result.
     *     That of a host part gives null for a NULL that its type denies.
     * @param flinkInputs the columns that the expression reads
     */
    record Calculated(
            @Nullable Expression kernels,
            List<Calculated> hostParts,
            GeneratedFunction<MapFunction<RowData, RowData>> flinkCode,
            int[] flinkInputs,
            LogicalType type)
            implements Computation {}

    /** Selects a column of the input. */
    static Computation column(int index, LogicalType type) {
        return new Plain(new Expression.ColumnReference(index, type));
    }
}

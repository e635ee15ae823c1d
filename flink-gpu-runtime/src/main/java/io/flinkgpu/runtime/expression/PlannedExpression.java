package io.flinkgpu.runtime.expression;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Says how to compute one column from a batch: an expression tree for the kernels and, where they
 * may decline, Flink's generated code for the same expression.
 */
@Internal
public sealed interface PlannedExpression extends Serializable {
    /** The tree for the engine. */
    Expression kernels();

    /** A column reference or a literal, which no engine declines. */
    record Plain(Expression kernels) implements PlannedExpression {}

    /**
     * An expression whose calls all have kernels.
     *
     * @param flinkCode for the rows that the kernels decline. It maps a row of {@code flinkInputs}
     *     to a row whose only field is the result.
     * @param flinkInputs the columns that the expression reads
     */
    record Calculated(
            Expression kernels,
            GeneratedFunction<MapFunction<RowData, RowData>> flinkCode,
            int[] flinkInputs,
            LogicalType type)
            implements PlannedExpression {}

    /** Selects a column of the input. */
    static PlannedExpression column(int index, LogicalType type) {
        return new Plain(new Expression.ColumnReference(index, type));
    }
}

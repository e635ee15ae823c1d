package io.flinkgpu.planner.expression;

import io.flinkgpu.runtime.expression.CallPolicy;
import java.util.List;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * A column that is computed ahead of the expressions that read it.
 *
 * @param column its number, which follows those of the input
 * @param calling how Flink's code is called for it, or null if kernels compute it
 * @param guard for Flink's code, a BOOLEAN column that is TRUE in the rows to evaluate, or null for
 *     all
 */
record ComputedColumn(
        int column, RexNode expression, @Nullable CallPolicy calling, @Nullable RexInputRef guard) {
    /** The expression, and the guard if there is one. */
    List<RexNode> reads() {
        return guard == null ? List.of(expression) : List.of(expression, guard);
    }
}

package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Creates batches in which every value is NULL, such as the missing side of an outer join. */
@Internal
public final class NullBatches {
    private NullBatches() {}

    public static Batch of(Engine engine, List<LogicalType> types, int rowCount) {
        return Batch.build(
                types.size(),
                rowCount,
                i -> engine.constant(new Expression.Literal(null, types.get(i)), rowCount));
    }
}

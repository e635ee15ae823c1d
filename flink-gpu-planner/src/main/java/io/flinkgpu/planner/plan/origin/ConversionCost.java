package io.flinkgpu.planner.plan.origin;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * What it costs to turn one row into a part of a batch, or back. The unit is a row of about eight
 * flat columns, and the other figures follow the times of the batch writer.
 */
@Internal
public final class ConversionCost {
    private static final double FIXED_WIDTH = 0.07;
    private static final double TEXT = 0.25;
    private static final double SERIALIZED = 2;

    /** For a row, array or map itself, apart from what it holds. */
    private static final double NESTING = 0.5;

    /** No statistics tell the length of an array or map. */
    private static final int ELEMENTS = 4;

    private ConversionCost() {}

    /** A narrower row costs a unit too, which covers its passage through another operator. */
    public static double ofRow(List<LogicalType> types) {
        return Math.max(1, sum(types));
    }

    private static double sum(List<LogicalType> types) {
        return types.stream().mapToDouble(ConversionCost::of).sum();
    }

    private static double of(LogicalType type) {
        if (PhysicalType.isNested(type)) {
            return NESTING
                    + (type.is(LogicalTypeRoot.ROW) ? 1 : ELEMENTS)
                            * sum(PhysicalType.childTypes(type));
        }
        if (!PhysicalType.supports(type)) {
            return SERIALIZED;
        }
        return PhysicalType.of(type) == PhysicalType.BYTES ? TEXT : FIXED_WIDTH;
    }
}

package io.flinkgpu.compat;

import org.apache.commons.lang3.ClassUtils;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Recognizes types and functions that Flink 2.3 has and 2.2 lacks. It compares their names, so it
 * loads under either version.
 */
@Internal
public final class NewerFlinkFeatures {
    private static final String WELFORD =
            "org.apache.flink.table.runtime.functions.aggregate.WelfordM2AggFunction";

    private NewerFlinkFeatures() {}

    public static boolean isBitmap(LogicalType type) {
        return type.getTypeRoot().name().equals("BITMAP");
    }

    /** Whether it is the aggregate with which Flink computes variances by Welford's method. */
    public static boolean isWelfordAggregate(UserDefinedFunction function) {
        return ClassUtils.getAllSuperclasses(function.getClass()).stream()
                .anyMatch(parent -> parent.getName().equals(WELFORD));
    }
}

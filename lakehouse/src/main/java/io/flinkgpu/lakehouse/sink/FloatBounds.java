package io.flinkgpu.lakehouse.sink;

import org.apache.flink.annotation.Internal;

/**
 * Makes the bounds of floats in an encoded file exact, as queries take MIN and MAX from them. Such
 * a file has bounds only for a column that has neither NaN nor -0.0.
 */
@Internal
public final class FloatBounds {
    private FloatBounds() {}

    /** Parquet gives -0.0 as the lower bound where the least value is 0.0. */
    public static Object least(Object lowerBound) {
        if (lowerBound instanceof Float single) {
            return single + 0.0f;
        }
        return (Double) lowerBound + 0.0;
    }
}

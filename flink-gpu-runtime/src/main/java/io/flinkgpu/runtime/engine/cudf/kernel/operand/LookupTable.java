package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/**
 * A function on small integers, such as bytes, tabulated on the CPU so that the GPU can apply it
 * with one gather.
 */
@Internal
public final class LookupTable {
    public static final int BYTE_VALUES = 1 << Byte.SIZE;
    public static final int SHORT_VALUES = 1 << Short.SIZE;

    private final DType type;
    private final int[] results;

    /**
     * @param type of the results, which are cut to its width of at most four bytes
     */
    public LookupTable(int size, DType type, IntUnaryOperator function) {
        this.type = type;
        this.results = IntStream.range(0, size).map(function).toArray();
    }

    public static LookupTable ofBytes(IntUnaryOperator function) {
        return new LookupTable(BYTE_VALUES, DType.UINT8, function);
    }

    public static LookupTable test(int size, IntPredicate test) {
        return new LookupTable(size, DType.BOOL8, code -> test.test(code) ? 1 : 0);
    }

    /** The caller closes it. */
    public ColumnVector upload() {
        try (ColumnVector wide = ColumnVector.fromInts(results)) {
            return wide.castTo(type);
        }
    }
}

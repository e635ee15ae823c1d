package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** A function of small numbers, worked out on the host for each of them. */
final class Lookup {
    static final int BYTE_VALUES = 1 << Byte.SIZE;
    static final int SHORT_VALUES = 1 << Short.SIZE;

    private final DType type;
    private final int[] results;

    /**
     * @param type of the results, which are cut to its width of at most four bytes
     */
    Lookup(int size, DType type, IntUnaryOperator function) {
        this.type = type;
        this.results = IntStream.range(0, size).map(function).toArray();
    }

    static Lookup ofBytes(IntUnaryOperator function) {
        return new Lookup(BYTE_VALUES, DType.UINT8, function);
    }

    static Lookup test(int size, IntPredicate test) {
        return new Lookup(size, DType.BOOL8, code -> test.test(code) ? 1 : 0);
    }

    /** The caller closes it. */
    ColumnVector upload() {
        try (ColumnVector wide = ColumnVector.fromInts(results)) {
            return wide.castTo(type);
        }
    }
}

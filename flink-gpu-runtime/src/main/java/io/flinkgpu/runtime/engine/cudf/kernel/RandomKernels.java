package io.flinkgpu.runtime.engine.cudf.kernel;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.signature.RandomSignature;
import io.flinkgpu.runtime.signature.Signature;
import java.security.SecureRandom;
import java.util.Map;

/**
 * The GPU kernels for RAND, RAND_INTEGER and UUID. cuDF has no generator, so each value is a hash
 * of its row number and of keys that are drawn anew for every call and batch.
 */
final class RandomKernels {
    private static final SecureRandom KEYS = new SecureRandom();

    /** The bits of a double's significand. */
    private static final int FRACTION_BITS = 53;

    static final Map<Signature, Kernel> KERNELS =
            Map.of(
                    RandomSignature.RAND, RandomKernels::fraction,
                    RandomSignature.RAND_INTEGER,
                            frame -> Value.of(below(frame, frame.integerLiteral(0, 1))),
                    RandomSignature.UUID, RandomKernels::uuid);

    private RandomKernels() {}

    private static Value fraction(CallFrame frame) {
        Workspace work = frame.work();
        ColumnView whole = work.cast(bits(frame, FRACTION_BITS), DType.FLOAT64);
        return Value.of(work.apply(BinaryOp.MUL, whole, Math.scalb(1.0, -FRACTION_BITS)));
    }

    /** A remainder of 63 bits favours no INT by more than one part in four billion. */
    private static ColumnView below(CallFrame frame, int bound) {
        Workspace work = frame.work();
        return work.cast(work.apply(BinaryOp.MOD, bits(frame, Long.SIZE - 1), bound), DType.INT32);
    }

    /** SplitMix64 from a random state: a counter with an odd step, whose bits are then mixed. */
    private static ColumnView bits(CallFrame frame, int count) {
        Workspace work = frame.work();
        ColumnView rows = work.cast(work.rowNumbers(frame.rowCount()), DType.INT64);
        ColumnView state =
                work.apply(
                        BinaryOp.ADD,
                        work.apply(BinaryOp.MUL, rows, 0x9e3779b97f4a7c15L),
                        KEYS.nextLong());
        state = work.apply(BinaryOp.MUL, folded(work, state, 30), 0xbf58476d1ce4e5b9L);
        state = work.apply(BinaryOp.MUL, folded(work, state, 27), 0x94d049bb133111ebL);
        return work.apply(
                BinaryOp.SHIFT_RIGHT_UNSIGNED, folded(work, state, 31), Long.SIZE - count);
    }

    private static ColumnView folded(Workspace work, ColumnView state, int distance) {
        return work.binary(
                BinaryOp.BITWISE_XOR,
                state,
                work.apply(BinaryOp.SHIFT_RIGHT_UNSIGNED, state, distance),
                DType.INT64);
    }

    /**
     * Version 4, as {@link java.util.UUID} writes it. The digits are the MD5 of 128 secret bits and
     * the row number, so that one value does not give away the next, as those of SplitMix64 would.
     */
    private static Value uuid(CallFrame frame) {
        Workspace work = frame.work();
        int rows = frame.rowCount();
        ColumnView digits =
                work.own(
                        ColumnVector.md5Hash(
                                work.repeat(DType.INT64, KEYS.nextLong(), rows),
                                work.repeat(DType.INT64, KEYS.nextLong(), rows),
                                work.rowNumbers(rows)));
        ColumnView dash = work.repeat(DType.STRING, "-", rows);
        Value variant =
                frame.scoped(
                        inner ->
                                inner.lookUp(
                                        ColumnVector.fromStrings("-8", "-9", "-a", "-b"),
                                        Value.of(below(inner, 4))));
        return frame.own(
                ColumnVector.stringConcatenate(
                        new ColumnView[] {
                            work.own(digits.substring(0, 8)),
                            dash,
                            work.own(digits.substring(8, 12)),
                            work.repeat(DType.STRING, "-4", rows),
                            work.own(digits.substring(12, 15)),
                            variant.column(),
                            work.own(digits.substring(15, 18)),
                            dash,
                            work.own(digits.substring(18, 30))
                        }));
    }
}

package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.BinaryOperable;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;

/**
 * A column of 64-bit words that changes in place. Each operation frees the column before it, so a
 * long calculation takes the memory of a short one. Arithmetic wraps.
 */
final class Words implements AutoCloseable {
    private ColumnVector values;

    /** Borrows integers, which it extends by their sign. */
    Words(ColumnView integers) {
        this.values =
                integers.getType().equals(DType.INT64)
                        ? integers.copyToColumnVector()
                        : integers.castTo(DType.INT64);
    }

    /** Borrowed: valid until the next operation. */
    ColumnVector column() {
        return values;
    }

    /** Takes over other values. */
    Words become(ColumnVector others) {
        values.close();
        values = others;
        return this;
    }

    Words apply(BinaryOp operator, BinaryOperable operand) {
        return become(values.binaryOp(operator, operand, DType.INT64));
    }

    Words apply(BinaryOp operator, long constant) {
        try (Scalar operand = Scalar.fromLong(constant)) {
            return apply(operator, operand);
        }
    }

    Words plus(long constant) {
        return apply(BinaryOp.ADD, constant);
    }

    Words times(long constant) {
        return apply(BinaryOp.MUL, constant);
    }

    Words and(long mask) {
        return apply(BinaryOp.BITWISE_AND, mask);
    }

    /** Fills with zeros. */
    Words shiftRight(int bits) {
        return apply(BinaryOp.SHIFT_RIGHT_UNSIGNED, bits);
    }

    Words xor(Words other) {
        return apply(BinaryOp.BITWISE_XOR, other.values);
    }

    Words xorShifted(int bits) {
        try (Words shifted = new Words(values)) {
            return xor(shifted.shiftRight(bits));
        }
    }

    Words rotateLeft(int bits) {
        try (Words wrapped = new Words(values)) {
            return apply(BinaryOp.SHIFT_LEFT, bits).xor(wrapped.shiftRight(Long.SIZE - bits));
        }
    }

    Words reverseBytes() {
        return swap(8, 0x00FF_00FF_00FF_00FFL).swap(16, 0x0000_FFFF_0000_FFFFL).rotateLeft(32);
    }

    private Words swap(int bits, long lowerParts) {
        try (Words upper = new Words(values)) {
            return and(lowerParts)
                    .apply(BinaryOp.SHIFT_LEFT, bits)
                    .xor(upper.shiftRight(bits).and(lowerParts));
        }
    }

    /** Takes each word for an index into a column of words, and becomes the word there. */
    Words lookUp(Table words) {
        try (ColumnVector indexes = values.castTo(DType.INT32);
                Table found = words.gather(indexes, OutOfBoundsPolicy.DONT_CHECK)) {
            return become(found.getColumn(0).incRefCount());
        }
    }

    @Override
    public void close() {
        values.close();
    }
}

package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.BinaryOperable;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import org.apache.flink.annotation.Internal;

/**
 * A mutable cuDF column of 64-bit words, for long chains of bit operations such as a hash function.
 * Each operation frees the column before it, so a long calculation takes the memory of a short one.
 * Arithmetic wraps.
 */
@Internal
public final class WordColumn implements AutoCloseable {
    private ColumnVector values;

    /** Borrows integers, which it extends by their sign. */
    public WordColumn(ColumnView integers) {
        this.values =
                integers.getType().equals(DType.INT64)
                        ? integers.copyToColumnVector()
                        : integers.castTo(DType.INT64);
    }

    /** Borrowed: valid until the next operation. */
    public ColumnVector column() {
        return values;
    }

    /** Takes over other values. */
    public WordColumn replaceWith(ColumnVector others) {
        values.close();
        values = others;
        return this;
    }

    public WordColumn apply(BinaryOp operator, BinaryOperable operand) {
        return replaceWith(values.binaryOp(operator, operand, DType.INT64));
    }

    public WordColumn apply(BinaryOp operator, long constant) {
        try (Scalar operand = Scalar.fromLong(constant)) {
            return apply(operator, operand);
        }
    }

    public WordColumn plus(long constant) {
        return apply(BinaryOp.ADD, constant);
    }

    public WordColumn times(long constant) {
        return apply(BinaryOp.MUL, constant);
    }

    public WordColumn and(long mask) {
        return apply(BinaryOp.BITWISE_AND, mask);
    }

    /** Fills with zeros. */
    public WordColumn shiftRight(int bits) {
        return apply(BinaryOp.SHIFT_RIGHT_UNSIGNED, bits);
    }

    public WordColumn xor(WordColumn other) {
        return apply(BinaryOp.BITWISE_XOR, other.values);
    }

    public WordColumn xorShifted(int bits) {
        try (WordColumn shifted = new WordColumn(values)) {
            return xor(shifted.shiftRight(bits));
        }
    }

    public WordColumn rotateLeft(int bits) {
        try (WordColumn wrapped = new WordColumn(values)) {
            return apply(BinaryOp.SHIFT_LEFT, bits).xor(wrapped.shiftRight(Long.SIZE - bits));
        }
    }

    public WordColumn reverseBytes() {
        return swap(8, 0x00FF_00FF_00FF_00FFL).swap(16, 0x0000_FFFF_0000_FFFFL).rotateLeft(32);
    }

    private WordColumn swap(int bits, long lowerParts) {
        try (WordColumn upper = new WordColumn(values)) {
            return and(lowerParts)
                    .apply(BinaryOp.SHIFT_LEFT, bits)
                    .xor(upper.shiftRight(bits).and(lowerParts));
        }
    }

    /** Takes each word for an index into a column of words, and becomes the word there. */
    public WordColumn lookUp(Table words) {
        try (ColumnVector indexes = values.castTo(DType.INT32);
                Table found = words.gather(indexes, OutOfBoundsPolicy.DONT_CHECK)) {
            return replaceWith(found.getColumn(0).incRefCount());
        }
    }

    @Override
    public void close() {
        values.close();
    }
}

package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import org.apache.flink.annotation.Internal;

/**
 * Replaces floats by integers for grouping, joining and sorting on the GPU, because cuDF treats
 * -0.0 and 0.0 as equal and Flink does not.
 */
@Internal
public final class FloatKeys {
    private FloatKeys() {}

    public static boolean isFloat(DType type) {
        return type.equals(DType.FLOAT32) || type.equals(DType.FLOAT64);
    }

    /** Views floats as the integers of their bits. Other columns pass. */
    public static ColumnView bits(Workspace work, ColumnView column) {
        if (!isFloat(column.getType())) {
            return column;
        }
        return work.reinterpret(
                column, column.getType().equals(DType.FLOAT32) ? DType.INT32 : DType.INT64);
    }

    /** Gives every NaN the bits of Java's. Other columns pass. */
    public static ColumnView withOneNan(Workspace work, ColumnView column) {
        return isFloat(column.getType())
                ? work.replace(column, work.own(column.isNan()), Double.NaN)
                : column;
    }

    /**
     * Turns floats into integers that have the order of {@link Double#compare}. Other columns pass.
     */
    public static ColumnView ordered(Workspace work, ColumnView column) {
        if (!isFloat(column.getType())) {
            return column;
        }
        return withNan(work, column, nanBits(column.getType()));
    }

    /**
     * Integers of which the least, or the greatest, stands for a number wherever there is one: NaN
     * comes last in that direction. Other columns pass.
     */
    public static ColumnView forExtreme(Workspace work, ColumnView column, boolean least) {
        return least || !isFloat(column.getType())
                ? ordered(work, column)
                : withNan(work, column, lowest(column.getType()));
    }

    /**
     * The reverse of {@link #ordered} and {@link #forExtreme}, for a column that had the given
     * type.
     */
    public static ColumnView fromOrdered(Workspace work, ColumnView keys, DType type) {
        if (!isFloat(type)) {
            return keys;
        }
        ColumnView nans = work.compare(BinaryOp.EQUAL, keys, lowest(type));
        return work.reinterpret(
                work.replace(reverseNegatives(work, keys), nans, nanBits(type)), type);
    }

    private static ColumnView withNan(Workspace work, ColumnView floats, long key) {
        return work.replace(
                reverseNegatives(work, bits(work, floats)), work.own(floats.isNan()), key);
    }

    private static long nanBits(DType type) {
        return type.equals(DType.FLOAT32)
                ? Float.floatToIntBits(Float.NaN)
                : Double.doubleToLongBits(Double.NaN);
    }

    /** A key below that of every number. */
    private static long lowest(DType type) {
        return type.equals(DType.FLOAT32) ? Integer.MIN_VALUE : Long.MIN_VALUE;
    }

    /** Flips all bits but the sign where the sign is set. */
    private static ColumnView reverseNegatives(Workspace work, ColumnView bits) {
        int signBit = bits.getType().getSizeInBytes() * Byte.SIZE - 1;
        ColumnView signs = work.apply(BinaryOp.SHIFT_RIGHT, bits, signBit);
        ColumnView flips = work.apply(BinaryOp.BITWISE_AND, signs, (1L << signBit) - 1);
        return work.binary(BinaryOp.BITWISE_XOR, bits, flips, bits.getType());
    }
}

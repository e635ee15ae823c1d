package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.kernel.Types;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryArrayData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * An array, map or row for each row of a frame, in Flink's binary format. What is nested in it is
 * never copied: its {@link Value} is the position at which it starts in the same bytes.
 */
final class Nested {
    private static final int LENGTH_SHIFT = Integer.SIZE - Byte.SIZE;
    private static final int LENGTH_MASK = 0x7F;

    private final NestedBytes bytes;
    private final Numbers start;
    private final LogicalType type;
    private @Nullable Numbers size;

    /**
     * @param start NULL for a NULL value
     */
    private Nested(NestedBytes bytes, Numbers start, LogicalType type) {
        this.bytes = bytes;
        this.start = start;
        this.type = type;
    }

    /** The first argument of a call, which is not the constant NULL. */
    static Nested first(Frame frame) {
        Expression column = frame.call().arguments().get(0);
        if (column instanceof Expression.ColumnReference) {
            NestedBytes bytes = new NestedBytes(frame.work(), frame.argument(0).column());
            Nested holder = new Nested(bytes, bytes.starts(frame), RowType.of(frame.type(0)));
            return new Nested(bytes, Numbers.ints(frame, holder.field(0)), frame.type(0));
        }
        while (column instanceof Expression.Call access) {
            column = access.arguments().get(0);
        }
        return new Nested(
                new NestedBytes(frame.work(), frame.evaluate(column).column()),
                Numbers.ints(frame, frame.argument(0)),
                frame.type(0));
    }

    Numbers start() {
        return start;
    }

    LogicalType type() {
        return type;
    }

    /** Values of the same type and column, for other rows. */
    Nested at(Numbers starts) {
        return new Nested(bytes, starts, type);
    }

    /** Of a row: a header and null bits, and then eight bytes for each field. */
    Value field(int index) {
        int bitBytes = BinaryRowData.calculateBitSetWidthInBytes(type.getChildren().size());
        return read(
                start.plus(bitBytes + index * Long.BYTES),
                bytes.isBitSet(start, start.constant(BinaryRowData.HEADER_SIZE_IN_BITS + index)),
                type.getChildren().get(index));
    }

    /** Of an array. */
    Numbers size() {
        if (size == null) {
            size = bytes.intAt(start);
        }
        return size;
    }

    /**
     * Of an array: its size and words of null bits, and then the elements.
     *
     * @param index from 0, and NULL unless the array has it
     */
    Value element(Numbers index) {
        LogicalType element = type.getChildren().get(0);
        Numbers bits = start.plus(Integer.BYTES);
        Numbers bitBytes = size().plus(Integer.SIZE - 1).over(Integer.SIZE).times(Integer.BYTES);
        int width = BinaryArrayData.calculateFixLengthPartSize(element);
        return read(
                bits.plus(bitBytes).plus(index.times(width)), bytes.isBitSet(bits, index), element);
    }

    /** Of a map: the length of the array of keys, that array, and the array of values. */
    Nested keys() {
        return new Nested(
                bytes, start.plus(Integer.BYTES), new ArrayType(type.getChildren().get(0)));
    }

    /** Of a map. */
    Nested values() {
        return new Nested(
                bytes,
                start.plus(Integer.BYTES).plus(bytes.intAt(start)),
                new ArrayType(type.getChildren().get(1)));
    }

    /** A slot holds a short value, or else a length and then an offset from the start. */
    private Value read(Numbers position, Value isNull, LogicalType held) {
        Frame frame = start.frame();
        Value present = frame.not(isNull);
        if (!frame.any(present)) {
            return Value.NULL;
        }
        Numbers slot = position.onlyIf(present);
        if (PhysicalType.isOpaque(held)) {
            return target(slot).value();
        }
        DType stored = CudfTypes.of(held);
        return switch (PhysicalType.of(held)) {
            case INT8 -> {
                Numbers value = bytes.integerAt(slot, DType.INT8);
                yield Types.isBoolean(held) ? frame.not(value.is(0)) : value.value();
            }
            case INT16, INT32 -> bytes.integerAt(slot, stored).value();
            case INT64 -> bytes.integerAt(slot, DType.INT64).value();
            case FLOAT32 -> floats(bytes.intAt(slot), stored);
            case FLOAT64 -> floats(bytes.integerAt(slot, DType.INT64), stored);
            case INT128 -> timestamps(slot, LogicalTypeChecks.getPrecision(held));
            case BYTES -> strings(slot);
        };
    }

    private Numbers target(Numbers slot) {
        return start.plus(bytes.intAt(slot.plus(Integer.BYTES)));
    }

    private static Value floats(Numbers bits, DType type) {
        return Value.of(bits.frame().work().reinterpret(bits.column(), type));
    }

    /** A fine one has its nanoseconds in place of the length. */
    private Value timestamps(Numbers slot, int precision) {
        if (TimestampData.isCompact(precision)) {
            return Timestamps.of(bytes.integerAt(slot, DType.INT64));
        }
        return new Integers(slot.frame())
                .add(
                        Timestamps.of(bytes.integerAt(target(slot), DType.INT64)),
                        bytes.intAt(slot).as(DType.INT64).value());
    }

    /** Up to seven bytes lie in the slot, whose last byte then has a mark and their count. */
    private Value strings(Numbers slot) {
        Numbers offset = bytes.intAt(slot.plus(Integer.BYTES));
        Value inSlot = offset.isBelow(0);
        Numbers count = offset.shiftedRight(offset.constant(LENGTH_SHIFT)).masked(LENGTH_MASK);
        return bytes.stringAt(
                start.plus(offset).except(inSlot, slot), bytes.intAt(slot).except(inSlot, count));
    }
}

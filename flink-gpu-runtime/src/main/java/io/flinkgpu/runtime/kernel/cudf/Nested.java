package io.flinkgpu.runtime.kernel.cudf;

import io.flinkgpu.runtime.expression.Expression;
import org.apache.flink.table.data.binary.BinaryArrayData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * An array, map or row for each row of a frame, in Flink's binary format. What is nested in it is
 * never copied: its {@link Value} is the position at which it starts in the same bytes.
 */
final class Nested {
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
            return holder.open(holder.field(0), frame.type(0));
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

    /** What one of this value's slots holds. */
    Nested open(SerializedField slot, LogicalType held) {
        return new Nested(bytes, start.like(slot.read()), held);
    }

    /** Of a row: a header and null bits, and then eight bytes for each field. */
    SerializedField field(int index) {
        int bitBytes = BinaryRowData.calculateBitSetWidthInBytes(type.getChildren().size());
        return new SerializedField(
                bytes,
                start,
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

    /** Of an array or a map. */
    Numbers cardinality() {
        return (type.is(LogicalTypeRoot.MAP) ? keys() : this).size();
    }

    /**
     * Of an array: its size and words of null bits, and then the elements.
     *
     * @param index from 0, and NULL unless the array has it
     */
    SerializedField element(Numbers index) {
        LogicalType element = type.getChildren().get(0);
        Numbers bits = start.plus(Integer.BYTES);
        Numbers bitBytes = size().plus(Integer.SIZE - 1).over(Integer.SIZE).times(Integer.BYTES);
        int width = BinaryArrayData.calculateFixLengthPartSize(element);
        return new SerializedField(
                bytes,
                start,
                bits.plus(bitBytes).plus(index.times(width)),
                bytes.isBitSet(bits, index),
                element);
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
}

package io.flinkgpu.runtime.batch.row;

import io.flinkgpu.compat.BitmapGetters;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;

/**
 * Presents the elements of an array as the fields of a row, so that one writer serves both. Flink
 * gives the two no common interface.
 */
final class ArrayAsRow implements BitmapGetters.FromArray {
    private ArrayData array = new GenericArrayData(new int[0]);

    void pointTo(ArrayData elements) {
        array = elements;
    }

    @Override
    public int getArity() {
        return array.size();
    }

    @Override
    public RowKind getRowKind() {
        return RowKind.INSERT;
    }

    @Override
    public void setRowKind(RowKind kind) {
        throw new UnsupportedOperationException("An array has no row kind");
    }

    @Override
    public boolean isNullAt(int index) {
        return array.isNullAt(index);
    }

    @Override
    public boolean getBoolean(int index) {
        return array.getBoolean(index);
    }

    @Override
    public byte getByte(int index) {
        return array.getByte(index);
    }

    @Override
    public short getShort(int index) {
        return array.getShort(index);
    }

    @Override
    public int getInt(int index) {
        return array.getInt(index);
    }

    @Override
    public long getLong(int index) {
        return array.getLong(index);
    }

    @Override
    public float getFloat(int index) {
        return array.getFloat(index);
    }

    @Override
    public double getDouble(int index) {
        return array.getDouble(index);
    }

    @Override
    public StringData getString(int index) {
        return array.getString(index);
    }

    @Override
    public DecimalData getDecimal(int index, int precision, int scale) {
        return array.getDecimal(index, precision, scale);
    }

    @Override
    public TimestampData getTimestamp(int index, int precision) {
        return array.getTimestamp(index, precision);
    }

    @Override
    public <T> RawValueData<T> getRawValue(int index) {
        return array.getRawValue(index);
    }

    @Override
    public byte[] getBinary(int index) {
        return array.getBinary(index);
    }

    @Override
    public ArrayData getArray(int index) {
        return array.getArray(index);
    }

    @Override
    public MapData getMap(int index) {
        return array.getMap(index);
    }

    @Override
    public RowData getRow(int index, int fieldCount) {
        return array.getRow(index, fieldCount);
    }

    @Override
    public Variant getVariant(int index) {
        return array.getVariant(index);
    }

    @Override
    public ArrayData array() {
        return array;
    }
}

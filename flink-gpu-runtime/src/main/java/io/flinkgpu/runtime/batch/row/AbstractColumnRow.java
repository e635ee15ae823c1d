package io.flinkgpu.runtime.batch.row;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.compat.BitmapGetters;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;
import org.jspecify.annotations.Nullable;

/**
 * The base of the Flink rows that read their fields from columns. It decodes an opaque value from
 * the bytes that its column holds.
 */
@Internal
public abstract class AbstractColumnRow implements BitmapGetters.FromBytes {
    private RowKind kind = RowKind.INSERT;

    @Override
    public final RowKind getRowKind() {
        return kind;
    }

    @Override
    public final void setRowKind(RowKind kind) {
        this.kind = kind;
    }

    @Override
    public final boolean getBoolean(int field) {
        return getByte(field) != 0;
    }

    @Override
    public final float getFloat(int field) {
        return Float.intBitsToFloat(getInt(field));
    }

    @Override
    public final double getDouble(int field) {
        return Double.longBitsToDouble(getLong(field));
    }

    @Override
    public final <T> RawValueData<T> getRawValue(int field) {
        return decode(field).getRawValue(0);
    }

    @Override
    public final ArrayData getArray(int field) {
        return (ArrayData) requireNonNull(nestedValue(field));
    }

    @Override
    public final MapData getMap(int field) {
        return (MapData) requireNonNull(nestedValue(field));
    }

    @Override
    public final RowData getRow(int field, int fieldCount) {
        return nestedValue(field) instanceof RowData row
                ? row
                : decode(field).getRow(0, fieldCount);
    }

    @Override
    public final Variant getVariant(int field) {
        return decode(field).getVariant(0);
    }

    /** What {@link NestedValueReader} gives for a field, or null if its column is not nested. */
    protected abstract @Nullable Object nestedValue(int field);

    @Override
    public final RowData decode(int field) {
        return OpaqueValues.decode(getBinary(field));
    }
}

package io.flinkgpu.compat;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.bitmap.Bitmap;

/**
 * Gives the plugin's implementations of {@link RowData} the method {@code getBitmap}, which that
 * interface has had only since Flink 2.3.
 */
@Internal
public final class BitmapGetters {
    private BitmapGetters() {}

    /** For a row that keeps such values serialized. */
    public interface FromBytes extends RowData {
        /** Deserializes a field, as the only field of a new row. */
        RowData decode(int field);

        @Override
        default Bitmap getBitmap(int field) {
            return decode(field).getBitmap(0);
        }
    }

    /** For a row whose fields are the elements of an array. */
    public interface FromArray extends RowData {
        ArrayData array();

        @Override
        default Bitmap getBitmap(int index) {
            return array().getBitmap(index);
        }
    }
}

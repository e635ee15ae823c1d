package io.flinkgpu.runtime.engine.host.key;

import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Compares rows and arrays that are used as keys. Such keys contain no floats. */
@Internal
public final class NestedKeys {
    private NestedKeys() {}

    /** Field by field, or element by element and then by length. NULL is less than any value. */
    public static int compare(ColumnReader column, int row, ColumnReader other, int otherRow) {
        if (column.isNull(row) || other.isNull(otherRow)) {
            return Boolean.compare(other.isNull(otherRow), column.isNull(row));
        }
        List<ColumnReader> children = column.children();
        if (children.isEmpty()) {
            return NormalizedKeys.compare(column, row, other, otherRow);
        }
        int order = 0;
        if (column.physicalType() == PhysicalType.STRUCT) {
            for (int i = 0; order == 0 && i < children.size(); i++) {
                order = compare(children.get(i), row, other.children().get(i), otherRow);
            }
            return order;
        }
        int shared = Math.min(column.length(row), other.length(otherRow));
        for (int i = 0; order == 0 && i < shared; i++) {
            order =
                    compare(
                            children.get(0),
                            column.start(row) + i,
                            other.children().get(0),
                            other.start(otherRow) + i);
        }
        return order != 0 ? order : Integer.compare(column.length(row), other.length(otherRow));
    }
}

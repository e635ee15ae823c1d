package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * A column that a scan produces: its name, its type and where its values come from.
 *
 * @param name the name in the file, the partition key or the metadata key
 * @param fieldId if there is one, it finds the column in a Parquet file, whatever its name there
 * @param usedType the type without the fields of its rows, at any depth, that the query never looks
 *     at. Every row keeps at least one field. A batch has the whole type all the same, and a format
 *     may give NULL for the other fields.
 * @param scans how many scans of the job read the column, and could share one decoding of it
 */
@Internal
public record ScanColumn(
        String name,
        LogicalType type,
        Origin origin,
        @Nullable Integer fieldId,
        LogicalType usedType,
        int scans)
        implements Serializable {
    /** Where the values come from. */
    public enum Origin {
        /** In a file that lacks the column, it is NULL. */
        FILE,
        PARTITION,
        METADATA,
        /** The query never looks at the column, so it is NULL whatever the files hold. */
        UNUSED
    }

    public ScanColumn(String name, LogicalType type, Origin origin) {
        this(name, type, origin, null);
    }

    public ScanColumn(String name, LogicalType type, Origin origin, @Nullable Integer fieldId) {
        this(name, type, origin, fieldId, type, 1);
    }

    public ScanColumn readBy(int scanCount) {
        return new ScanColumn(name, type, origin, fieldId, usedType, scanCount);
    }

    /** Whether the type is a number, a string, a date or a time, which most formats store. */
    public static boolean isScalar(LogicalType type) {
        return PhysicalType.supports(type)
                && type.is(LogicalTypeFamily.PREDEFINED)
                && !type.is(LogicalTypeFamily.INTERVAL);
    }

    /** Whether the type {@link #isScalar is scalar}, or rows, arrays and maps of such types. */
    public static boolean hasScalarLeaves(LogicalType type) {
        return PhysicalType.isNested(type)
                ? type.getChildren().stream().allMatch(ScanColumn::hasScalarLeaves)
                : isScalar(type);
    }
}

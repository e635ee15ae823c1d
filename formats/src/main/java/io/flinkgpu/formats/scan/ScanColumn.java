package io.flinkgpu.formats.scan;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a scan.
 *
 * @param name the name in the file, the partition key or the metadata key
 * @param fieldId if there is one, it finds the column in a Parquet file, whatever its name there
 */
@Internal
public record ScanColumn(String name, LogicalType type, Origin origin, @Nullable Integer fieldId)
        implements Serializable {
    /** Where the values come from. */
    public enum Origin {
        /** In a file that lacks the column, it is NULL. */
        FILE,
        PARTITION,
        METADATA
    }

    public ScanColumn(String name, LogicalType type, Origin origin) {
        this(name, type, origin, null);
    }
}

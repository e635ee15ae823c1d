package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.SchemaField;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Files that are read together, since the rows of some decide which rows of others count. */
@Internal
public sealed interface FileGroup {
    /** The rows of a file, less those that equal a row of any of the deletes. */
    record Single(TableFile file, List<EqualityDeletes> deletes) implements FileGroup {}

    /**
     * Files that hold versions of rows. The result is the newest version of each key, unless that
     * is a deletion, in the order of the keys.
     *
     * @param versions the newest row of a key has the greatest values in these; NULL is the least
     * @param rowKind holds {@link org.apache.flink.types.RowKind#toByteValue}, or is null if no
     *     file has a deletion
     */
    record Merge(
            List<TableFile> files,
            List<SchemaField> keys,
            List<SchemaField> versions,
            @Nullable SchemaField rowKind)
            implements FileGroup {}

    /** Files that list the keys of deleted rows. NULL equals NULL. */
    record EqualityDeletes(List<SchemaField> keys, List<TableFile> files) {}
}

package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.SchemaField;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** A file of a table, or the blocks in a range of it, as the table's metadata describes it. */
@Internal
public interface TableFile {
    /** The same object on every call. It has an opener unless it is a local file. */
    DataFile source();

    /** In lower case, such as {@code parquet}. */
    String format();

    /** About how many rows the range adds to the table. */
    long rowCount();

    /** The first byte of the range. */
    default long start() {
        return 0;
    }

    default long length() {
        return source().length();
    }

    /**
     * The columns that the file was written with, which give ids to the names in its footer. Empty
     * if the footer's own ids count.
     */
    default Optional<List<SchemaField>> writtenColumns() {
        return Optional.empty();
    }

    /**
     * The fields that have one value, whatever the file stores, such as a partition's. The values
     * are in Flink's internal form, by the id of the field.
     */
    Map<Integer, @Nullable Object> constants();

    /**
     * The value, in Flink's internal form, of a field that the file lacks.
     *
     * @throws DeclinedException if the field must not be missing
     */
    default @Nullable Object defaultValue(int fieldId) {
        return null;
    }

    /** Gives the position in the file of each row that is deleted. */
    void forEachDeletedRow(LongConsumer action) throws IOException;

    /**
     * Has the connector decode some neighbouring stripes of an ORC file, with all their rows,
     * deleted or not.
     */
    CloseableIterator<RowData> readStripes(List<SchemaField> columns, Stripes stripes)
            throws IOException;

    /** Where stripes lie in a file, in bytes and in rows. */
    record Stripes(long offset, long length, long firstRow, long rowCount) {}
}

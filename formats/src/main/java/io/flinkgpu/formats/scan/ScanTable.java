package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * What a scan needs from a table, whatever the format of its files. A table says which files hold
 * its rows, and what they leave out. How they are read is the business of a {@link FileScan}.
 */
@Internal
public interface ScanTable extends Serializable {
    /** The data files that the scan is to read, in a fixed order. */
    List<DataFile> list();

    /**
     * The value in every row of a file that does not store the column, such as a partition's. It
     * has the column's type.
     */
    Literal constant(DataFile file, ScanColumn column);

    /**
     * The rows of a Parquet or ORC file that are no longer in the table. A task asks once for each
     * part of the file that it reads.
     */
    default DeletedRows deletedRows(DataFile file) {
        return DeletedRows.NONE;
    }
}

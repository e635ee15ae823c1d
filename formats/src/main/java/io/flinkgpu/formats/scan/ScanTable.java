package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Tells a scan which files hold a table's rows, the values of columns that those files do not
 * store, and which of their rows are deleted. It knows nothing of the files' format, which is the
 * job of a {@link FileScan}.
 */
@Internal
public interface ScanTable extends Serializable {
    /** The data files that the scan is to read, in a fixed order. */
    List<DataFile> list();

    /**
     * The value of a column that the file does not store, such as a partition key. It is the same
     * in every row of the file, and has the column's type.
     */
    Literal constant(DataFile file, ScanColumn column);

    /**
     * The rows of a Parquet or ORC file that are no longer in the table. A task asks once for each
     * part of the file that it reads.
     */
    default DeletedRows deletedRows(DataFile file) {
        return DeletedRows.NONE;
    }

    /**
     * Those of the stage's dynamic filters by which stored rows may be skipped. A row that fails a
     * filter must still be read if it hides an older version of itself.
     */
    default List<Expression> usable(List<Expression> dynamicFilters) {
        return dynamicFilters;
    }
}

package io.flinkgpu.formats.table;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.List;
import java.util.UUID;
import org.apache.flink.annotation.Internal;

/**
 * Wraps a table so that several scans of one job see the same files, although the JobManager starts
 * them at different times. A top-N whose second scan looks for the keys that its first has found
 * would otherwise lose rows if the table were overwritten in between.
 */
@Internal
public final class SharedListing implements ScanTable {
    private static final long serialVersionUID = 1L;

    private final ScanTable table;
    private final SharedResult<List<DataFile>> files;

    /**
     * @param group the same for the scans that share their files
     */
    public SharedListing(ScanTable table, UUID group) {
        this.table = table;
        this.files = new SharedResult<>(group);
    }

    @Override
    public List<DataFile> list() {
        return files.get(table::list);
    }

    @Override
    public Literal constant(DataFile file, ScanColumn column) {
        return table.constant(file, column);
    }

    @Override
    public DeletedRows deletedRows(DataFile file) {
        return table.deletedRows(file);
    }
}

package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.expression.Expression;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Finds the row groups whose statistics prove that no row passes a filter. Whatever it does not
 * understand may pass.
 *
 * @param columns what the column references of the conjuncts mean
 */
@Internal
public record RowGroupFilter(List<ScanColumn> columns, List<Expression> conjuncts)
        implements Serializable {
    public static final RowGroupFilter NONE = new RowGroupFilter(List.of(), List.of());

    /** Tests, by its index, whether a row group of one file may hold a row that passes. */
    public IntPredicate bind(ParquetMetadata footer, boolean utcTimestamps) {
        if (conjuncts.isEmpty()) {
            return index -> true;
        }
        StoredLeaf.Finder finder = new StoredLeaf.Finder(footer.getFileMetaData().getSchema());
        return index -> new FilteredRowGroup(this, footer, finder, index, utcTimestamps).mayPass();
    }
}

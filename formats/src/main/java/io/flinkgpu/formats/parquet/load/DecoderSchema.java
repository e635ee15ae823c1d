package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.parquet.metadata.ParquetFile;
import io.flinkgpu.formats.parquet.metadata.StoredColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/**
 * The columns of the in-memory file that a decoder reads. Row groups can be decoded together if
 * they have equal schemas, whichever files they come from.
 *
 * @param constantPositions the scan's columns that the files do not store
 */
@Internal
public record DecoderSchema(List<DecoderColumn> columns, Set<Integer> constantPositions) {
    public static DecoderSchema of(ParquetFile file) {
        List<DecoderColumn> columns = new ArrayList<>();
        int leaves = 0;
        for (StoredColumn column : file.stored()) {
            columns.add(DecoderColumn.of(column, leaves));
            leaves += column.leaves().size();
        }
        return new DecoderSchema(columns, file.constants().keySet());
    }

    List<DecoderLeaf> leaves() {
        return leaves(columns);
    }

    static List<DecoderLeaf> leaves(List<DecoderColumn> columns) {
        return columns.stream().flatMap(column -> column.leaves().stream()).toList();
    }
}

package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * A Parquet file's footer, with the columns of one scan matched to those that the file stores.
 *
 * @param stored the scan's columns that the file stores, in the scan's order
 * @param constants the values of the others, by their position in the scan
 */
@Internal
public record ParquetFile(
        DataFile source,
        ParquetMetadata footer,
        List<StoredColumn> stored,
        Map<Integer, Literal> constants) {

    /** Fails, as Flink does, if the file's columns do not fit the declared ones. */
    public static ParquetFile bind(
            ScanTable table, List<ScanColumn> columns, DataFile source, ParquetMetadata footer) {
        StoredLeaf.Finder finder = new StoredLeaf.Finder(footer.getFileMetaData().getSchema());
        List<StoredColumn> stored = new ArrayList<>();
        Map<Integer, Literal> constants = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            ScanColumn column = columns.get(i);
            StoredLeaf found = finder.find(column);
            if (found != null) {
                stored.add(bind(source, column, found));
            } else if (column.origin() == ScanColumn.Origin.FILE && !column.type().isNullable()) {
                throw new FileReadException(
                        source.path(),
                        "it has no column "
                                + column.name()
                                + "; check the letter case, or declare the column without NOT NULL",
                        new IOException("A required column is missing"));
            } else {
                constants.put(i, table.constant(source, column));
            }
        }
        return new ParquetFile(source, footer, stored, constants);
    }

    private static StoredColumn bind(DataFile source, ScanColumn declared, StoredLeaf column) {
        try {
            return StoredColumn.of(declared, column);
        } catch (RuntimeException e) {
            throw new FileReadException(
                    source.path(),
                    "the column "
                            + column.name()
                            + " is declared "
                            + column.type()
                            + " but stored as '"
                            + column.field()
                            + "'; declare a type that fits, and cast in the query",
                    e);
        }
    }

    /** Those of all stored columns, in their order. */
    public List<StoredLeaf> leaves() {
        return stored.stream().flatMap(column -> column.leaves().stream()).toList();
    }

    public int rowGroupCount() {
        return footer.getBlocks().size();
    }

    public long rowCount(int rowGroup) {
        long rows = footer.getBlocks().get(rowGroup).getRowCount();
        if (rows < 0) {
            throw corrupt(rowGroup, "claims " + rows + " rows");
        }
        return rows;
    }

    /** Fails unless all needed chunks lie within the file. */
    public RowGroup rowGroup(int index) {
        BlockMetaData block = footer.getBlocks().get(index);
        List<ColumnChunkMetaData> chunks = new ArrayList<>();
        for (StoredLeaf column : leaves()) {
            ColumnChunkMetaData chunk = column.chunk(block);
            if (chunk == null || chunk.isEncrypted()) {
                throw corrupt(index, "has no unencrypted data for the column " + column.name());
            }
            if (chunk.getStartingPos() < 0
                    || chunk.getTotalSize() <= 0
                    || chunk.getTotalSize() > source.length() - chunk.getStartingPos()) {
                throw corrupt(index, "puts the column " + column.name() + " outside the file");
            }
            chunks.add(chunk);
        }
        return new RowGroup(this, index, rowCount(index), chunks);
    }

    private FileReadException corrupt(int rowGroup, String evidence) {
        return new FileReadException(
                source.path(), "its row group " + rowGroup + " " + evidence + "; replace the file");
    }
}

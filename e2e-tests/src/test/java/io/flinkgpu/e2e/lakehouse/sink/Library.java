package io.flinkgpu.e2e.lakehouse.sink;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** A table as its own project's Java library sees it. Its first column is an INT named id. */
interface Library {
    /** The table formats. */
    enum Format {
        ICEBERG("'type' = 'iceberg', 'catalog-type' = 'hadoop'", "write.target-file-size-bytes"),
        PAIMON("'type' = 'paimon'", "target-file-size");

        final String catalogOptions;
        final String targetSizeOption;

        Format(String catalogOptions, String targetSizeOption) {
            this.catalogOptions = catalogOptions;
            this.targetSizeOption = targetSizeOption;
        }

        Path folder(Path warehouse, String table) {
            return warehouse.resolve(this == ICEBERG ? "db" : "db.db").resolve(table);
        }

        Library open(Path warehouse, String table) {
            Path folder = folder(warehouse, table);
            return this == ICEBERG ? new IcebergLibrary(folder) : new PaimonLibrary(folder);
        }
    }

    /** The comparisons of a column with the value that it has in some row. */
    enum Test {
        EQUAL,
        LESS,
        GREATER,
        IS_NULL,
        NOT_NULL
    }

    /**
     * A data file as the manifest describes it.
     *
     * @param nulls by column
     * @param bounds by column
     */
    record File(
            Path path,
            String partition,
            long rows,
            long bytes,
            Map<String, Long> nulls,
            Map<String, String> bounds) {}

    /** The ids that pass a filter, and how many files the statistics left to read. */
    record Found(List<Integer> ids, int files) {}

    List<File> files() throws IOException;

    int snapshots() throws IOException;

    /** Compares a column with its value in the row of this id, which is not NULL. */
    Found filter(String column, Test test, int id) throws IOException;

    /** Writes a Parquet file as the connector would, and adds it to no table. */
    void encode(RowType type, List<RowData> rows, Path file) throws IOException;
}

package io.flinkgpu.benchmarks.tpch;

import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.data.DuckDbWriter;
import io.flinkgpu.benchmarks.run.Query;
import io.flinkgpu.benchmarks.run.Workload;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Prepares the {@link Workload} of {@code bench tpch}: it generates the TPC-H data and picks the
 * queries to run.
 */
@Internal
public final class TpchWorkload {
    /** Who writes the Parquet files. */
    public enum Writer {
        /** The generator, with Snappy and the pages and row groups of parquet-java. */
        BUILTIN,
        /** DuckDB, with Zstandard and its default pages and row groups. */
        DUCKDB
    }

    private TpchWorkload() {}

    /** These queries over the data in the directory, which is generated first if need be. */
    public static Workload prepare(Path directory, double scale, List<Integer> queryNumbers) {
        return prepare(directory, scale, Writer.BUILTIN, queryNumbers);
    }

    public static Workload prepare(
            Path directory, double scale, Writer writer, List<Integer> queryNumbers) {
        DataSet data = TpchData.at(scale);
        List<Query> queries =
                queryNumbers.stream()
                        .distinct()
                        .map(number -> new Query("q" + number, TpchQueries.text(number, scale)))
                        .toList();
        data.generate(directory);
        Path tables = directory;
        if (writer == Writer.DUCKDB) {
            tables = directory.resolve("by-duckdb");
            data.copiedFrom(directory, (table, from, to) -> DuckDbWriter.copyAsZstandard(from, to))
                    .generate(tables);
        }
        return new Workload(
                "TPC-H", scale, tables, TpchTables.names(), TpchTables.ddl(tables), queries);
    }

    /** Where data of this scale is kept unless the user names a place. */
    public static Path defaultDirectory(double scale) {
        return TpchData.at(scale).defaultDirectory();
    }
}

package io.flinkgpu.benchmarks.everyday;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.benchmarks.data.DataPart;
import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.data.FlinkWriter;
import io.flinkgpu.benchmarks.run.Query;
import io.flinkgpu.benchmarks.run.Workload;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Prepares the {@link Workload} of {@code bench everyday}: it generates a shop's clickstream and
 * picks the queries to run over it.
 */
@Internal
public final class EverydayWorkload {
    private static final long EVENTS_PER_DAY_AT_SCALE_1 = 2_000_000;
    private static final double LEAST_SCALE = 0.0001;

    /** From about 2.9 on, the INT sum of json_fields wraps in Flink and not in DuckDB. */
    private static final double GREATEST_SCALE = 2.5;

    /** Who writes the Parquet files. */
    public enum Writer {
        /** The events are in large Zstandard pages. */
        DUCKDB,
        /** Small Snappy pages, and INT96 timestamps. */
        FLINK
    }

    private EverydayWorkload() {}

    /** These queries over the data in the directory, which is generated first if need be. */
    public static Workload prepare(
            Path directory, double scale, Writer writer, List<String> queryNames) {
        DataSet data = data(scale);
        Path tables = writer == Writer.FLINK ? directory.resolve("by-flink") : directory;
        List<Query> queries =
                queryNames.stream()
                        .distinct()
                        .map(name -> EverydayQueries.of(name, tables))
                        .toList();
        data.generate(directory);
        if (writer == Writer.FLINK) {
            data.copiedFrom(
                            directory,
                            (table, from, to) ->
                                    FlinkWriter.copy(EverydayTables.storedColumns(table), from, to))
                    .generate(tables);
        }
        return new Workload(
                data.benchmark(),
                scale,
                tables,
                data.parts().stream().map(DataPart::tableName).distinct().toList(),
                EverydayTables.ddl(tables),
                queries,
                true);
    }

    /** Where data of this scale is kept unless the user names a place. */
    public static Path defaultDirectory(double scale) {
        return data(scale).defaultDirectory();
    }

    private static DataSet data(double scale) {
        checkArgument(
                scale >= LEAST_SCALE && scale <= GREATEST_SCALE,
                "The everyday scale must be from 0.0001 to 2.5, but is %s",
                scale);
        return new DataSet(
                "Everyday", scale, EverydayPart.all(Math.round(scale * EVENTS_PER_DAY_AT_SCALE_1)));
    }
}

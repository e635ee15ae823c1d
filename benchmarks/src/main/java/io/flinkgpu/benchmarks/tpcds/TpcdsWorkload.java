package io.flinkgpu.benchmarks.tpcds;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.run.Query;
import io.flinkgpu.benchmarks.run.Workload;
import io.trino.tpcds.Table;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Prepares the {@link Workload} of {@code bench tpcds}: it generates the TPC-DS data and picks the
 * queries to run.
 */
@Internal
public final class TpcdsWorkload {
    private static final double LEAST_SCALE = 0.01;
    private static final double GREATEST_SCALE = 100_000;

    private TpcdsWorkload() {}

    /** These queries over the data in the directory, which is generated first if need be. */
    public static Workload prepare(Path directory, double scale, List<String> queryNames) {
        DataSet data = data(scale);
        List<Query> queries = TpcdsQueries.of(queryNames.stream().distinct().toList());
        data.generate(directory);
        return new Workload(
                data.benchmark(),
                scale,
                directory,
                TpcdsTables.ALL.stream().map(Table::getName).toList(),
                TpcdsTables.ALL.stream()
                        .map(
                                table ->
                                        DataSet.ddl(
                                                table.getName(),
                                                TpcdsTables.columns(table),
                                                directory))
                        .toList(),
                queries);
    }

    /** Where data of this scale is kept unless the user names a place. */
    public static Path defaultDirectory(double scale) {
        return data(scale).defaultDirectory();
    }

    private static DataSet data(double scale) {
        checkArgument(
                scale >= LEAST_SCALE && scale <= GREATEST_SCALE,
                "The TPC-DS scale must be from 0.01 to 100000, but is %s",
                scale);
        return new DataSet("TPC-DS", scale, TpcdsPart.all(scale));
    }
}

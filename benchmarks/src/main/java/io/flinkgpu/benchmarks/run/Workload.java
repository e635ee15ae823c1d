package io.flinkgpu.benchmarks.run;

import java.nio.file.Path;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * What a benchmark runs: generated tables, and the queries over them.
 *
 * @param directory holds a folder of Parquet files for each of {@code tables}
 * @param flinkDdl declares those tables to Flink
 * @param mayFallBack whether the plugin may leave a query, or a part of one, to Flink's operators
 */
@Internal
public record Workload(
        String name,
        double scale,
        Path directory,
        List<String> tables,
        List<String> flinkDdl,
        List<Query> queries,
        boolean mayFallBack) {

    /** A workload that has to run wholly on the plugin. */
    public Workload(
            String name,
            double scale,
            Path directory,
            List<String> tables,
            List<String> flinkDdl,
            List<Query> queries) {
        this(name, scale, directory, tables, flinkDdl, queries, false);
    }

    /** The queries that the contender has a spelling of. */
    public List<Query> queriesOf(Contender contender) {
        return queries.stream().filter(query -> query.spellings().containsKey(contender)).toList();
    }
}

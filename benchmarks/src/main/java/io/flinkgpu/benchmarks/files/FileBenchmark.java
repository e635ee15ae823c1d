package io.flinkgpu.benchmarks.files;

import io.flinkgpu.benchmarks.run.FlinkRunner;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.run.QueryRunner;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import io.flinkgpu.benchmarks.tpch.TpchData;
import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.benchmarks.tpch.TpchTables;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.util.FileUtils;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;

/**
 * Runs each case with the plugin and then with stock Flink, prints the times and checks that the
 * answers agree.
 *
 * @param smallFiles how many files hold the rows in the case of that name
 * @param passes of each contender; ratios use the last
 * @param options Flink's, for both contenders
 */
@Internal
public record FileBenchmark(
        Path data,
        double scale,
        Set<Case> cases,
        int smallFiles,
        Duration latency,
        int passes,
        Duration limit,
        Map<String, String> options) {
    private static final int FILES = 16;
    private static final int S3_QUERY = 5;
    private static final String AGGREGATE =
            "SELECT l_returnflag, l_linestatus, COUNT(*), SUM(l_quantity), SUM(l_extendedprice), MAX(l_shipdate) FROM %s GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus";
    private static final String CHECKSUM =
            "SELECT COUNT(*), SUM(l_orderkey), SUM(l_extendedprice), MAX(l_shipdate), SUM(CAST(CHAR_LENGTH(l_comment) AS BIGINT)) FROM %s";

    /** What is timed. */
    public enum Case {
        /** A scan and an aggregate of lineitem, in each of four formats. */
        PARQUET,
        ORC,
        CSV,
        JSON,
        /** The same over many small Parquet files. */
        SMALL,
        /** A copy of lineitem from Parquet to Parquet. */
        WRITE,
        /** TPC-H query 5 from a bucket with latency. */
        S3;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * Whether every run finished, on the plugin's engine where it should, with stock Flink's
     * answer.
     */
    public boolean run(PrintWriter out) throws IOException, SQLException, InterruptedException {
        TpchData.generate(data, scale);
        LineitemCopies copies = new LineitemCopies(data);
        Map<Case, String> tables = new EnumMap<>(Case.class);
        Stream.of(Case.PARQUET, Case.ORC, Case.CSV, Case.JSON)
                .filter(
                        format ->
                                cases.contains(format)
                                        || (format == Case.PARQUET && cases.contains(Case.SMALL)))
                .forEach(format -> tables.put(format, copies.table(format.toString(), FILES)));
        if (cases.contains(Case.SMALL)) {
            tables.put(Case.SMALL, copies.table("parquet", smallFiles));
        }
        List<String> ddl = new ArrayList<>(TpchTables.ddl(data));
        ddl.addAll(copies.ddl());
        Stream.of("by_plugin", "by_flink").forEach(table -> ddl.add(copies.ddl(table, "parquet")));
        Contest contest = new Contest(out, passes, limit);
        if (!tables.isEmpty() || cases.contains(Case.WRITE)) {
            try (QueryRunner plugin = runner(EmbeddedOptions.plugin(), ddl, false);
                    QueryRunner stock = runner(EmbeddedOptions.stock(), ddl, false)) {
                copies.make(sql -> Contest.prepare(stock, sql), out::println);
                out.println(Contest.HEADING);
                Map<Case, Double> seconds = new EnumMap<>(Case.class);
                for (Map.Entry<Case, String> table : tables.entrySet()) {
                    String sql = AGGREGATE.formatted(table.getValue());
                    seconds.put(
                            table.getKey(),
                            contest.compare(
                                    table.getKey(),
                                    contest.time(plugin, sql),
                                    contest.time(stock, sql)));
                }
                if (cases.contains(Case.WRITE)) {
                    String insert = "INSERT OVERWRITE %s SELECT * FROM lineitem";
                    contest.compare(
                            Case.WRITE,
                            contest.time(plugin, insert.formatted("by_plugin")),
                            contest.time(stock, insert.formatted("by_flink")));
                    contest.checkSame(
                            "what the plugin wrote",
                            stock.run(CHECKSUM.formatted("by_plugin"), limit),
                            stock.run(CHECKSUM.formatted("lineitem"), limit));
                }
                if (cases.contains(Case.SMALL)) {
                    out.printf(
                            Locale.ROOT,
                            "With the plugin, %d files take %.2f times as long as %d.%n",
                            smallFiles,
                            seconds.getOrDefault(Case.SMALL, Double.NaN)
                                    / seconds.getOrDefault(Case.PARQUET, Double.NaN),
                            FILES);
                }
            } finally {
                FileUtils.deleteDirectory(copies.folder("by_plugin").toFile());
                FileUtils.deleteDirectory(copies.folder("by_flink").toFile());
            }
        } else {
            out.println(Contest.HEADING);
        }
        if (cases.contains(Case.S3)) {
            runFromS3(contest, out);
        }
        return contest.isSound();
    }

    private void runFromS3(Contest contest, PrintWriter out)
            throws IOException, InterruptedException {
        String sql = TpchQueries.text(S3_QUERY, scale);
        List<String> ddl =
                TpchTables.ddl(data).stream()
                        .map(
                                table ->
                                        table.replace(
                                                data.toAbsolutePath().toString().replace("'", "''"),
                                                "s3://" + FolderBucket.NAME))
                        .toList();
        try (FolderBucket bucket = new FolderBucket(data, TpchTables.names(), latency)) {
            FileSystem.initialize(Configuration.fromMap(bucket.options()), null);
            List<Outcome> runs;
            long sent;
            try (QueryRunner plugin = runner(EmbeddedOptions.plugin(), ddl, false)) {
                runs = new ArrayList<>(List.of(plugin.run(sql, limit)));
                sent = bucket.takeSentBytes();
                while (runs.size() < passes) {
                    runs.add(plugin.run(sql, limit));
                }
            }
            try (QueryRunner stock = runner(EmbeddedOptions.stock(), ddl, true)) {
                contest.compare(Case.S3, runs, contest.time(stock, sql));
            }
            out.printf(
                    Locale.ROOT,
                    "With %d ms a request, the plugin's first pass fetches %.2f times the bytes of the column chunks that query %d needs.%n",
                    latency.toMillis(),
                    (double) sent / neededBytes(sql),
                    S3_QUERY);
        } finally {
            FileSystem.initialize(new Configuration(), null);
        }
    }

    /** No two TPC-H tables share the name of a column. */
    private long neededBytes(String sql) throws IOException {
        Set<String> words = new HashSet<>(List.of(sql.split("\\W+")));
        long bytes = 0;
        for (String table : TpchTables.names()) {
            for (Path file :
                    FileUtils.listFilesInDirectory(
                            data.resolve(table), path -> path.toString().endsWith(".parquet"))) {
                try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
                    bytes +=
                            reader.getRowGroups().stream()
                                    .flatMap(group -> group.getColumns().stream())
                                    .filter(chunk -> words.contains(chunk.getPath().toDotString()))
                                    .mapToLong(ColumnChunkMetaData::getTotalSize)
                                    .sum();
                }
            }
        }
        return bytes;
    }

    private QueryRunner runner(
            Map<String, String> defaults, List<String> ddl, boolean choosesJoinOrder) {
        defaults.put(SecurityOptions.DELEGATION_TOKENS_ENABLED.key(), "false");
        defaults.putAll(options);
        return new FlinkRunner(defaults, ddl, choosesJoinOrder);
    }
}

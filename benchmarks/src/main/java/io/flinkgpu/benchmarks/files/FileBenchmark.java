package io.flinkgpu.benchmarks.files;

import io.flinkgpu.benchmarks.files.LineitemCopies.Style;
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
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
 * The benchmark behind {@code bench files}. It runs each case, such as a scan of one format, with
 * the plugin and then with stock Flink, prints the times and checks that the answers agree.
 *
 * @param smallFiles how many files hold the rows in the cases small and tiny
 * @param passes of each contender; ratios use the last
 * @param profile whether to show where the plugin's time went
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
        boolean profile,
        Map<String, String> options) {
    private static final int FILES = 16;
    private static final int S3_QUERY = 5;
    private static final String LENIENT = " /*+ OPTIONS('csv.ignore-parse-errors' = 'true') */";

    /** For a case, the one that it is set beside, which then runs too. */
    private static final Map<Case, Case> BASELINES =
            Map.of(
                    Case.SMALL,
                    Case.PARQUET,
                    Case.LARGE,
                    Case.PARQUET,
                    Case.CSV_HEADER,
                    Case.CSV_LENIENT);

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
        /** The same over CSV with {@code csv.ignore-parse-errors}, which a header calls for. */
        CSV_LENIENT,
        /** As the last, over files with a header and a quoted line break in every 100 MB. */
        CSV_HEADER,
        CSV_GZIP,
        JSON_GZIP,
        /** The scan and aggregate over one Parquet file. */
        LARGE,
        /** The same over many small Parquet files. */
        SMALL,
        /** The same over many files of 300 rows in partition folders, in each of three formats. */
        TINY,
        TINY_CSV,
        TINY_JSON,
        /** A few orders of the generated lineitem, which is sorted by them and has a page index. */
        LOOKUP,
        /** A copy of lineitem from Parquet to Parquet. */
        WRITE,
        /** TPC-H query 5 from a bucket with latency. */
        S3;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /**
     * Whether every run finished, on the plugin's engine where it should, with stock Flink's
     * answer.
     */
    public boolean run(PrintWriter out) throws IOException, SQLException, InterruptedException {
        TpchData.generate(data, scale);
        LineitemCopies copies = new LineitemCopies(data);
        Map<Case, String> queries = new EnumMap<>(Case.class);
        cases.stream()
                .flatMap(one -> Stream.of(one, BASELINES.getOrDefault(one, one)))
                .forEach(one -> localQuery(one, copies).ifPresent(sql -> queries.put(one, sql)));
        List<String> ddl = new ArrayList<>(TpchTables.ddl(data));
        ddl.addAll(copies.ddl());
        Stream.of("by_plugin", "by_flink")
                .forEach(table -> ddl.add(copies.ddl(table, "parquet", Style.PLAIN)));
        CaseTimer contest = new CaseTimer(out, passes, limit);
        if (!queries.isEmpty() || cases.contains(Case.WRITE)) {
            try (QueryRunner plugin = runner(EmbeddedOptions.uncached(), ddl, false);
                    QueryRunner stock = runner(EmbeddedOptions.stock(), ddl, false)) {
                copies.make(sql -> CaseTimer.prepare(stock, sql), out::println);
                out.println(CaseTimer.HEADING);
                Map<Case, Double> seconds = new EnumMap<>(Case.class);
                for (Map.Entry<Case, String> query : queries.entrySet()) {
                    seconds.put(
                            query.getKey(),
                            contest.compare(
                                    query.getKey(),
                                    contest.time(plugin, query.getValue()),
                                    contest.time(stock, query.getValue())));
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
                seconds.forEach(
                        (one, time) -> {
                            Case baseline = BASELINES.get(one);
                            if (baseline != null) {
                                out.printf(
                                        Locale.ROOT,
                                        "With the plugin, %s takes %.2f times as long as %s.%n",
                                        one,
                                        time / seconds.getOrDefault(baseline, Double.NaN),
                                        baseline);
                            }
                        });
            } finally {
                FileUtils.deleteDirectory(copies.folder("by_plugin").toFile());
                FileUtils.deleteDirectory(copies.folder("by_flink").toFile());
            }
        } else {
            out.println(CaseTimer.HEADING);
        }
        if (cases.contains(Case.S3)) {
            runFromS3(contest, out);
        }
        if (profile) {
            out.printf("%n%s", contest.profile().describe());
        }
        out.flush();
        return contest.isSound();
    }

    /** The query of a case that only reads local files. It notes the copy that it needs. */
    private Optional<String> localQuery(Case name, LineitemCopies copies) {
        return switch (name) {
            case PARQUET, ORC, CSV, JSON ->
                    aggregate(copies.table(name.toString(), FILES, Style.PLAIN));
            case CSV_LENIENT -> aggregate(copies.table("csv", FILES, Style.PLAIN) + LENIENT);
            case CSV_HEADER -> aggregate(copies.table("csv", FILES, Style.HEADER) + LENIENT);
            case CSV_GZIP -> aggregate(copies.table("csv", FILES, Style.GZIP));
            case JSON_GZIP -> aggregate(copies.table("json", FILES, Style.GZIP));
            case LARGE -> aggregate(copies.table("parquet", 1, Style.PLAIN));
            case SMALL -> aggregate(copies.table("parquet", smallFiles, Style.PLAIN));
            case TINY -> aggregate(copies.table("parquet", smallFiles, Style.TINY));
            case TINY_CSV -> aggregate(copies.table("csv", smallFiles, Style.TINY));
            case TINY_JSON -> aggregate(copies.table("json", smallFiles, Style.TINY));
            case LOOKUP ->
                    Optional.of(
                            CHECKSUM.formatted(
                                    "lineitem WHERE l_orderkey IN (" + spreadOrderKeys() + ")"));
            case WRITE, S3 -> Optional.empty();
        };
    }

    private static Optional<String> aggregate(String table) {
        return Optional.of(AGGREGATE.formatted(table));
    }

    /**
     * One from the middle of each file. Keys run to six million a unit of scale, and use 8 of every
     * 32 numbers.
     */
    private String spreadOrderKeys() {
        return IntStream.range(0, FILES)
                .mapToObj(
                        file ->
                                String.valueOf(
                                        (long) ((file + 0.5) / FILES * 6e6 * scale) / 32 * 32 + 1))
                .collect(Collectors.joining(", "));
    }

    private void runFromS3(CaseTimer contest, PrintWriter out)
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
            try (QueryRunner plugin = runner(EmbeddedOptions.uncached(), ddl, false)) {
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

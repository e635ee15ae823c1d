package io.flinkgpu.benchmarks.files;

import io.flinkgpu.benchmarks.data.DataSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.util.FileUtils;
import org.duckdb.DuckDBConnection;

/**
 * Makes the input of {@link FileBenchmark}: copies of TPC-H's lineitem in other formats and numbers
 * of files. Each copy is a folder that is written once, without the plugin.
 */
final class LineitemCopies {
    private static final String FINISHED = "_FINISHED";
    private static final long CSV_ROWS_IN_100_MB = 800_000;
    private static final long TINY_ROWS = 300;
    private static final int TINY_FILES_PER_HOUR = 10;
    private static final LocalDateTime FIRST_HOUR = LocalDateTime.of(2026, 6, 1, 0, 0);

    private final Path tpch;
    private final Path directory;
    private final Set<Copy> wanted = new LinkedHashSet<>();

    /** How a copy's files are written. */
    enum Style {
        PLAIN,
        /** CSV with a header, and a quoted line break near the start and then in every 100 MB. */
        HEADER,
        GZIP,
        /**
         * A few hundred rows a file and ten files an hour, in folders, as a streaming job leaves
         * them.
         */
        TINY
    }

    /** One of the copies. Flink's ORC writer chooses the number of files itself. */
    record Copy(String format, int files, Style style) {
        String table() {
            return "lineitem_"
                    + format
                    + "_"
                    + files
                    + (style == Style.PLAIN ? "" : "_" + style.name().toLowerCase(Locale.ROOT));
        }

        /** Under the copy's folder. */
        String path(int file) {
            String name = "part-%05d.%s".formatted(file, format);
            LocalDateTime hour = FIRST_HOUR.plusHours(file / TINY_FILES_PER_HOUR);
            return switch (style) {
                case PLAIN, HEADER -> name;
                case GZIP -> name + ".gz";
                case TINY -> "dt=%s/hr=%02d/%s".formatted(hour.toLocalDate(), hour.getHour(), name);
            };
        }

        /** DuckDB's statement that writes one file, with its share of the table's rows. */
        String export(int file, long tableRows, Path target) {
            long rows = style == Style.TINY ? Math.min(tableRows, TINY_ROWS * files) : tableRows;
            long first = rows * file / files;
            String columns =
                    style == Style.HEADER
                            ? "* REPLACE (if((rowid - %d) %% %d = 10, l_comment || chr(10) || 'and so on', l_comment) AS l_comment)"
                                    .formatted(first, CSV_ROWS_IN_100_MB)
                            : "*";
            return "COPY (SELECT %s FROM lineitem WHERE rowid >= %d AND rowid < %d) TO '%s' (FORMAT %s%s%s)"
                    .formatted(
                            columns,
                            first,
                            rows * (file + 1) / files,
                            DataSet.escaped(target),
                            format,
                            format.equals("csv") ? ", HEADER " + (style == Style.HEADER) : "",
                            style == Style.GZIP ? ", COMPRESSION gzip" : "");
        }
    }

    LineitemCopies(Path tpch) {
        this.tpch = tpch.toAbsolutePath();
        this.directory = this.tpch.resolve("copies");
    }

    /** Notes that a copy is needed, and gives the name of its table. */
    String table(String format, int files, Style style) {
        Copy copy = new Copy(format, files, style);
        wanted.add(copy);
        return copy.table();
    }

    Path folder(String table) {
        return directory.resolve(table);
    }

    /** Declares a table like lineitem, which has to be declared already. */
    String ddl(String table, String format, Style style) {
        return "CREATE TABLE %s %s WITH ('format' = '%s', 'path' = '%s') LIKE lineitem (OVERWRITING OPTIONS)"
                .formatted(
                        table,
                        style == Style.TINY ? "(dt STRING, hr STRING) PARTITIONED BY (dt, hr)" : "",
                        format,
                        DataSet.escaped(folder(table)));
    }

    List<String> ddl() {
        return wanted.stream().map(copy -> ddl(copy.table(), copy.format(), copy.style())).toList();
    }

    /**
     * @param stock runs a statement on stock Flink, with these tables declared
     */
    void make(Consumer<String> stock, Consumer<String> progress) throws IOException, SQLException {
        try (DuckDBConnection duckDb =
                (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:")) {
            for (Copy copy : wanted) {
                Path folder = folder(copy.table());
                if (!Files.exists(folder.resolve(FINISHED))) {
                    progress.accept("Writing " + folder);
                    FileUtils.deleteDirectory(folder.toFile());
                    Files.createDirectories(folder);
                    if (copy.format().equals("orc")) {
                        stock.accept("INSERT INTO " + copy.table() + " SELECT * FROM lineitem");
                    } else {
                        export(duckDb, copy);
                    }
                    Files.createFile(folder.resolve(FINISHED));
                }
            }
        }
    }

    private void export(DuckDBConnection duckDb, Copy copy) throws SQLException {
        long rows;
        try (Statement statement = duckDb.createStatement()) {

            statement.execute(
                    "CREATE TABLE IF NOT EXISTS lineitem AS FROM read_parquet('%s/*.parquet')"
                            .formatted(DataSet.escaped(tpch.resolve("lineitem"))));
            try (ResultSet count = statement.executeQuery("SELECT MAX(rowid) + 1 FROM lineitem")) {
                count.next();
                rows = count.getLong(1);
            }
        }
        IntStream.range(0, copy.files())
                .parallel()
                .forEach(
                        file -> {
                            Path target = folder(copy.table()).resolve(copy.path(file));
                            try (Connection own = duckDb.duplicate();
                                    Statement statement = own.createStatement()) {
                                Files.createDirectories(target.getParent());
                                statement.execute(copy.export(file, rows, target));
                            } catch (SQLException | IOException e) {
                                throw new IllegalStateException(
                                        "Cannot write " + target + ": " + e.getMessage(), e);
                            }
                        });
    }
}

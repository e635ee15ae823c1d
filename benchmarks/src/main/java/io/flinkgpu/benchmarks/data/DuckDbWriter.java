package io.flinkgpu.benchmarks.data;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.apache.flink.annotation.Internal;

/**
 * Writes a benchmark's Parquet files with DuckDB. It uses only the caller's thread, so that each
 * core can write a file of its own.
 */
@Internal
public final class DuckDbWriter {
    private DuckDbWriter() {}

    /** Runs a script in a new, empty database. */
    public static void run(String script) throws IOException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("threads", "1");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement statement = connection.createStatement()) {
            statement.execute(script);
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Copies a Parquet file into Zstandard, with DuckDB's default pages and row groups. */
    public static void copyAsZstandard(Path from, Path to) throws IOException {
        run(
                "COPY (FROM read_parquet('%s', hive_partitioning = false)) TO '%s' (FORMAT parquet, COMPRESSION zstd)"
                        .formatted(DataSet.escaped(from), DataSet.escaped(to)));
    }
}

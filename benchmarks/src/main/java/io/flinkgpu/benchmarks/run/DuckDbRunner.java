package io.flinkgpu.benchmarks.run;

import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.data.DataSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs and times a benchmark's queries on DuckDB, in this process and on every core. Each table is
 * a view over its Parquet files.
 */
final class DuckDbRunner implements QueryRunner {
    private static final Logger LOG = LoggerFactory.getLogger(DuckDbRunner.class);
    private static final long CANCEL_REPEAT_MILLIS = 100;

    private final Connection connection;

    DuckDbRunner(Workload workload) {
        this(workload.directory(), workload.tables());
    }

    DuckDbRunner(Path directory, List<String> tables) {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty(
                "temp_directory",
                Path.of(System.getProperty("java.io.tmpdir"), "duckdb-" + UUID.randomUUID())
                        .toString());
        try {
            connection = DriverManager.getConnection("jdbc:duckdb:", settings);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot start DuckDB", e);
        }
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC'");
            for (String table : tables) {
                statement.execute(view(table, directory.resolve(table)));
            }
        } catch (SQLException | IOException e) {
            close();
            throw new IllegalStateException("DuckDB cannot read " + directory, e);
        }
    }

    /**
     * Flink skips the files whose names start with a dot or an underscore, and gives its own no
     * suffix.
     */
    private static String view(String table, Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return "CREATE VIEW %s AS FROM read_parquet('%s/**/[!._]*', hive_partitioning = %s, hive_types_autocast = false)"
                    .formatted(
                            table, DataSet.escaped(folder), entries.anyMatch(Files::isDirectory));
        }
    }

    @Override
    public Outcome run(String sql, Duration limit) {
        AtomicBoolean late = new AtomicBoolean();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        try (Statement statement = connection.createStatement()) {
            // DuckDB forgets a cancellation that comes between preparing and executing.
            Future<?> deadline =
                    timer.scheduleWithFixedDelay(
                            () -> {
                                late.set(true);
                                cancel(statement);
                            },
                            limit.toMillis(),
                            CANCEL_REPEAT_MILLIS,
                            TimeUnit.MILLISECONDS);
            long start = System.nanoTime();
            try {
                Answer answer =
                        statement.execute(sql)
                                ? read(statement.getResultSet())
                                : new Answer(List.of(), List.of());
                double seconds = (System.nanoTime() - start) / 1e9;
                return late.get()
                        ? new Outcome.TimedOut(limit)
                        : new Outcome.Finished(seconds, answer, null);
            } finally {
                deadline.cancel(false);
            }
        } catch (SQLException e) {
            return late.get() ? new Outcome.TimedOut(limit) : new Outcome.Failed(e);
        } finally {
            timer.shutdownNow();
        }
    }

    private static Answer read(ResultSet result) throws SQLException {
        List<String> columns = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            columns.add(result.getMetaData().getColumnLabel(column));
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        while (result.next()) {
            List<@Nullable Object> row = new ArrayList<>(columns.size());
            for (int column = 1; column <= columns.size(); column++) {
                row.add(
                        result.getMetaData().getColumnType(column) == Types.TIMESTAMP
                                ? result.getObject(column, LocalDateTime.class)
                                : plain(result.getObject(column)));
            }
            rows.add(row);
        }
        return new Answer(columns, rows);
    }

    /** A struct or an array as a list, as in an {@link Answer}. */
    private static @Nullable Object plain(@Nullable Object value) throws SQLException {
        Object[] members;
        if (value instanceof Struct struct) {
            members = struct.getAttributes();
        } else if (value instanceof Array array) {
            members = (Object[]) array.getArray();
        } else {
            return value;
        }
        List<@Nullable Object> list = new ArrayList<>();
        for (Object member : members) {
            list.add(plain(member));
        }
        return list;
    }

    private static void cancel(Statement statement) {
        try {
            statement.cancel();
        } catch (SQLException e) {
            LOG.warn("DuckDB did not cancel its query: {}", e.getMessage());
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.warn("DuckDB did not close cleanly: {}", e.getMessage());
        }
    }
}

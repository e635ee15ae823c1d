package io.flinkgpu.e2e.harness;

import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.StatementSet;

/**
 * Two Parquet tables of several files each, with NULL keys, repeated keys and keys without a
 * partner. Stock Flink writes them once.
 */
public final class Shop {
    private static final String SALES =
            "(id INT, item INT, store STRING, price DECIMAL(9, 2), weight DOUBLE, sold TIMESTAMP(3))";
    private static final String ITEMS = "(item INT, name STRING, kind INT, cost DECIMAL(9, 2))";
    private static final String SALES_ROWS =
            """
            SELECT n, NULLIF(MOD(n * 7, 530), 13), NULLIF('s' || CAST(MOD(n, 11) AS STRING), 's4'),
              CAST(NULLIF(MOD(n * 31, 997), 5) / 8.0 AS DECIMAL(9, 2)), MOD(n, 64) / 4E0,
              TIMESTAMPADD(MINUTE, n * 17, TIMESTAMP '2024-02-27 00:00:00.123')
            FROM numbers""";
    private static final String ITEMS_ROWS =
            """
            SELECT NULLIF(MOD(n * 3, 700), 30), 'item ' || CAST(n AS STRING), NULLIF(MOD(n, 9), 8),
              CAST(MOD(n * 13, 400) / 4.0 AS DECIMAL(9, 2))
            FROM numbers WHERE n <= 800""";
    private static final int FILES = 3;

    private static final Map<String, List<String>> STOCK_ROWS = new HashMap<>();

    private static Path directory;

    private Shop() {}

    /** A session with the tables {@code sales} and {@code items}. */
    public static Session session(Cluster cluster, EngineKind engine) throws IOException {
        return declare(new Session(cluster, engine, Cluster.SLOTS), directory());
    }

    /** Stock Flink's answer to a query on the two tables, which it runs once. */
    public static synchronized List<String> sortedStockRows(String query) throws Exception {
        if (!STOCK_ROWS.containsKey(query)) {
            STOCK_ROWS.put(
                    query,
                    session(Cluster.STOCK_SHUFFLE, EngineKind.HOST)
                            .queryOnStockFlink(query)
                            .sortedRows());
        }
        return STOCK_ROWS.get(query);
    }

    /** Adds the table {@code some_sales}: one file, and so one order of rows on every run. */
    public static void declareOneFile(Session session) throws IOException {
        try (Stream<Path> files = Files.list(directory().resolve("sales"))) {
            session.execute(
                    "CREATE TABLE some_sales "
                            + SALES
                            + parquet(files.sorted().findFirst().orElseThrow()));
        }
    }

    public static String parquet(Path path) {
        return " WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '" + path + "')";
    }

    private static Session declare(Session session, Path root) {
        return session.execute("CREATE TABLE sales " + SALES + parquet(root.resolve("sales")))
                .execute("CREATE TABLE items " + ITEMS + parquet(root.resolve("items")));
    }

    private static synchronized Path directory() {
        if (directory == null) {
            Path root = Scratch.newFolder("shop");
            Session writer =
                    declare(new Session(Cluster.STOCK_SHUFFLE, EngineKind.HOST, 1), root)
                            .set("table.gpu.enabled", "false")
                            .set("table.optimizer.reuse-sink-enabled", "false")
                            .execute(
                                    "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '6000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '6000')");
            StatementSet inserts = writer.environment().createStatementSet();
            for (int file = 0; file < FILES; file++) {
                inserts.addInsertSql(
                        "INSERT INTO sales "
                                + SALES_ROWS
                                + " WHERE MOD(n, "
                                + FILES
                                + ") = "
                                + file);
                inserts.addInsertSql(
                        "INSERT INTO items " + ITEMS_ROWS + " AND MOD(n, " + FILES + ") = " + file);
            }
            inserts.execute().getJobClient().orElseThrow().getJobExecutionResult().join();
            directory = root;
        }
        return directory;
    }
}

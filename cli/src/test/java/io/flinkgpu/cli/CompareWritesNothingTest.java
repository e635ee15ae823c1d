package io.flinkgpu.cli;

import static io.flinkgpu.cli.Commands.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Scripts that change tables and catalogs, which {@code sql --compare} has to leave as they are.
 */
class CompareWritesNothingTest {
    private static final String CONNECTORS =
            """
            ADD JAR 'JARS/paimon-flink-2.2.jar';
            ADD JAR 'JARS/iceberg-flink-runtime-2.1.jar';
            """;

    @TempDir Path data;
    @TempDir Path work;

    @Test
    void laterQueriesReadWhatTheInsertsWouldHaveLeftInFiles() throws IOException {
        String tables =
                """
                CREATE TABLE t (n INT, `it's` STRING) PARTITIONED BY (`it's`) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'DATA/t');
                CREATE VIEW v AS SELECT * FROM t;
                """;
        run(0, "sql", script(tables + "INSERT INTO t VALUES (1, 'a''b'), (2, 'c'), (3, 'd')"));

        assertThat(
                        compare(
                                tables
                                        + """
                                        INSERT OVERWRITE t PARTITION (`it's` = 'a''b') VALUES 10, 11;
                                        INSERT OVERWRITE t VALUES (20, 'c');
                                        INSERT INTO t SELECT n + 100, `it's` FROM t WHERE n = 10;
                                        SELECT 1 FROM v HAVING SUM(n) = 10 + 11 + 20 + 3 + 110;
                                        SELECT * FROM t /*+ OPTIONS('csv.ignore-parse-errors' = 'true') */;
                                        CREATE TABLE alias (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'file://DATA/t/');
                                        SELECT * FROM alias;
                                        CREATE TABLE copied WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = 'DATA/copied') AS SELECT 1 AS n;
                                        EXECUTE STATEMENT SET BEGIN
                                          INSERT INTO copied VALUES 2;
                                          INSERT INTO t SELECT n, 'e' FROM copied;
                                        END;
                                        SELECT * FROM copied;
                                        """))
                .containsSubsequence(
                        ":6: query\n  same: 1 row",
                        "It read a stand-in for t, as lines 3, 4, 5 would have left it.",
                        ":7: query\n  partly compared: 3 rows",
                        "What it read lacks any change by lines 3, 4, 5.",
                        ":9: query\n  partly compared: 3 rows",
                        "database.t\n  same: 1 row",
                        ":15: query\n  same: 2 rows");
    }

    @Test
    void aCatalogKeepsItsTablesWhateverTheScriptDoes() throws IOException {
        String catalog =
                CONNECTORS
                        + "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'DATA/lake');\n";
        run(
                0,
                "sql",
                script(
                        catalog
                                + """
                                CREATE DATABASE lake.shop;
                                CREATE TABLE lake.shop.k (id INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('bucket' = '1');
                                INSERT INTO lake.shop.k VALUES (1, 1), (2, 2);
                                """));
        FileUtils.deleteDirectory(data.resolve("lake/default.db").toFile());

        assertThat(
                        compare(
                                catalog
                                        + """
                                        USE lake.shop;
                                        INSERT INTO k VALUES (2, 20), (3, 30), (3, 30);
                                        SELECT 1 FROM k HAVING SUM(n) = 51;
                                        DELETE FROM k WHERE id = 1;
                                        TRUNCATE TABLE k;
                                        ALTER TABLE k ADD extra INT;
                                        SELECT extra FROM k;
                                        CALL sys.compact(`table` => 'shop.k');
                                        CREATE OR REPLACE TABLE k AS SELECT 7 AS other;
                                        CREATE VIEW w AS SELECT other FROM k;
                                        SELECT * FROM w WHERE other = 7;
                                        USE CATALOG default_catalog;
                                        DROP DATABASE lake.shop CASCADE;
                                        CREATE DATABASE lake.shop;
                                        CREATE TABLE lake.shop.k (id INT);
                                        SELECT * FROM lake.shop.k;
                                        COMPILE PLAN 'DATA/plan.json' FOR INSERT INTO lake.shop.k VALUES 1;
                                        """))
                .containsSubsequence(
                        ":6: query\n  same: 1 row",
                        ":7: DELETE\n  not compared",
                        ":8: TRUNCATE\n  not compared",
                        ":9: ALTER\n  not compared",
                        "not compared: it is not valid, perhaps because lines 7, 8, 9 did not run",
                        ":11: CALL\n  not compared",
                        ":14: query\n  partly compared: 1 row",
                        "lacks any change by lines 10, 11.",
                        ":19: query\n  empty",
                        ":20: COMPILE\n  not compared");
    }

    @Test
    void connectorsAndCatalogStoresCreateNothing() throws IOException {
        Path store = Files.createDirectory(data.resolve("store"));

        assertThat(
                        compare(
                                CONNECTORS
                                        + """
                                        CREATE CATALOG ice WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = 'DATA/ice');
                                        CREATE DATABASE ice.db;
                                        CREATE TABLE ice.db.t AS SELECT 1 AS n;
                                        SELECT * FROM ice.db.t;
                                        CREATE TABLE p (n INT) WITH ('connector' = 'paimon', 'path' = 'DATA/p', 'auto-create' = 'true');
                                        INSERT INTO p SELECT * FROM ice.db.t;
                                        SELECT * FROM p;
                                        CREATE TABLE i (n INT) WITH ('connector' = 'iceberg', 'catalog-name' = 'c', 'catalog-type' = 'hadoop', 'warehouse' = 'DATA/i');
                                        SELECT * FROM i;
                                        """,
                                "-Dtable.catalog-store.kind=file",
                                "-Dtable.catalog-store.file.path=" + store))
                .containsSubsequence(
                        ":6: query\n  same: 1 row",
                        ":9: query\n  same: 1 row",
                        ":11: query\n  not compared: Iceberg's connector would create");
    }

    @Test
    void analyzeRunsWhereItCanAndHidesNoRow() throws IOException {
        Files.writeString(data.resolve("t.csv"), "1\n");

        assertThat(
                        compare(
                                """
                                CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'DATA/t.csv');
                                ANALYZE TABLE t COMPUTE STATISTICS;
                                CREATE TABLE u WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'DATA/u') AS SELECT * FROM t;
                                ANALYZE TABLE u COMPUTE STATISTICS;
                                SELECT * FROM u;
                                """))
                .contains(":4: ANALYZE\n  not compared", "In all: 2 same, 1 not compared.");
    }

    @Test
    void aMistakeInTheScriptEndsIt() throws IOException {
        assertThat(run(1, "sql", "--compare", script("SELECT * FROM nowhere; SELECT 1")))
                .contains("script.sql:1: Object 'nowhere' not found")
                .hasLineCount(1);
        assertThat(run(1, "sql", "--compare", script("EXECUTE PLAN 'DATA/plan.json';\nSELEC 1")))
                .containsSubsequence(":1: EXECUTE\n  not compared", "script.sql:2: ")
                .doesNotContain("In all");
    }

    /** Also checks that no file has changed, and that no temporary one is left. */
    private String compare(String sql, String... options) throws IOException {
        Map<Path, String> before = Commands.files(data);
        Path temporary = Files.createDirectory(work.resolve("tmp"));
        List<String> arguments =
                List.of("sql", "--compare", "-Dio.tmp.dirs=" + temporary, script(sql));

        String printed =
                run(
                        0,
                        Stream.concat(arguments.stream(), Stream.of(options))
                                .toArray(String[]::new));

        assertThat(Commands.files(data)).isEqualTo(before);
        assertThat(temporary.toFile().list()).noneMatch(name -> name.matches("flink-gpu-\\d+"));
        return printed;
    }

    private String script(String sql) throws IOException {
        return Files.writeString(
                        work.resolve("script.sql"),
                        sql.replace("DATA/", data + "/")
                                .replace(
                                        "JARS",
                                        Path.of("target/job-libraries")
                                                .toAbsolutePath()
                                                .toString()))
                .toString();
    }
}

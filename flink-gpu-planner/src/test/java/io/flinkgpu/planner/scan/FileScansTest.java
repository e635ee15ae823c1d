package io.flinkgpu.planner.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.runtime.expression.Expression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalTableSourceScan;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileScansTest {
    @TempDir static Path folder;
    private static TableEnvironment tables;

    @BeforeAll
    static void writeTable() throws Exception {
        tables = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        tables.getConfig().set("table.gpu.enabled", "false").set("parallelism.default", "1");
        tables.executeSql(
                "CREATE TABLE t (k STRING, size BIGINT METADATA FROM 'file.size' VIRTUAL, id INT, tags ARRAY<INT>)"
                        + " PARTITIONED BY (k) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '"
                        + folder.resolve("t")
                        + "')");
        tables.executeSql(
                        "INSERT INTO t VALUES ('a', 1, ARRAY[1]), ('a', 2, ARRAY[2]), ('b', 30, ARRAY[3])")
                .await();
        tables.executeSql(
                "CREATE TABLE numbers (id INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1')");
        tables.executeSql(
                "CREATE TABLE variants (parts ARRAY<VARIANT>) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '"
                        + folder.resolve("flat")
                        + "')");
        tables.executeSql(
                "CREATE TABLE flat (id INT) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '"
                        + folder.resolve("flat")
                        + "')");
    }

    @Test
    void tellsStoredColumnsFromPartitionsAndMetadata() {
        BatchPhysicalTableSourceScan scan = scan("SELECT size, id, k FROM t");
        assertThat(FileScans.unsupportedReason(scan)).isEmpty();
        assertThat(FileScans.columns(scan))
                .extracting(
                        column ->
                                column.name()
                                        + " "
                                        + column.type().getTypeRoot()
                                        + " "
                                        + column.origin())
                .containsExactlyInAnyOrder(
                        "id INTEGER FILE", "k VARCHAR PARTITION", "file.size BIGINT METADATA");
    }

    @Test
    void acceptsScansWithoutStoredColumnsAndWithALimit() {
        assertThat(FileScans.unsupportedReason(scan("SELECT size FROM t"))).isEmpty();
        assertThat(FileScans.unsupportedReason(scan("SELECT COUNT(*) FROM t"))).isEmpty();
        assertThat(FileScans.unsupportedReason(scan("SELECT id FROM t LIMIT 1"))).isEmpty();
    }

    @Test
    void leavesTextWithALimitToFlink() {
        tables.executeSql(
                "CREATE TEMPORARY TABLE lines (id INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"
                        + folder.resolve("lines")
                        + "')");

        assertThat(FileScans.unsupportedReason(scan("SELECT id FROM lines"))).isEmpty();
        assertThat(FileScans.unsupportedReason(scan("SELECT id FROM lines LIMIT 1")))
                .get()
                .asString()
                .contains("LIMIT");
    }

    @Test
    void givesReasons() {
        assertThat(FileScans.unsupportedReason(scan("SELECT * FROM t"))).isEmpty();
        assertThat(FileScans.unsupportedReason(scan("SELECT * FROM variants")))
                .map(Reason::cause)
                .contains(
                        "the column parts has the type ARRAY<VARIANT>, which the plugin does not read from 'parquet' files");
        assertThat(FileScans.unsupportedReason(scan("SELECT * FROM numbers")))
                .contains(Reason.of("the plugin does not read the connector 'datagen'"));
    }

    @Test
    void honoursPrunedPartitionsAndHints() {
        assertThat(folders("SELECT id FROM t")).containsExactly("k=a", "k=b");
        assertThat(folders("SELECT id FROM t WHERE k = 'b'")).containsExactly("k=b");
        assertThat(
                        folders(
                                "SELECT id FROM t /*+ OPTIONS('source.path.regex-pattern' = '.*k=a/.*') */"))
                .containsExactly("k=a");
    }

    @Test
    void theSourceEmitsTheRowGroupsThatMayPass() throws Exception {
        Expression id = new Expression.ColumnReference(0, new IntType());
        Expression small =
                new Expression.Call(
                        "<",
                        List.of(id, new Expression.Literal(10L, new IntType())),
                        new BooleanType());
        assertThat(
                        run(
                                FileScans.plan(
                                        scan("SELECT id FROM t"),
                                        new int[0],
                                        List.of(small),
                                        Usage.WHOLE,
                                        column -> 1,
                                        UUID.randomUUID())))
                .flatExtracting(ScanSplit::parts)
                .extracting(FilePart::rows)
                .containsExactly(2L);
    }

    @Test
    void aCorruptFileFailsTheJobAndNotThePlanner() throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve("flat")).resolve("notes.txt"),
                "This is not Parquet.");
        ScanPlan plan =
                FileScans.plan(
                        scan("SELECT id FROM flat"),
                        new int[] {0},
                        List.of(),
                        Usage.WHOLE,
                        column -> 1,
                        UUID.randomUUID());
        assertThatThrownBy(() -> run(plan))
                .rootCause()
                .hasMessageContainingAll("notes.txt", "not a Parquet file");
    }

    private static List<ScanSplit> run(ScanPlan plan) throws Exception {
        StreamExecutionEnvironment environment =
                StreamExecutionEnvironment.getExecutionEnvironment(
                        Configuration.fromMap(Map.of("execution.runtime-mode", "batch")));
        return environment
                .fromSource(
                        plan.source(), WatermarkStrategy.noWatermarks(), "scan", plan.splitType())
                .executeAndCollect(100);
    }

    private static List<String> folders(String query) {
        return FileTables.parquet(scan(query).tableSourceTable()).orElseThrow().list().stream()
                .map(file -> file.path().getParent().getName())
                .toList();
    }

    private static BatchPhysicalTableSourceScan scan(String query) {
        PlannerBase planner = (PlannerBase) ((TableEnvironmentImpl) tables).getPlanner();
        RelNode node =
                planner.optimize(
                        planner.createRelBuilder()
                                .queryOperation(tables.sqlQuery(query).getQueryOperation())
                                .build());
        while (!(node instanceof BatchPhysicalTableSourceScan)) {
            node = node.getInput(0);
        }
        return (BatchPhysicalTableSourceScan) node;
    }
}

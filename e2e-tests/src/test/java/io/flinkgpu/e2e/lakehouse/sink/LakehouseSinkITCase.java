package io.flinkgpu.e2e.lakehouse.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.lakehouse.sink.Library.Format;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Statements leave a Paimon or Iceberg table with the rows that stock Flink would leave. */
@OnEachEngine
class LakehouseSinkITCase {
    private static final String COLUMNS =
            "(id INT NOT NULL, s STRING, m DECIMAL(20, 2), t TIMESTAMP(6), a ARRAY<INT>, k STRING)";
    private static final String ALL = "SELECT * FROM %s";
    private static final int LAST_ID = SampleRows.COUNT - 1;

    private static final AtomicInteger FAILURES = new AtomicInteger();
    private static volatile CountDownLatch stuck;
    private static volatile CyclicBarrier bothWriting;

    @Parameter private EngineKind engine;
    @TempDir Path folder;
    private Warehouse lake;

    /** Does to the task what its second argument says, when the last row comes. */
    public static final class Trouble extends ScalarFunction {
        private transient boolean firstAttempt;

        @Override
        public void open(FunctionContext context) {
            firstAttempt = context.getTaskInfo().getAttemptNumber() == 0;
        }

        public int eval(Integer id, String kind) throws Exception {
            if (id == LAST_ID && firstAttempt) {
                switch (kind) {
                    case "fail" -> {
                        FAILURES.incrementAndGet();
                        throw new IllegalStateException("The test says so");
                    }
                    case "meet" -> bothWriting.await(1, TimeUnit.MINUTES);
                    default -> {
                        stuck.countDown();
                        new CountDownLatch(1).await();
                    }
                }
            }
            return id;
        }
    }

    @AfterEach
    void checkLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @EnumSource
    void appendsAndOverwrites(Format format) throws Exception {
        create(format, COLUMNS);
        String insert = "INSERT INTO %s SELECT * FROM sample";
        assertThat(lake.session.plan(insert.formatted("ours")))
                .startsWith("GpuSink(table=[lake.db.ours]");

        assertThat(lake.write(insert).report().hostEvaluatedRows()).isZero();
        lake.write("INSERT INTO %s (k, id) SELECT k, CAST(COUNT(*) AS INT) FROM sample GROUP BY k");
        lake.assertSameRows(ALL, SampleRows.COUNT + 4);
        lake.assertNoStrayFiles();

        lake.write("INSERT OVERWRITE %1$s SELECT * FROM %1$s WHERE id < 10");
        lake.write("INSERT INTO %s SELECT * FROM sample WHERE id < 0");
        lake.assertSameRows(ALL, 10);
        assertThat(lake.open("ours").snapshots()).isEqualTo(lake.open("stock").snapshots());
    }

    /** Iceberg replaces only the partitions that get rows, and Paimon does so by default. */
    @ParameterizedTest
    @CsvSource({
        "ICEBERG, write.distribution-mode, hash, 204",
        "PAIMON, partition.sink-strategy, hash, 204",
        "PAIMON, dynamic-partition-overwrite, false, 2"
    })
    void overwritesPartitions(Format format, String option, String value, int left)
            throws Exception {
        create(
                format,
                "(id INT, k STRING) PARTITIONED BY (k) WITH ('%s' = '%s')"
                        .formatted(option, value));
        String insert = "INSERT INTO %s SELECT * FROM sample";
        assertThat(lake.session.plan(insert.formatted("ours")).contains("distribution=[hash[k]]"))
                .isEqualTo(value.equals("hash"));

        lake.write(insert);
        lake.write("INSERT OVERWRITE %s PARTITION (k = 'k/0') SELECT id FROM sample WHERE id < 2");
        lake.assertSameRows(ALL, 1402);
        lake.write("INSERT OVERWRITE %s SELECT * FROM sample WHERE id IN (1, 2)");
        lake.assertSameRows(ALL, left);
    }

    @ParameterizedTest
    @EnumSource
    void createsATableFromAQuery(Format format) throws Exception {
        create(format, COLUMNS);
        Warehouse.TABLES.forEach(table -> lake.session.execute("DROP TABLE " + table));

        lake.write(
                "CREATE TABLE %s AS SELECT *, CAST(id AS SMALLINT) AS h, CAST(t AS TIMESTAMP(3)) AS t3, 'x' AS c FROM sample");

        lake.assertSameRows(ALL, SampleRows.COUNT);
    }

    @ParameterizedTest
    @EnumSource
    void twoInsertsOfOneJobBothLand(Format format) throws Exception {
        create(format, COLUMNS);

        lake.write(
                "EXECUTE STATEMENT SET BEGIN INSERT INTO %1$s SELECT * FROM sample; INSERT INTO %1$s SELECT * FROM sample WHERE id < 10; END");

        lake.assertSameRows(ALL, SampleRows.COUNT + 10);
        lake.assertNoStrayFiles();
    }

    @Test
    void writesToABranchOfIceberg() throws Exception {
        create(Format.ICEBERG, COLUMNS);

        lake.write("INSERT INTO %s /*+ OPTIONS('branch' = 'audit') */ SELECT * FROM sample");

        assertThat(lake.open("ours").files()).isEmpty();
        lake.assertSameRows(
                "SELECT * FROM %s /*+ OPTIONS('branch' = 'audit') */", SampleRows.COUNT);
    }

    @Test
    void writesToABranchOfPaimon() throws Exception {
        create(Format.PAIMON, COLUMNS);
        Warehouse.TABLES.forEach(
                table -> ((PaimonLibrary) lake.open(table)).table.createBranch("audit"));

        lake.write("INSERT INTO `%s$branch_audit` SELECT * FROM sample");

        assertThat(lake.open("ours").files()).isEmpty();
        lake.assertSameRows("SELECT * FROM `%s$branch_audit`", SampleRows.COUNT);
    }

    @ParameterizedTest
    @EnumSource
    void enforcesNotNull(Format format) throws Exception {
        create(format, "(id INT NOT NULL, k STRING)");
        String insert = "INSERT INTO %s SELECT NULLIF(id, 7), k FROM sample";

        assertThatThrownBy(() -> lake.writeOurs(insert.formatted("ours")))
                .extracting(Failures::messages)
                .asString()
                .contains(
                        "Column 'id' is NOT NULL, however, a null value is being written into it");
        lake.session.set("table.exec.sink.not-null-enforcer", "DROP");
        lake.write(insert);

        lake.assertSameRows(ALL, SampleRows.COUNT - 1);
        lake.assertNoStrayFiles();
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatRunsTwiceAddsItsRowsOnce(Format format) throws Exception {
        createForTrouble(format);
        lake.session
                .set("restart-strategy.type", "fixed-delay")
                .set("restart-strategy.fixed-delay.delay", "1 ms");
        FAILURES.set(0);

        lake.writeOurs(troubledInsert("fail"));

        assertThat(FAILURES).hasValue(1);
        assertThat(lake.open("ours").snapshots()).isOne();
        assertEachIdComes(1);
        lake.assertNoStrayFiles();
    }

    @ParameterizedTest
    @EnumSource
    void aJobThatIsCancelledLeavesTheTableAsItWas(Format format) throws Exception {
        createForTrouble(format);
        lake.writeOurs("INSERT INTO ours SELECT * FROM sample");
        stuck = new CountDownLatch(1);

        JobClient job =
                lake.session
                        .environment()
                        .executeSql(troubledInsert("hang").replace("INTO", "OVERWRITE"))
                        .getJobClient()
                        .orElseThrow();
        assertThat(stuck.await(1, TimeUnit.MINUTES)).isTrue();
        job.cancel().get();
        CommonTestUtils.waitUntilCondition(() -> job.getJobStatus().get() == JobStatus.CANCELED);

        assertThat(lake.open("ours").snapshots()).isOne();
        assertEachIdComes(1);
    }

    @ParameterizedTest
    @EnumSource
    void twoJobsThatAppendAtOnceBothLand(Format format) throws Exception {
        createForTrouble(format);
        bothWriting = new CyclicBarrier(2);

        TableResult first = lake.session.environment().executeSql(troubledInsert("meet"));
        lake.writeOurs(troubledInsert("meet"));
        first.await();

        assertThat(lake.open("ours").snapshots()).isEqualTo(2);
        assertEachIdComes(2);
        lake.assertNoStrayFiles();
    }

    private void create(Format format, String definition) {
        lake = new Warehouse(format, engine, folder);
        lake.create(definition);
    }

    /** Batches and files are small, so that some are written before the last row comes. */
    private void createForTrouble(Format format) {
        create(
                format,
                "(id INT, s STRING) WITH ('%s' = '2000')".formatted(format.targetSizeOption));
        lake.session.set("table.gpu.batch-size", "8 kb");
        lake.session.environment().createTemporarySystemFunction("trouble", Trouble.class);
    }

    private static String troubledInsert(String kind) {
        return "INSERT INTO ours SELECT trouble(id, '" + kind + "'), s FROM sample";
    }

    private void assertEachIdComes(int times) throws Exception {
        assertThat(
                        lake.session
                                .queryOnStockFlink("SELECT COUNT(id), COUNT(DISTINCT id) FROM ours")
                                .rows())
                .containsExactly(times * SampleRows.COUNT + " | " + SampleRows.COUNT);
    }
}

package io.flinkgpu.e2e.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.HostColumnVectorCore;
import ai.rapids.cudf.Scalar;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.handoff.ArrowHandOff;
import io.flinkgpu.handoff.BatchConsumer;
import io.flinkgpu.handoff.cudf.CudfHandOff;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.util.ValueVectorUtility;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** The Arrow connector and the hand-off API. */
@OnEachEngine
class ArrowITCase {
    private static final String COLUMNS =
            """
        b BOOLEAN, i8 TINYINT, i16 SMALLINT, i32 INT, i64 BIGINT, f FLOAT, d DOUBLE, small DECIMAL(5, 2), wide DECIMAL(30, 3),
        s STRING, bin BYTES, dt DATE, tm TIME(3), ms TIMESTAMP(3), us TIMESTAMP(6), ns TIMESTAMP(9), instant TIMESTAMP_LTZ(3), part STRING
        """;

    /**
     * Each column is NULL in every third row, but for the partition key: Flink lists no NULL
     * partition.
     */
    private static final String ROWS =
            Stream.of(
                            "n = 1",
                            "CAST(-n AS TINYINT)",
                            "CAST(-n AS SMALLINT)",
                            "n",
                            "CAST(n AS BIGINT) * -5000000000",
                            "CAST(n / 2e0 AS FLOAT)",
                            "n / 4e0",
                            "CAST(n * -1.25 AS DECIMAL(5, 2))",
                            "CAST(n * CAST('-12345678901234567890123.456' AS DECIMAL(26, 3)) AS DECIMAL(30, 3))",
                            "REPEAT('é', n - 1)",
                            "CAST(x'00ff' AS BYTES)",
                            "DATE '1969-12-31'",
                            "TIME '23:59:59'",
                            "TIMESTAMP '9999-12-31 23:59:59.999'",
                            "TIMESTAMP '1000-01-02 03:04:05.123456'",
                            "TIMESTAMP '1969-12-31 23:59:59.999999999'",
                            "TO_TIMESTAMP_LTZ(1001, 3)")
                    .map(value -> "CASE WHEN MOD(n, 3) <> 0 THEN " + value + " END")
                    .collect(
                            Collectors.joining(
                                    ", ",
                                    "SELECT ",
                                    ", IF(n < 5, 'p', 'q') FROM (VALUES 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) AS t (n)"));

    private static final String NESTED_ROWS =
            """
            SELECT n,
              CASE WHEN n <> 2 THEN ARRAY[n, NULLIF(n, 1)] END AS a,
              CASE WHEN n <> 3 THEN CAST(ROW(n = 1, ARRAY[CAST(n AS DECIMAL(5, 1))]) AS ROW<b BOOLEAN, m ARRAY<DECIMAL(5, 1)>>) END AS r,
              CASE WHEN n <> 1 THEN MAP[REPEAT('k', n), NULLIF(n, 2)] END AS m
            FROM (VALUES 1, 2, 3) AS t (n)""";

    @TempDir Path folder;
    @Parameter private EngineKind engine;
    Session session;

    @BeforeEach
    void open() {
        session = new Session(Cluster.GPU_SHUFFLE, engine, 2);
    }

    @AfterEach
    void checkLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @Test
    void filesWrittenWithAndWithoutThePluginReadAlikeWithAndWithoutIt() throws Exception {
        for (String table : List.of("stock", "copied")) {
            session.execute(
                    "CREATE TABLE %s (%s) PARTITIONED BY (part) WITH ('connector' = 'arrow', 'path' = '%s')"
                            .formatted(table, COLUMNS, folder.resolve(table)));
        }
        List<String> expected = session.queryOnStockFlink(ROWS).sortedRows();
        session.set("table.gpu.enabled", "false")
                .execute("INSERT INTO stock " + ROWS)
                .set("table.gpu.enabled", "true");
        String copy = "INSERT OVERWRITE copied SELECT * FROM stock";
        assertThat(session.plan(copy))
                .contains("GpuScan", "GpuSink", "on Flink: 0. Conversions: 0.");
        session.execute(copy).execute(copy);

        assertThat(session.queryOnStockFlink("SELECT * FROM copied").sortedRows())
                .hasSize(10)
                .isEqualTo(expected);
        assertThat(session.queryOnEngine("SELECT * FROM copied").sortedRows()).isEqualTo(expected);
        assertThat(
                        session.queryOnEngine(
                                        "SELECT COUNT(*), MAX(i32) FROM copied WHERE part = 'q'")
                                .rows())
                .containsExactly("6 | 10");
        assertThat(session.queryOnEngine("SELECT COUNT(*) FROM copied").rows())
                .containsExactly("10");
    }

    @Test
    void aNullInANotNullColumnIsRefusedAsFlinkRefusesIt() {
        session.execute(
                "CREATE TABLE strict (n INT NOT NULL) WITH ('connector' = 'arrow', 'path' = '%s')"
                        .formatted(folder));
        assertThat(
                        Failures.messages(
                                catchThrowable(
                                        () ->
                                                session.execute(
                                                        "INSERT INTO strict SELECT NULLIF(n, 2) FROM (VALUES 1, 2) AS t (n)"))))
                .contains("Column 'n' is NOT NULL");
    }

    @Test
    void arrowBatchesHoldTheValuesInOrder() throws Exception {
        Table table =
                session.environment()
                        .sqlQuery(
                                "SELECT * FROM ("
                                        + ROWS
                                        + ") AS t ("
                                        + COLUMNS.replaceAll(" [A-Z_]+(\\([\\d, ]+\\))?", "")
                                        + ") WHERE part = 'p' AND (i32 IS NULL OR i32 < 3) ORDER BY i32 DESC");

        assertThat(gathered(ArrowHandOff.execute(table, new ArrowLines())))
                .containsExactly(
                        "[false, -2, -2, 2, -10000000000, 1.0, 0.5, -2.50, -24691357802469135780246.912, é, [0, -1], -1, 1970-01-01T23:59:59, 9999-12-31T23:59:59.999, 1000-01-02T03:04:05.123456, 1969-12-31T23:59:59.999999999, 1001, p]",
                        "[true, -1, -1, 1, -5000000000, 0.5, 0.25, -1.25, -12345678901234567890123.456, , [0, -1], -1, 1970-01-01T23:59:59, 9999-12-31T23:59:59.999, 1000-01-02T03:04:05.123456, 1969-12-31T23:59:59.999999999, 1001, p]",
                        "[" + "null, ".repeat(17) + "p]");
    }

    @Test
    void arrowBatchesHoldListsStructsAndMaps() throws Exception {
        Table table = session.environment().sqlQuery(NESTED_ROWS + " ORDER BY n");

        assertThat(gathered(ArrowHandOff.execute(table, new ArrowLines())))
                .map(line -> line.replace("\"", ""))
                .containsExactly(
                        "[1, [1,null], {b:true,m:[1.0]}, null]",
                        "[2, null, {b:false,m:[2.0]}, [{key:kk}]]",
                        "[3, [3,3], null, [{key:kkk,value:3}]]");
    }

    @Test
    void filesHoldRowsArraysAndMaps() throws Exception {
        session.execute(
                "CREATE TABLE trees (n INT, a ARRAY<INT>, r ROW<b BOOLEAN, m ARRAY<DECIMAL(5, 1)>>, m MAP<STRING, INT>) WITH ('connector' = 'arrow', 'path' = '%s')"
                        .formatted(folder));
        List<String> expected = session.queryOnStockFlink(NESTED_ROWS).sortedRows();
        String insert = "INSERT INTO trees " + NESTED_ROWS;
        assertThat(session.plan(insert)).contains("GpuSink");
        assertThat(session.plan("SELECT * FROM trees")).contains("GpuScan");

        session.execute(insert);

        assertThat(session.queryOnStockFlink("SELECT * FROM trees").sortedRows())
                .isEqualTo(expected);
        assertThat(session.queryOnEngine("SELECT * FROM trees").sortedRows()).isEqualTo(expected);
        assertThat(session.queryOnEngine("SELECT r.m[1] FROM trees").sortedRows())
                .isEqualTo(session.queryOnStockFlink("SELECT r.m[1] FROM trees").sortedRows());
    }

    @Test
    void aNullKeyIsRefused() {
        Table table = session.environment().sqlQuery("SELECT MAP[CAST(NULL AS STRING), 1] AS m");

        assertThat(
                        Failures.messages(
                                catchThrowable(
                                        () -> ArrowHandOff.execute(table, batch -> {}).await())))
                .contains("The column m holds a map with a NULL key");
    }

    @Test
    void aHandOffTakesManyBatchesFromFlinksOperatorsToo() throws Exception {
        Session shop =
                Shop.session(Cluster.GPU_SHUFFLE, engine)
                        .set("table.gpu.placement", "cost")
                        .set("table.gpu.disabled", "scan,calc")
                        .set("table.gpu.batch-size", "4kb");
        List<String> expected =
                shop.queryOnStockFlink("SELECT id FROM sales").rows().stream()
                        .map(id -> "[" + id + "]")
                        .sorted()
                        .toList();

        assertThat(
                        gathered(
                                        ArrowHandOff.execute(
                                                shop.environment().sqlQuery("SELECT id FROM sales"),
                                                new ArrowLines()))
                                .stream()
                                .sorted()
                                .toList())
                .isEqualTo(expected);
    }

    @Test
    void aConsumersFailureFailsTheJob() {
        Table table = session.environment().sqlQuery("SELECT 1");
        assertThat(
                        Failures.messages(
                                catchThrowable(
                                        () ->
                                                ArrowHandOff.execute(
                                                                table,
                                                                batch -> {
                                                                    throw new IOException(
                                                                            "no, thanks");
                                                                })
                                                        .await())))
                .contains("no, thanks");
    }

    @Test
    void deviceTablesNeedAGpu() {
        assumeTrue(engine == EngineKind.HOST);
        Table table = session.environment().sqlQuery("SELECT 1");
        assertThat(
                        Failures.messages(
                                catchThrowable(
                                        () -> CudfHandOff.execute(table, batch -> {}).await())))
                .contains("needs a GPU");
    }

    @Test
    void aLargeBatchBecomesSeveralRecordBatches() throws Exception {
        assumeTrue(engine == EngineKind.HOST);
        session.set("table.gpu.batch-size", "64mb")
                .set("parallelism.default", "1")
                .execute(
                        "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '100', 'number-of-rows' = '100')")
                .execute(
                        "CREATE TABLE large_rows (n INT, s STRING) WITH ('connector' = 'arrow', 'path' = '%s')"
                                .formatted(folder))
                .execute("INSERT INTO large_rows SELECT n, REPEAT('x', 10000 * n) FROM numbers");
        assertThat(
                        session.queryOnEngine("SELECT SUM(n), SUM(CHAR_LENGTH(s)) FROM large_rows")
                                .rows())
                .containsExactly("5050 | 50500000");
    }

    @Test
    void aConsumerThatFailsEvenToCloseCostsOnlyItsJob() throws Exception {
        assumeTrue(engine == EngineKind.HOST);
        TableResult result =
                ArrowHandOff.execute(session.environment().sqlQuery("SELECT 1"), new Broken());

        assertThat(Failures.messages(catchThrowable(result::await))).contains("cannot accept");
        assertThat(session.queryOnEngine("SELECT 2").rows()).containsExactly("2");
    }

    private static final class Broken implements BatchConsumer<VectorSchemaRoot> {
        private static final long serialVersionUID = 1L;

        @Override
        public void accept(VectorSchemaRoot batch) {
            throw new IllegalStateException("cannot accept");
        }

        @Override
        public void close() {
            throw new IllegalStateException("cannot close");
        }
    }

    @Test
    void mistakesGetAReason() {
        assumeTrue(engine == EngineKind.HOST);
        assertThatThrownBy(
                        () ->
                                ArrowHandOff.execute(
                                        session.environment()
                                                .sqlQuery("SELECT ARRAY[INTERVAL '1' DAY] AS a"),
                                        batch -> {}))
                .hasMessageContaining("The column a has the type ARRAY");
        session.set("table.gpu.enabled", "false");
        assertThat(
                        Failures.messages(
                                catchThrowable(
                                        () ->
                                                ArrowHandOff.execute(
                                                        session.environment().sqlQuery("SELECT 1"),
                                                        batch -> {}))))
                .contains("needs the plugin");
        session.execute(
                "CREATE TABLE late (ns TIMESTAMP(9)) WITH ('connector' = 'arrow', 'path' = '%s')"
                        .formatted(folder));
        assertThat(
                        Failures.messages(
                                catchThrowable(
                                        () ->
                                                session.execute(
                                                        "INSERT INTO late VALUES TIMESTAMP '2300-01-01 00:00:00'"))))
                .contains("from 1677 to 2262");
    }

    @Test
    void deviceTablesHoldListsAndStructs() throws Exception {
        assumeTrue(engine == EngineKind.CUDF);
        Table table = session.environment().sqlQuery(NESTED_ROWS + " ORDER BY n");

        assertThat(gathered(CudfHandOff.execute(table, new DeviceLines())))
                .containsExactly(
                        "[1, [1, null], [true, [1.0]], null]",
                        "[2, null, [false, [2.0]], [[kk, null]]]",
                        "[3, [3, 3], null, [[kkk, 3]]]");
    }

    @Test
    void deviceTablesHoldTimestampsIn128Bits() throws Exception {
        assumeTrue(engine == EngineKind.CUDF);
        Table table =
                session.environment()
                        .sqlQuery(
                                "SELECT * FROM (VALUES (TIMESTAMP '1969-12-31 23:59:59', TIMESTAMP '9999-01-01 00:00:00'))");

        assertThat(gathered(CudfHandOff.execute(table, new DeviceLines())))
                .containsExactly("[-1000000000, 253370764800000000000]");
    }

    @Test
    void deviceTablesHoldTheRows() throws Exception {
        assumeTrue(engine == EngineKind.CUDF);
        Table table =
                Shop.session(Cluster.GPU_SHUFFLE, EngineKind.CUDF)
                        .environment()
                        .sqlQuery("SELECT CAST(1 AS BIGINT) + MOD(id, 2) FROM sales");
        assertThat(
                        gathered(CudfHandOff.execute(table, new DeviceSums())).stream()
                                .mapToLong(Long::parseLong)
                                .sum())
                .isEqualTo(9000);
    }

    static List<String> gathered(TableResult result) throws Exception {
        return result.getJobClient()
                .orElseThrow()
                .getJobExecutionResult()
                .get()
                .getAccumulatorResult("lines");
    }

    /** Reports only at the end, so that every call is needed. */
    private abstract static class Lines<T> implements BatchConsumer<T> {
        final ArrayList<String> lines = new ArrayList<>();
        private final ListAccumulator<String> reported = new ListAccumulator<>();

        @Override
        public void open(RuntimeContext task) {
            task.addAccumulator("lines", reported);
        }

        @Override
        public void finish() {
            lines.forEach(reported::add);
        }
    }

    private static final class ArrowLines extends Lines<VectorSchemaRoot> {
        @Override
        public void accept(VectorSchemaRoot batch) {
            for (FieldVector vector : batch.getFieldVectors()) {
                // Arrow's check of types refuses every map, but not its entries.
                ValueVectorUtility.validateFull(
                        vector instanceof MapVector map ? map.getDataVector() : vector);
            }
            IntStream.range(0, batch.getRowCount())
                    .forEach(
                            row ->
                                    lines.add(
                                            Arrays.deepToString(
                                                    batch.getFieldVectors().stream()
                                                            .map(vector -> vector.getObject(row))
                                                            .toArray())));
        }
    }

    private static final class DeviceLines extends Lines<ai.rapids.cudf.Table> {
        @Override
        public void accept(ai.rapids.cudf.Table batch) {
            for (int row = 0; row < batch.getRowCount(); row++) {
                List<Object> values = new ArrayList<>();
                for (int i = 0; i < batch.getNumberOfColumns(); i++) {
                    try (HostColumnVector column = batch.getColumn(i).copyToHost()) {
                        values.add(value(column, row));
                    }
                }
                lines.add(values.toString());
            }
        }

        private static Object value(HostColumnVectorCore column, int row) {
            if (column.isNull(row)) {
                return null;
            }
            return switch (column.getType().getTypeId()) {
                case LIST ->
                        IntStream.range(
                                        (int) column.getStartListOffset(row),
                                        (int) column.getEndListOffset(row))
                                .mapToObj(element -> value(column.getChildColumnView(0), element))
                                .toList();
                case STRUCT ->
                        IntStream.range(0, column.getNumChildren())
                                .mapToObj(field -> value(column.getChildColumnView(field), row))
                                .toList();
                case BOOL8 -> column.getBoolean(row);
                case DECIMAL64, DECIMAL128 -> column.getBigDecimal(row);
                case STRING -> column.getJavaString(row);
                default -> column.getInt(row);
            };
        }
    }

    private static final class DeviceSums extends Lines<ai.rapids.cudf.Table> {
        @Override
        public void accept(ai.rapids.cudf.Table batch) {
            try (Scalar sum = batch.getColumn(0).sum(DType.INT64)) {
                lines.add(String.valueOf(sum.getLong()));
            }
        }
    }
}

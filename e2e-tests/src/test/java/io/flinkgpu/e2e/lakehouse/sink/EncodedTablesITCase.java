package io.flinkgpu.e2e.lakehouse.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.lakehouse.sink.Library.Format;
import io.flinkgpu.lakehouse.sink.TableSink;
import io.flinkgpu.lakehouse.sink.TargetTable;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.Row;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Files of encoded row groups hold what the connector's own do, and their statistics skip no row.
 * The host engine has no encoder, so these tests drive the end of a stage themselves, and give it a
 * {@link StandInEncoder} there.
 */
@OnEachEngine
class EncodedTablesITCase {
    private static final String RISING =
            "i INT, t TINYINT, h SMALLINT, l BIGINT, f FLOAT, x DOUBLE, s STRING, m5 DECIMAL(5, 2), m18 DECIMAL(18, 4), m25 DECIMAL(25, 10), d DATE, tm TIME, t3 TIMESTAMP(3), t6 TIMESTAMP(6), lt TIMESTAMP_LTZ(6)";
    private static final String ALL_TYPES =
            "(id INT NOT NULL, "
                    + RISING
                    + ", b BOOLEAN, y BYTES, nan DOUBLE, zero DOUBLE, from_zero DOUBLE, t9 TIMESTAMP(9), nothing STRING,"
                    + " r ROW<i INT NOT NULL, s STRING, t TIMESTAMP(6)>, a ARRAY<DECIMAL(38, 10)>, m MAP<STRING, TIMESTAMP(6)>)";

    /**
     * The columns for which an encoder gives no bounds, and of which Paimon then learns nothing.
     */
    private static final Set<String> UNBOUNDED = Set.of("y", "nan", "zero");

    private static final int BATCH_ROWS = 250;

    @Parameter private EngineKind engine;
    @TempDir Path folder;
    private Warehouse lake;
    private TestContext context;

    /** Is chained to the committer, so the first attempt at that task fails after its commit. */
    private static final class FailsOnClosing<R> extends RichFilterFunction<R> {
        private static final long serialVersionUID = 1L;
        private static final AtomicInteger ATTEMPTS = new AtomicInteger();

        @Override
        public boolean filter(R result) {
            return true;
        }

        @Override
        public void close() {
            if (ATTEMPTS.incrementAndGet() == 1) {
                throw new IllegalStateException("The test says so");
            }
        }
    }

    @AfterEach
    void checkLeaks() throws InterruptedException {
        Session.assertNoLeaks();
        if (context != null) {
            context.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void storesEveryTypeWithTheConnectorsSchemaAndStatistics(Format format) throws Exception {
        create(format, ALL_TYPES + " WITH ('format-version' = '3')");

        writeSample();

        lake.assertSameRows("SELECT * FROM %s", SampleRows.COUNT);
        assertSameFiles();
        Path ours = lake.open("ours").files().get(0).path();
        try (ParquetFileReader actual = ParquetFileReader.open(new LocalInputFile(ours));
                ParquetFileReader expected =
                        ParquetFileReader.open(
                                new LocalInputFile(lake.open("stock").files().get(0).path()))) {
            assertThat(actual.getRowGroups()).hasSizeGreaterThan(1);
            assertThat(actual.getFileMetaData().getSchema().toString())
                    .isEqualTo(expected.getFileMetaData().getSchema().toString());
        }
        assertSameIds(List.of("nan", "zero", "y", "b", "t9"));
        // Paimon takes these from the manifest, if that has them.
        lake.assertSameRows("SELECT MIN(from_zero), MAX(f) FROM %s", 1);
        assertThat(lake.session.queryOnStockFlink("SELECT MIN(nan), MAX(zero) FROM ours").rows())
                .containsExactly("0.0 | 1998.0");
    }

    @ParameterizedTest
    @EnumSource
    void filesAreNearTheTargetSizeAndFiltersSkipThem(Format format) throws Exception {
        int target = 30_000;
        create(
                format,
                "(id INT NOT NULL, %s) WITH ('%s' = '%d')"
                        .formatted(RISING, format.targetSizeOption, target));

        writeSample();

        Library ours = lake.open("ours");
        List<Library.File> files = ours.files();
        assertThat(files).hasSizeGreaterThan(2);
        assertThat(files.subList(0, files.size() - 1))
                .allSatisfy(
                        file ->
                                assertThat(file.bytes())
                                        .isBetween(target * 9L / 10, target * 3L / 2));
        List<String> columns = lake.rowType().getFieldNames();
        assertSameIds(columns);
        for (String column : columns) {
            assertThat(ours.filter(column, Library.Test.EQUAL, 0).files()).as(column).isOne();
        }
        lake.assertSameRows(
                "SELECT * FROM %s WHERE s > '01500' AND m18 > 0 AND m25 > 0 AND t6 > TIMESTAMP '1970-01-01 00:00:00' AND d < DATE '1973-01-01' AND x > 0",
                236);
    }

    @ParameterizedTest
    @EnumSource
    void sortsRowsIntoPartitionsAndKeepsTheirOrder(Format format) throws Exception {
        create(format, "(id INT, b BOOLEAN, s STRING, k STRING) PARTITIONED BY (k, b)");
        context.failAllocations(1, 0.1);

        writeSample();

        assertSameFiles();
        String onePartition = "SELECT id FROM %s WHERE k = 'k/1' AND b";
        assertThat(lake.session.queryOnStockFlink(onePartition.formatted("ours")).rows())
                .hasSize(400)
                .isEqualTo(lake.session.queryOnStockFlink(onePartition.formatted("stock")).rows());
    }

    @Test
    void followsIcebergsTransformsAndMetricsModes() throws Exception {
        create(
                Format.ICEBERG,
                "(id INT, l BIGINT, t6 TIMESTAMP(6), s STRING, `a b` INT, r ROW<x INT, b BOOLEAN>) WITH ('write.metadata.metrics.column.l' = 'none', 'write.metadata.metrics.column.s' = 'truncate(2)', 'write.parquet.compression-codec' = 'snappy')");
        for (String table : Warehouse.TABLES) {
            ((IcebergLibrary) lake.open(table))
                    .table
                    .updateSpec()
                    .addField(Expressions.day("t6"))
                    .addField(Expressions.bucket("l", 2))
                    .addField(Expressions.truncate("s", 2))
                    .addField("r.b")
                    .commit();
        }

        writeSample();

        assertSameFiles();
        lake.assertSameRows("SELECT * FROM %s", SampleRows.COUNT);
    }

    /** Version 1 keeps a removed partition field in its spec, with the id of the lost column. */
    @Test
    void writesAnIcebergTableWhosePartitionColumnIsGone() throws Exception {
        create(
                Format.ICEBERG,
                "(id INT, k STRING) PARTITIONED BY (k) WITH ('format-version' = '1')");
        for (String name : Warehouse.TABLES) {
            Table table = ((IcebergLibrary) lake.open(name)).table;
            table.updateSpec().removeField("k").commit();
            table.updateSchema().deleteColumn("k").commit();
        }
        lake.createSample(lake.rowType(), SampleRows.of(lake.rowType()));

        writeSample();

        assertSameFiles();
        assertSameIds(List.of("id"));
    }

    @ParameterizedTest
    @CsvSource({"ICEBERG, write.parquet.compression-codec", "PAIMON, file.compression"})
    void takesFieldIdsFromAnAlteredTable(Format format, String codecOption) throws Exception {
        create(
                format,
                "(id INT, gone INT, s STRING) WITH ('%s' = 'uncompressed')".formatted(codecOption));
        for (String table : Warehouse.TABLES) {
            lake.session
                    .execute("ALTER TABLE " + table + " DROP gone")
                    .execute("ALTER TABLE " + table + " ADD m25 DECIMAL(25, 2)");
        }
        lake.createSample(lake.rowType(), SampleRows.of(lake.rowType()));

        writeSample();

        assertSameFiles();
        for (String table : Warehouse.TABLES) {
            lake.session.execute("ALTER TABLE " + table + " RENAME s TO renamed");
        }
        lake.assertSameRows("SELECT * FROM %s WHERE renamed IS NOT NULL", 1800);
    }

    @ParameterizedTest
    @EnumSource
    void declinedRowsFollowThroughTheConnectorsWriter(Format format) throws Exception {
        create(format, "(id INT NOT NULL, k STRING NOT NULL, s STRING) PARTITIONED BY (k)");
        List<Row> rows = SampleRows.of(lake.rowType());
        rows.get(1000).setField(0, null);
        rows.get(1500).setField(1, null);

        commit(sink(), rows, false);

        assertThat(lake.open("ours").files()).hasSizeBetween(3, 4);
        lake.assertNoStrayFiles();
        assertThat(lake.session.queryOnStockFlink("SELECT id FROM ours WHERE k = 'k/1'").rows())
                .isEqualTo(
                        IntStream.range(0, SampleRows.COUNT)
                                .filter(id -> id % 3 == 1 && id != 1000)
                                .mapToObj(String::valueOf)
                                .toList());
        assertThat(lake.open("ours").files().stream().mapToLong(Library.File::rows).sum())
                .isEqualTo(SampleRows.COUNT - 2);
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatFailsDeletesItsFiles(Format format) throws Exception {
        create(
                format,
                "(id INT, %s) WITH ('%s' = '20000')".formatted(RISING, format.targetSizeOption));

        try (Terminal writer = open(sink(), result -> {})) {
            write(writer, SampleRows.of(lake.rowType()));
            assertThat(format.folder(lake.folder, "ours"))
                    .isDirectoryRecursivelyContaining("glob:**.parquet");
        }

        assertThat(lake.open("ours").snapshots()).isZero();
        lake.assertNoStrayFiles();
    }

    @ParameterizedTest
    @EnumSource
    void aCommitterThatRunsTwiceCommitsOnce(Format format) throws Exception {
        create(format, "(id INT)");
        lake.session
                .streams()
                .configure(
                        Configuration.fromMap(
                                Map.of(
                                        "restart-strategy.type",
                                        "fixed-delay",
                                        "restart-strategy.fixed-delay.delay",
                                        "1 ms")));
        FailsOnClosing.ATTEMPTS.set(0);

        commit(sink(), SampleRows.of(lake.rowType()), true);

        assertThat(FailsOnClosing.ATTEMPTS).hasValue(2);
        assertThat(lake.open("ours").snapshots()).isOne();
        lake.assertNoStrayFiles();
    }

    private void create(Format format, String definition) {
        long batchBytes = 40_000;
        context =
                engine == EngineKind.CUDF
                        ? TestContext.cudf(batchBytes)
                        : TestContext.of(new HostEngine(1L << 30), batchBytes);
        lake = new Warehouse(format, engine, folder.resolve("warehouse"));
        lake.create(definition);
    }

    private void writeSample() throws Exception {
        lake.session.queryOnStockFlink("INSERT INTO stock SELECT * FROM sample");
        commit(sink(), SampleRows.of(lake.rowType()), false);
        assertThat(context.hostEvaluatedRows()).as("declined rows; the log says why").isZero();
        lake.assertNoStrayFiles();
    }

    /** It drops the rows that have a NULL where they may not. */
    private TableSink<?> sink() {
        ObjectIdentifier name = ObjectIdentifier.of("lake", "db", "ours");
        ContextResolvedTable table =
                ((TableEnvironmentInternal) lake.session.environment())
                        .getCatalogManager()
                        .getTableOrError(name);
        DynamicTableSink connectors =
                FactoryUtil.createDynamicTableSink(
                        (DynamicTableSinkFactory)
                                table.getCatalog().orElseThrow().getFactory().orElseThrow(),
                        name,
                        table.getResolvedTable(),
                        Map.of(),
                        new Configuration(),
                        getClass().getClassLoader(),
                        false);
        TargetTable<?> target =
                TableSink.describe(
                        connectors, table.getResolvedSchema(), getClass().getClassLoader());
        return new TableSink<>(
                "ours",
                target,
                ConstraintEnforcerExecutor.create(
                                lake.rowType(),
                                ExecutionConfigOptions.NotNullEnforcer.DROP,
                                ExecutionConfigOptions.TypeLengthEnforcer.IGNORE,
                                ExecutionConfigOptions.NestedEnforcer.IGNORE)
                        .orElse(null),
                getClass().getClassLoader());
    }

    private <R> void commit(TableSink<R> sink, List<Row> rows, boolean failsOnce) throws Exception {
        List<R> results = new ArrayList<>();
        try (Terminal writer = open(sink, results::add)) {
            write(writer, rows);
            writer.finish();
        }
        DataStream<R> stream = lake.session.streams().fromData(results, sink.recordType());
        sink.commit(failsOnce ? stream.filter(new FailsOnClosing<>()).setParallelism(1) : stream);
        lake.session.streams().execute();
    }

    private void write(Terminal writer, List<Row> rows) {
        List<LogicalType> types = lake.rowType().getChildren();
        for (int from = 0; from < rows.size(); from += BATCH_ROWS) {
            List<List<Object>> batch =
                    rows.subList(from, from + BATCH_ROWS).stream()
                            .map(
                                    row ->
                                            IntStream.range(0, row.getArity())
                                                    .mapToObj(row::getField)
                                                    .toList())
                            .toList();
            writer.write(
                    context.memory().retry(() -> TestBatches.of(context.engine(), types, batch)));
        }
    }

    private <R> Terminal open(TableSink<R> sink, Consumer<R> output) {
        return engine == EngineKind.CUDF
                ? sink.terminal().create(context, output)
                : sink.terminal()
                        .create(
                                context,
                                new StandInEncoder(
                                        lake.open("ours"),
                                        lake.rowType(),
                                        context.engine(),
                                        folder.resolve("scratch")),
                                output);
    }

    /** Each partition has one file, of which the two tables' manifests say the same. */
    private void assertSameFiles() throws IOException {
        assertThat(describeFiles("ours"))
                .containsExactlyInAnyOrderElementsOf(describeFiles("stock"));
    }

    private List<String> describeFiles(String table) throws IOException {
        List<String> facts = new ArrayList<>();
        for (Library.File file : lake.open(table).files()) {
            Map<String, String> bounds = new TreeMap<>(file.bounds());
            Map<String, Long> nulls = new TreeMap<>(file.nulls());
            bounds.keySet().removeAll(UNBOUNDED);
            nulls.keySet().removeAll(UNBOUNDED);
            String where =
                    file.partition()
                            + " in "
                            + lake.format
                                    .folder(lake.folder, table)
                                    .relativize(file.path().getParent())
                            + ": ";
            facts.add(where + file.rows() + " rows, with the NULLs " + nulls);
            bounds.forEach((column, range) -> facts.add(where + column + " is " + range));
        }
        return facts;
    }

    /** The library finds the same rows in both tables. */
    private void assertSameIds(List<String> columns) throws IOException {
        Library ours = lake.open("ours");
        Library stock = lake.open("stock");
        for (String column : columns) {
            for (Library.Test test : Library.Test.values()) {
                int id = test == Library.Test.LESS ? 5 : SampleRows.COUNT - 5;
                assertThat(ours.filter(column, test, id).ids())
                        .as("%s %s", column, test)
                        .isEqualTo(stock.filter(column, test, id).ids());
            }
            assertThat(ours.filter(column, Library.Test.EQUAL, 1995).ids()).contains(1995);
        }
    }
}

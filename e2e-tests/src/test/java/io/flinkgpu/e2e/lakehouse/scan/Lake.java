package io.flinkgpu.e2e.lakehouse.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.lakehouse.scan.TableScan;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.StepMetric;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableResult;

/** A catalog whose tables stock Flink writes, and which both read. */
final class Lake {
    private final Session session;
    private final Path warehouse;

    enum Format {
        PAIMON("'type' = 'paimon'", "file.format"),
        ICEBERG("'type' = 'iceberg', 'catalog-type' = 'hadoop'", "write.format.default");

        final String catalogOptions;
        final String fileFormatOption;

        Format(String catalogOptions, String fileFormatOption) {
            this.catalogOptions = catalogOptions;
            this.fileFormatOption = fileFormatOption;
        }
    }

    /** The rows of a query, and how many splits and files the GPU did not decode. */
    record Scan(Outcome outcome, long connectorSplits, long hostDecodedFiles) {
        /** How many rows the query's scans gave. */
        long scannedRows() {
            return outcome.steps().stream()
                    .filter(step -> step.toString().contains("GpuScan"))
                    .mapToLong(step -> step.count(StepMetric.ROWS))
                    .sum();
        }
    }

    Lake(Format format, EngineKind engine, Path warehouse) {
        this(format, engine, warehouse, "'warehouse' = '" + warehouse.toUri() + "'");
    }

    Lake(Format format, EngineKind engine, Path warehouse, String catalogOptions) {
        this.warehouse = warehouse;
        this.session =
                new Session(Cluster.GPU_SHUFFLE, engine, 2)
                        .execute(
                                "CREATE CATALOG lake WITH (%s, %s, 'cache-enabled' = 'false')"
                                        .formatted(format.catalogOptions, catalogOptions))
                        .execute("CREATE DATABASE lake.db")
                        .execute("USE lake.db");
    }

    Session session() {
        return session;
    }

    Path warehouse() {
        return warehouse;
    }

    /** Runs statements on stock Flink. */
    Lake execute(String... statements) {
        session.set("table.gpu.enabled", "false");
        Stream.of(statements).forEach(session::execute);
        session.set("table.gpu.enabled", "true");
        return this;
    }

    /** Makes a view whose column {@code n} counts from 1. */
    Lake withNumbers(int count) {
        return execute(
                "CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'scan.parallelism' = '1', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d', 'number-of-rows' = '%1$d')"
                        .formatted(count));
    }

    /** Checks that the plugin itself reads every file, and finds stock Flink's rows. */
    Scan assertAccelerated(String query) throws Exception {
        Scan scan = assertSameRows(query);
        assertThat(scan.connectorSplits)
                .as("splits that the connector read for %s", query)
                .isZero();
        assertThat(scan.hostDecodedFiles).as("files that the CPU decoded for %s", query).isZero();
        return scan;
    }

    /** Checks that the connector's reader, inside the stage, takes some splits. */
    void assertReadByConnector(String query) throws Exception {
        assertThat(assertSameRows(query).connectorSplits)
                .as("splits that the connector read for %s", query)
                .isPositive();
    }

    void assertStaysOnFlink(String query, String reason) throws Exception {
        assertThat(session.plan(query)).contains(reason).doesNotContain("GpuScan");
        Session.assertSameRows(
                query,
                session.query(query).sortedRows(),
                session.queryOnStockFlink(query).sortedRows());
    }

    /** Checks that a GpuScan, whoever decodes for it, gives stock Flink's rows. */
    Scan assertSameRows(String query) throws Exception {
        Scan scan = run(query);
        Session.assertSameRows(
                query, scan.outcome.sortedRows(), session.queryOnStockFlink(query).sortedRows());
        return scan;
    }

    Scan run(String query) throws Exception {
        TableResult result = session.environment().executeSql(query);
        Outcome outcome = Outcome.of(result);
        assertThat(outcome.steps())
                .as("the steps of %s", query)
                .anyMatch(step -> step.toString().contains("GpuScan"));
        Map<String, Object> counters = result.getJobClient().orElseThrow().getAccumulators().get();
        return new Scan(
                outcome,
                (Long) counters.getOrDefault(TableScan.CONNECTOR_SPLITS, 0L),
                (Long) counters.getOrDefault(HostDecodedFiles.ACCUMULATOR, 0L));
    }
}

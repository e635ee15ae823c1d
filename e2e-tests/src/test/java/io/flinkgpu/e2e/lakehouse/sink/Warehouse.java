package io.flinkgpu.e2e.lakehouse.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/**
 * A catalog with two tables that are declared alike. The plugin writes {@code ours}, and stock
 * Flink writes {@code stock}.
 */
final class Warehouse {
    static final List<String> TABLES = List.of("ours", "stock");

    final Library.Format format;
    final Path folder;
    final Session session;

    Warehouse(Library.Format format, EngineKind engine, Path folder) {
        this.format = format;
        this.folder = folder;
        this.session =
                new Session(Cluster.GPU_SHUFFLE, engine, 2)
                        .execute(
                                "CREATE CATALOG lake WITH (%s, 'warehouse' = '%s', '%s' = 'false')"
                                        .formatted(
                                                format.catalogOptions,
                                                folder.toUri(),
                                                "cache-enabled"))
                        .execute("CREATE DATABASE lake.db")
                        .execute("USE lake.db");
    }

    /** Also makes the view {@code sample}, which has {@link SampleRows} of the tables' type. */
    void create(String definition) {
        TABLES.forEach(table -> session.execute("CREATE TABLE " + table + " " + definition));
        createSample(rowType(), SampleRows.of(rowType()));
    }

    void createSample(RowType type, List<Row> rows) {
        session.environment().dropTemporaryView("sample");
        session.environment()
                .createTemporaryView(
                        "sample",
                        session.streams()
                                .fromData(
                                        rows,
                                        ExternalTypeInfo.of(
                                                TypeConversions.fromLogicalToDataType(type))));
    }

    RowType rowType() {
        return (RowType)
                session.environment()
                        .from("ours")
                        .getResolvedSchema()
                        .toSinkRowDataType()
                        .getLogicalType();
    }

    /** Runs a statement for each table, whose name takes the place of {@code %s}. */
    Outcome write(String statement) throws Exception {
        session.queryOnStockFlink(statement.formatted("stock"));
        return writeOurs(statement.formatted("ours"));
    }

    Outcome writeOurs(String statement) throws Exception {
        Outcome outcome = session.queryOnEngine(statement);
        assertThat(outcome.steps()).anyMatch(step -> step.toString().contains("GpuSink"));
        return outcome;
    }

    /** Stock Flink reads the same rows from both tables, and so does the plugin from its own. */
    void assertSameRows(String query, int count) throws Exception {
        List<String> expected = session.queryOnStockFlink(query.formatted("stock")).sortedRows();
        assertThat(expected).hasSize(count);
        Session.assertSameRows(
                query, session.queryOnStockFlink(query.formatted("ours")).sortedRows(), expected);
        Session.assertSameRows(
                query, session.query(query.formatted("ours")).sortedRows(), expected);
    }

    Library open(String table) {
        return format.open(folder, table);
    }

    /** The data files on disk are just those of the latest snapshot, with its sizes. */
    void assertNoStrayFiles() throws IOException {
        List<Library.File> listed = open("ours").files();
        try (Stream<Path> files = Files.walk(format.folder(folder, "ours"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".parquet")))
                    .containsExactlyInAnyOrderElementsOf(
                            listed.stream().map(Library.File::path).toList());
        }
        assertThat(listed).allSatisfy(file -> assertThat(file.path()).hasSize(file.bytes()));
    }
}

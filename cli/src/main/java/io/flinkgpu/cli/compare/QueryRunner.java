package io.flinkgpu.cli.compare;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.benchmarks.session.SessionOptions;
import io.flinkgpu.cli.compare.rows.RowFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;

/** Runs queries in a session with or without the plugin, and keeps their rows in a folder. */
final class QueryRunner {
    private final TableEnvironmentInternal session;
    private final Path folder;

    QueryRunner(TableEnvironmentInternal session, Path folder) {
        this.session = session;
        this.folder = folder;
    }

    /** Runs it with the session's options as they are. */
    Run withPlugin(QueryOperation query) throws Exception {
        long start = System.nanoTime();
        try {
            TableResultInternal result = session.executeInternal(query);
            RowType type =
                    (RowType) result.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
            RowFile rows;
            try (CloseableIterator<RowData> fetched = result.collectInternal()) {
                rows = RowFile.write(fetched, type, folder);
            } catch (IOException e) {
                throw new IOException(
                        "Cannot keep the rows in %s; give io.tmp.dirs a folder with more room"
                                .formatted(folder),
                        e);
            }
            return new Run.Finished(
                    rows,
                    result.getRowDataToStringConverter(),
                    (System.nanoTime() - start) / 1e9,
                    EngineUse.of(EngineUse.awaitReport(result.getJobClient().orElseThrow())));
        } catch (RuntimeException | ExecutionException | AssertionError e) {
            return new Run.Failed(RootCause.of(e));
        }
    }

    /** Runs a query that the user did not write, and that need not suit the GPU as a whole. */
    Run withPluginAllowingFallback(QueryOperation query) throws Exception {
        return SessionOptions.with(
                session, GpuOptions.FALLBACK, GpuOptions.Fallback.ALLOW, () -> withPlugin(query));
    }

    /**
     * Loads Flink's classes and starts the engine, which the first query would otherwise pay for.
     */
    void warmUp() throws Exception {
        QueryOperation query =
                session.sqlQuery("SELECT n, COUNT(*) FROM (VALUES 1, 2) AS t (n) GROUP BY n")
                        .getQueryOperation();
        SessionOptions.with(
                session,
                GpuOptions.PLACEMENT,
                GpuOptions.Placement.ALWAYS,
                () -> withPluginAllowingFallback(query));
    }

    Run onStockFlink(QueryOperation query) throws Exception {
        return SessionOptions.with(session, GpuOptions.ENABLED, false, () -> withPlugin(query));
    }
}

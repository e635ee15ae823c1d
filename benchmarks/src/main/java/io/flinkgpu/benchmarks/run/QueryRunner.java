package io.flinkgpu.benchmarks.run;

import io.flinkgpu.benchmarks.process.WorkerReport;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * Runs and times a benchmark's queries on one system, such as Flink or DuckDB, which has been
 * started and knows the workload's tables.
 */
@Internal
public interface QueryRunner extends AutoCloseable {
    /** Runs a query to its last row. At the limit it cancels the query and waits for it to stop. */
    Outcome run(String sql, Duration limit) throws InterruptedException;

    /** Sets Flink options for the queries that follow. Other systems ignore them. */
    default void configure(Map<String, String> options) {}

    /** Sets the JVM's and the session's time zone for the queries that follow. DuckDB has none. */
    default void useZone(ZoneId zone) {}

    /** One for each TaskManager that is a process of its own. */
    default List<WorkerReport> workerReports() throws InterruptedException {
        return List.of();
    }

    @Override
    void close();
}

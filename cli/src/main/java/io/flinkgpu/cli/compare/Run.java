package io.flinkgpu.cli.compare;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.cli.compare.rows.RowFile;
import org.apache.flink.table.utils.print.RowDataToStringConverter;

/** One run of a query, with or without the plugin. */
sealed interface Run {
    /**
     * @param seconds from the start of planning to the last row
     */
    record Finished(RowFile rows, RowDataToStringConverter text, double seconds, EngineUse engine)
            implements Run {}

    /** The query could not be planned, or its job failed. */
    record Failed(String reason) implements Run {}
}

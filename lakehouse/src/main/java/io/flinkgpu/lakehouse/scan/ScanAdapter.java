package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.connector.source.DynamicTableSource;

/** What a connector's adapter gives the planner. */
@Internal
public interface ScanAdapter {
    /**
     * The scan that a table source would do, with all that Flink has pushed into it.
     *
     * @throws UnsupportedTableException if the scan has to stay on Flink
     */
    ConnectorScan scanOf(DynamicTableSource source);
}

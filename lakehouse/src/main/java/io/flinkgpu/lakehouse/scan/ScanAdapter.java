package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.statistics.TableStatistics;
import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.connector.source.DynamicTableSource;

/**
 * Lets the planner look into Paimon's or Iceberg's table source. Each connector has an
 * implementation, so that the planner names none of their classes.
 */
@Internal
public interface ScanAdapter {
    /**
     * The scan that a table source would do, with all that Flink has pushed into it.
     *
     * @throws UnsupportedTableException if the scan has to stay on Flink
     */
    ConnectorScan scanOf(DynamicTableSource source);

    /**
     * Estimates what that scan gives.
     *
     * @throws UnsupportedTableException as {@link #scanOf} does
     */
    default TableStatistics estimate(DynamicTableSource source) {
        return TableEstimates.of(scanOf(source).plan());
    }
}

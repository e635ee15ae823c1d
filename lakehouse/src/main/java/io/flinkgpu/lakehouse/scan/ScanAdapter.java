package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import java.util.List;
import java.util.function.Function;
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
     * Plans the splits of that scan, and looks at them while their files can be read.
     *
     * @throws UnsupportedTableException as {@link #scanOf} does
     */
    default <T> T withSplits(DynamicTableSource source, Function<List<ConnectorSplit>, T> look) {
        return look.apply(scanOf(source).plan());
    }
}

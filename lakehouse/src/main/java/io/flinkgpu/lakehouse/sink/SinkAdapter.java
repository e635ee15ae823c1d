package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.DynamicTableSink;

/**
 * Lets the planner look into Paimon's or Iceberg's table sink. Each connector has an
 * implementation, so that the planner names none of their classes.
 */
@Internal
public interface SinkAdapter {
    /**
     * @param sink has been told the statement's static partitions, and whether it overwrites
     * @param columns the physical columns that Flink knows the table by
     * @throws UnsupportedTableException if only the connector's writer can write the table
     */
    TargetTable<?> describe(DynamicTableSink sink, ResolvedSchema columns);
}

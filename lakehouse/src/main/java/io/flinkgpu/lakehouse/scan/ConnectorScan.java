package io.flinkgpu.lakehouse.scan;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;

/**
 * The scan that Paimon's or Iceberg's own source would run, with its snapshot, projection and
 * filters. Each connector has an implementation.
 */
@Internal
public interface ConnectorScan extends Serializable {
    /** Names the table in messages. */
    Path location();

    /** The columns of the connector's rows. */
    List<ProjectedField> fields();

    /** Whether the connector's reader drops rows by filters that Flink evaluates again. */
    boolean filtersRows();

    /** Has the connector plan its splits. */
    List<ConnectorSplit> plan();

    ConnectorSplit deserialize(byte[] split) throws IOException;
}

package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.DeclinedException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

/**
 * A split of a Paimon or Iceberg table, as its connector has planned it. One task reads it:
 * straight from its files if it can, and otherwise with the connector's reader.
 */
@Internal
public interface ConnectorSplit {
    /** The data files, without those of deletes. */
    List<TableFile> files();

    /**
     * How the files make the split's rows, in the connector's order.
     *
     * @throws DeclinedException if only the connector's reader can tell
     */
    List<FileGroup> groups();

    /**
     * Opens the connector's reader, whose rows have the scan's {@link ConnectorScan#fields}.
     *
     * @param temporaryFolders where it may spill
     */
    CloseableIterator<RowData> read(String[] temporaryFolders) throws IOException;

    /** The same rows in as many splits as the files allow, which loses their order. */
    Stream<ConnectorSplit> divide();

    byte[] serialize() throws IOException;
}

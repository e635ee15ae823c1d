package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.formats.sink.encoding.ParquetLayout;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;

/**
 * The Paimon or Iceberg table that one INSERT writes to. Each connector has an implementation.
 *
 * @param <R> what the connector's writers send to its committer
 */
@Internal
public interface TargetTable<R> {
    ParquetLayout layout();

    long targetFileBytes();

    /** The columns that a row's partition follows from; none if the table has no partitions. */
    int[] partitionColumns();

    /** Whether rows with equal {@link #partitionColumns} have to go to the same task. */
    boolean shufflesByPartition();

    /** Is of an adapter's class. */
    TaskFiles.Factory<R> files();

    TypeInformation<R> resultType();

    /**
     * Adds the connector's committer and the end of the job. However often the committer's task
     * runs, one run after another, the results are committed once.
     */
    DataStreamSink<?> commit(DataStream<R> results);
}

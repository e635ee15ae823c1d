package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;

/**
 * The metrics that show a lack of memory, such as spills and retries. All are zero for a job that
 * had enough.
 */
@Internal
public enum MemoryMetric {
    /** Bytes that left the engine to make room. */
    SPILLED_BYTES("spilledBytes"),
    /** Bytes written to spill files. */
    DISK_BYTES("diskBytes"),
    /** Runs of work after a failed allocation. */
    RETRIES("retries"),
    /** Splits of an aggregate's groups into buckets. */
    PARTITIONED_AGGREGATES("partitionedAggregates"),
    /** Splits of both sides of a join into buckets. */
    PARTITIONED_JOINS("partitionedJoins"),
    /** Those splits, of either kind, that divide a bucket again. */
    REPARTITIONS("repartitions"),
    /** Joins that pass the probe side by one chunk of the build side after another. */
    CHUNKED_JOINS("chunkedJoins"),
    /** Buckets with a hot build key whose probe side is hashed instead. */
    REVERSED_JOINS("reversedJoins"),
    /** Sorts that merge runs. */
    EXTERNAL_SORTS("externalSorts"),
    /** OVER windows whose partitions are worked on in chunks. */
    CHUNKED_WINDOWS("chunkedWindows"),
    /** Row groups that a device decodes a column at a time. */
    CHUNKED_ROW_GROUPS("chunkedRowGroups");

    private final String metricName;

    MemoryMetric(String metricName) {
        this.metricName = metricName;
    }

    /** The name among a task's metrics and, after "flink-gpu.", a job's accumulators. */
    @Override
    public String toString() {
        return metricName;
    }
}

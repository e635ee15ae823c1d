package io.flinkgpu.shuffle.remote.fetch;

import org.apache.flink.annotation.Internal;

/**
 * Counts the blocks and bytes that a TaskManager has fetched so far. Bytes are counted as they
 * cross, after any compression.
 *
 * @param transfers the groups that the blocks came in
 * @param deviceBytes the part of the UCX bytes that went from device to device
 */
@Internal
public record FetchStatistics(
        long blocks, long transfers, long tcpBytes, long ucxBytes, long deviceBytes) {
    public static final FetchStatistics NONE = new FetchStatistics(0, 0, 0, 0, 0);

    public FetchStatistics plus(FetchStatistics other) {
        return new FetchStatistics(
                blocks + other.blocks,
                transfers + other.transfers,
                tcpBytes + other.tcpBytes,
                ucxBytes + other.ucxBytes,
                deviceBytes + other.deviceBytes);
    }
}

package io.flinkgpu.shuffle.remote.protocol;

import org.apache.flink.annotation.Internal;

/**
 * The host and ports at which a TaskManager serves its blocks. A port is 0 if it lacks that
 * transport.
 */
@Internal
public record PeerAddress(String host, int tcpPort, int ucxPort) {}

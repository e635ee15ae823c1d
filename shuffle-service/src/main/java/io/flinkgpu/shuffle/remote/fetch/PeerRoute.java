package io.flinkgpu.shuffle.remote.fetch;

import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.shuffle.transport.BlockTransport;
import java.net.InetSocketAddress;
import org.apache.flink.annotation.Internal;

/** One way to reach a peer: a transport, and the peer's address on it. */
@Internal
public record PeerRoute(
        Transport kind, BlockTransport transport, InetSocketAddress address, boolean compress) {}

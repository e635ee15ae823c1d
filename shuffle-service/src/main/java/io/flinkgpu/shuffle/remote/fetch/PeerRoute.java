package io.flinkgpu.shuffle.remote.fetch;

import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.shuffle.transport.BlockTransport;
import java.net.InetSocketAddress;
import org.apache.flink.annotation.Internal;

/** The way to one peer. */
@Internal
public record PeerRoute(
        Transport kind, BlockTransport transport, InetSocketAddress address, boolean compress) {}

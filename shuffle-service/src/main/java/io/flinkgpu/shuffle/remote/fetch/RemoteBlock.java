package io.flinkgpu.shuffle.remote.fetch;

import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * A block of another process, as a reader knows it from its handle.
 *
 * @param reader tells tasks apart, which take turns
 * @param lost makes the failure to throw when the block cannot be had from its TaskManager
 */
@Internal
public record RemoteBlock(
        PeerAddress peer,
        BlockKey key,
        int rowCount,
        long byteSize,
        List<LogicalType> types,
        Object reader,
        Function<IOException, RuntimeException> lost) {}

package io.flinkgpu.shuffle.remote.protocol;

import io.flinkgpu.shuffle.transport.BlockTransport;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.annotation.Internal;

/**
 * The requests that a reader sends to a block server. A reader opens a transfer of some blocks, and
 * then reads the transfer chunk by chunk. The last chunk ends it.
 */
@Internal
public sealed interface BlockRequest {
    int MAX_BLOCKS = 64;
    byte OPEN = 1;
    byte READ = 2;
    byte CLOSE = 3;

    /**
     * Asks for as many of the first blocks as can go in one format. The payload is a {@link
     * TransferManifest}.
     */
    record Open(boolean acceptsDevice, List<BlockKey> blocks) implements BlockRequest {}

    /** Asks for the next chunk. */
    record Read(UUID transfer, int maxBytes, boolean compress) implements BlockRequest {}

    /** Gives up the rest. */
    record Close(UUID transfer) implements BlockRequest {}

    default byte[] encode() {
        ByteBuffer bytes = ByteBuffer.allocate(BlockTransport.MAX_MESSAGE_BYTES);
        if (this instanceof Open open) {
            bytes.put(OPEN).put((byte) (open.acceptsDevice() ? 1 : 0)).putInt(open.blocks().size());
            open.blocks().forEach(block -> putUuid(bytes, block.token()).putInt(block.index()));
        } else if (this instanceof Read read) {
            putUuid(bytes.put(READ), read.transfer())
                    .putInt(read.maxBytes())
                    .put((byte) (read.compress() ? 1 : 0));
        } else {
            putUuid(bytes.put(CLOSE), ((Close) this).transfer());
        }
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    /** Empty if the bytes are not exactly one request. */
    static Optional<BlockRequest> decode(byte[] encoded) {
        ByteBuffer bytes = ByteBuffer.wrap(encoded);
        try {
            Optional<BlockRequest> request =
                    switch (bytes.get()) {
                        case OPEN -> decodeOpen(bytes);
                        case READ -> decodeRead(bytes);
                        case CLOSE -> Optional.of(new Close(getUuid(bytes)));
                        default -> Optional.empty();
                    };
            return bytes.hasRemaining() ? Optional.empty() : request;
        } catch (BufferUnderflowException truncated) {
            return Optional.empty();
        }
    }

    private static Optional<BlockRequest> decodeOpen(ByteBuffer bytes) {
        boolean acceptsDevice = bytes.get() != 0;
        int count = bytes.getInt();
        if (count < 1 || count > MAX_BLOCKS) {
            return Optional.empty();
        }
        List<BlockKey> blocks = new ArrayList<>();
        while (blocks.size() < count) {
            blocks.add(new BlockKey(getUuid(bytes), bytes.getInt()));
        }
        return Optional.of(new Open(acceptsDevice, blocks));
    }

    private static Optional<BlockRequest> decodeRead(ByteBuffer bytes) {
        Read read = new Read(getUuid(bytes), bytes.getInt(), bytes.get() != 0);
        return read.maxBytes() > 0 ? Optional.of(read) : Optional.empty();
    }

    static ByteBuffer putUuid(ByteBuffer bytes, UUID value) {
        return bytes.putLong(value.getMostSignificantBits())
                .putLong(value.getLeastSignificantBits());
    }

    static UUID getUuid(ByteBuffer bytes) {
        return new UUID(bytes.getLong(), bytes.getLong());
    }
}

package io.flinkgpu.shuffle.remote.protocol;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.shuffle.remote.format.HostFormat;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.annotation.Internal;

/**
 * The server's reply when it opens a transfer. It has an entry for each block in the transfer,
 * which may be only the first of those that were asked for.
 *
 * @param transfer unguessable, since it stands in for the blocks' tokens
 */
@Internal
public record TransferManifest(UUID transfer, boolean onDevice, List<Entry> entries) {
    /** The most metadata in one entry, so that a full manifest fits a chunk. */
    public static final int MAX_METADATA_BYTES =
            HostFormat.CHUNK_BYTES / BlockRequest.MAX_BLOCKS - 64;

    /** Of one wire block. */
    public record Entry(long length, byte[] metadata) {}

    public void write(ByteBuffer target) {
        BlockRequest.putUuid(target, transfer)
                .put((byte) (onDevice ? 1 : 0))
                .putInt(entries.size());
        for (Entry entry : entries) {
            target.putLong(entry.length()).putInt(entry.metadata().length).put(entry.metadata());
        }
    }

    public static TransferManifest read(ByteBuffer source, int blocksAskedFor) throws IOException {
        try {
            UUID transfer = BlockRequest.getUuid(source);
            boolean onDevice = source.get() != 0;
            int count = source.getInt();
            checkArgument(count > 0 && count <= blocksAskedFor);
            List<Entry> entries = new ArrayList<>();
            while (entries.size() < count) {
                long length = source.getLong();
                int metadataBytes = source.getInt();
                checkArgument(
                        length > 0 && metadataBytes >= 0 && metadataBytes <= source.remaining());
                byte[] metadata = new byte[metadataBytes];
                source.get(metadata);
                entries.add(new Entry(length, metadata));
            }
            return new TransferManifest(transfer, onDevice, entries);
        } catch (BufferUnderflowException | IllegalArgumentException e) {
            throw new IOException("its description of the blocks is malformed", e);
        }
    }
}

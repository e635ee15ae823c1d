package io.flinkgpu.shuffle.block;

import io.flinkgpu.compat.netty.ExecutionAttemptIds;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.io.IOException;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;

/** Serializes {@link Block}s for Flink's network. */
@Internal
public final class BlockSerializer extends TypeSerializerSingleton<Block> {
    public static final BlockSerializer INSTANCE = new BlockSerializer();

    private static final long serialVersionUID = 1L;
    private static final byte INLINE = 0;
    private static final byte STORED = 1;

    private BlockSerializer() {}

    @Override
    public boolean isImmutableType() {
        return true;
    }

    @Override
    public Block createInstance() {
        return new Block.Inline(0, new byte[0]);
    }

    @Override
    public Block copy(Block from) {
        return from;
    }

    @Override
    public Block copy(Block from, Block reuse) {
        return from;
    }

    @Override
    public void copy(DataInputView source, DataOutputView target) throws IOException {
        serialize(deserialize(source), target);
    }

    @Override
    public int getLength() {
        return -1;
    }

    @Override
    public void serialize(Block block, DataOutputView target) throws IOException {
        target.writeInt(block.partition());
        if (block instanceof Block.Inline inline) {
            target.writeByte(INLINE);
            target.writeInt(inline.packed().length);
            target.write(inline.packed());
        } else {
            Block.Stored stored = (Block.Stored) block;
            target.writeByte(STORED);
            writeUuid(stored.location().process(), target);
            target.writeUTF(stored.location().taskManager());
            target.writeUTF(stored.location().peer().host());
            target.writeInt(stored.location().peer().tcpPort());
            target.writeInt(stored.location().peer().ucxPort());
            target.write(ExecutionAttemptIds.toBytes(stored.producer()));
            writeUuid(stored.key().token(), target);
            target.writeInt(stored.key().index());
            target.writeInt(stored.rowCount());
            target.writeLong(stored.byteSize());
        }
    }

    @Override
    public Block deserialize(DataInputView source) throws IOException {
        int partition = source.readInt();
        byte kind = source.readByte();
        if (kind == INLINE) {
            return new Block.Inline(partition, readBytes(source, source.readInt()));
        }
        if (kind != STORED) {
            throw new IOException(
                    "An exchange holds a block of the unknown kind "
                            + kind
                            + ". Check that every TaskManager has the same flink-gpu jar.");
        }
        BlockLocation location =
                new BlockLocation(
                        readUuid(source),
                        source.readUTF(),
                        new PeerAddress(source.readUTF(), source.readInt(), source.readInt()));
        byte[] producer = readBytes(source, ExecutionAttemptID.getByteBufLength());
        return new Block.Stored(
                partition,
                location,
                ExecutionAttemptIds.fromBytes(producer),
                new BlockKey(readUuid(source), source.readInt()),
                source.readInt(),
                source.readLong());
    }

    @Override
    public Block deserialize(Block reuse, DataInputView source) throws IOException {
        return deserialize(source);
    }

    @Override
    public TypeSerializerSnapshot<Block> snapshotConfiguration() {
        return new Snapshot();
    }

    private static void writeUuid(UUID value, DataOutputView target) throws IOException {
        target.writeLong(value.getMostSignificantBits());
        target.writeLong(value.getLeastSignificantBits());
    }

    private static UUID readUuid(DataInputView source) throws IOException {
        return new UUID(source.readLong(), source.readLong());
    }

    private static byte[] readBytes(DataInputView source, int length) throws IOException {
        byte[] bytes = new byte[length];
        source.readFully(bytes);
        return bytes;
    }

    /** The serializer has no configuration to record. */
    @Internal
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<Block> {
        public Snapshot() {
            super(() -> INSTANCE);
        }
    }
}

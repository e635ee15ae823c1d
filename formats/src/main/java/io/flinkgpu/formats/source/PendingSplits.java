package io.flinkgpu.formats.source;

import io.flinkgpu.formats.scan.ScanSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The checkpointed state of a {@link ScanEnumerator}: the splits that it has yet to hand out.
 *
 * @param splits those that no task has, or null if none was made yet
 */
record PendingSplits(@Nullable List<ScanSplit> splits) {
    /** Writes the count, or -1, and the splits. */
    static final class Serializer implements SimpleVersionedSerializer<PendingSplits> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(PendingSplits state) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            List<ScanSplit> splits = state.splits();
            out.writeInt(splits == null ? -1 : splits.size());
            if (splits != null) {
                for (ScanSplit split : splits) {
                    ScanSplitSerializer.write(split, out);
                }
            }
            return out.getCopyOfBuffer();
        }

        @Override
        public PendingSplits deserialize(int version, byte[] bytes) throws IOException {
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            int count = in.readInt();
            List<ScanSplit> splits = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                splits.add(ScanSplitSerializer.read(in));
            }
            return new PendingSplits(count < 0 ? null : splits);
        }
    }
}

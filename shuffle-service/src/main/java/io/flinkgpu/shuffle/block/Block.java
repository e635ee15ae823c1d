package io.flinkgpu.shuffle.block;

import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;

/**
 * The record that an exchange sends through Flink's network: the bytes of one batch, or a handle on
 * a stored one. Immutable.
 */
@Internal
public sealed interface Block {
    /** The hash partition of the rows; 0 in an exchange without keys. */
    int partition();

    /** A batch in the wire format. */
    record Inline(int partition, byte[] packed) implements Block {}

    /** A batch in the block store of the TaskManager that produced it. */
    record Stored(
            int partition,
            BlockLocation location,
            ExecutionAttemptID producer,
            BlockKey key,
            int rowCount,
            long byteSize)
            implements Block {

        @Override
        public String toString() {
            return key + " (" + byteSize + " bytes) of task attempt " + producer;
        }
    }
}

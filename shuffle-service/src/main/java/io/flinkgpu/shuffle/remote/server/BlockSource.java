package io.flinkgpu.shuffle.remote.server;

import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** Gives a {@link BlockServer} the stored blocks that readers ask for. */
@Internal
public interface BlockSource {
    /** A handle on a block, and an access to its job's memory. The receiver closes it. */
    record Loan(SpillableBatch batch, TaskMemory memory) implements AutoCloseable {
        @Override
        public void close() {
            try (memory) {
                batch.close();
            }
        }
    }

    /** Empty for a block that is gone, and alike for a wrong token. */
    Optional<Loan> lend(BlockKey key);
}

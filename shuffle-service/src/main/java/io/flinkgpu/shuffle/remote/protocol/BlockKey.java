package io.flinkgpu.shuffle.remote.protocol;

import java.util.UUID;
import org.apache.flink.annotation.Internal;

/**
 * Names a stored block.
 *
 * @param token names the output of one writer, and is the secret that lets a reader have it
 * @param index the block's place in that output
 */
@Internal
public record BlockKey(UUID token, int index) {
    /** Keeps the token out of logs. */
    @Override
    public String toString() {
        return "block " + index;
    }
}

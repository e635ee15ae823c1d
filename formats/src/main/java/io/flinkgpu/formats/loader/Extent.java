package io.flinkgpu.formats.loader;

import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;

/** A range of a buffer. A decoder reads a list of them as if they were one file. */
@Internal
public record Extent(HostBuffer buffer, long offset, long length) {
    /** As {@link HostBuffer#window}, for an extent of under 2 GB. */
    public ByteBuffer window() {
        return buffer.window(offset, Math.toIntExact(length));
    }
}

package io.flinkgpu.formats.loader;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * A range of bytes in a {@link HostBuffer}. A decoder reads a list of extents as if they were one
 * file.
 */
@Internal
public record Extent(HostBuffer buffer, long offset, long length) {
    /** As {@link HostBuffer#window}, for an extent of under 2 GB. */
    public ByteBuffer window() {
        return buffer.window(offset, Math.toIntExact(length));
    }

    /**
     * Adds this to a list unless it is empty. Neighbours in a buffer become one extent, which
     * crosses the bus in one copy.
     */
    public void appendTo(List<Extent> extents) {
        Extent last = extents.isEmpty() ? null : extents.get(extents.size() - 1);
        if (last != null && last.buffer == buffer && last.offset + last.length == offset) {
            extents.set(extents.size() - 1, new Extent(buffer, last.offset, last.length + length));
        } else if (length > 0) {
            extents.add(this);
        }
    }
}

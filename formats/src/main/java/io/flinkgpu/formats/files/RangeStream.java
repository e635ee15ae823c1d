package io.flinkgpu.formats.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A buffered input stream over a range of a {@link ByteSource}. It does not close the source. */
final class RangeStream extends InputStream {
    private final ByteSource source;
    private final long end;
    private final ByteBuffer buffer;
    private long unread;

    RangeStream(ByteSource source, long from, long to, int readBytes) {
        this.source = source;
        this.end = to;
        this.buffer = ByteBuffer.allocate((int) Math.min(readBytes, to - from)).limit(0);
        this.unread = from;
    }

    @Override
    public int read() throws IOException {
        return fill() ? buffer.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, buffer.remaining());
        buffer.get(target, offset, count);
        return count;
    }

    /** Exactly what is left of the range, up to the greatest int. */
    @Override
    public int available() {
        return (int) Math.min(Integer.MAX_VALUE, end - unread + buffer.remaining());
    }

    private boolean fill() throws IOException {
        if (!buffer.hasRemaining() && unread < end) {
            buffer.clear().limit((int) Math.min(buffer.capacity(), end - unread));
            source.read(unread, buffer);
            unread += buffer.flip().remaining();
        }
        return buffer.hasRemaining();
    }
}

package io.flinkgpu.formats.text.load;

import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;

/** An input stream over the remaining bytes of a buffer. */
@Internal
public final class BufferStream extends InputStream {
    private final ByteBuffer bytes;

    public BufferStream(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    @Override
    public int read() {
        return bytes.hasRemaining() ? Byte.toUnsignedInt(bytes.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        int count = Math.min(length, bytes.remaining());
        bytes.get(target, offset, count);
        return count == 0 && length > 0 ? -1 : count;
    }
}

package io.flinkgpu.formats.text;

import java.io.InputStream;
import java.nio.ByteBuffer;

/** Reads what remains of a buffer. */
final class BufferStream extends InputStream {
    private final ByteBuffer bytes;

    BufferStream(ByteBuffer bytes) {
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

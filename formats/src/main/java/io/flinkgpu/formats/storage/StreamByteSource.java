package io.flinkgpu.formats.storage;

import io.flinkgpu.formats.files.ByteSource;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.core.fs.FSDataInputStream;

/** Reads a file of any of Flink's file systems. */
final class StreamByteSource implements ByteSource {
    private static final int TRANSFER_BYTES = 256 << 10;

    private final FSDataInputStream stream;

    StreamByteSource(FSDataInputStream stream) {
        this.stream = stream;
    }

    @Override
    public void read(long position, ByteBuffer target) throws IOException {
        if (stream.getPos() != position) {
            stream.seek(position);
        }
        byte[] transfer = new byte[Math.min(TRANSFER_BYTES, target.remaining())];
        while (target.hasRemaining()) {
            int count = stream.read(transfer, 0, Math.min(transfer.length, target.remaining()));
            if (count < 0) {
                throw new EOFException("The file ends before byte " + stream.getPos());
            }
            target.put(transfer, 0, count);
        }
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}

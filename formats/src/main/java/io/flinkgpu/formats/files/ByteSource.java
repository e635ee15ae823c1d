package io.flinkgpu.formats.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;

/**
 * An open file from which any range of bytes can be read. It is not thread-safe, so each thread
 * that reads a file opens its own.
 */
@Internal
public interface ByteSource extends Closeable {
    /**
     * Reads bytes from this position of the file until the target is full.
     *
     * @throws IOException if the file ends first
     */
    void read(long position, ByteBuffer target) throws IOException;

    /**
     * Gives a range of the file as a buffered stream. The stream needs no closing, and is valid
     * until this source is closed.
     *
     * @param readBytes how many bytes to read from the file at a time
     */
    default InputStream stream(long from, long to, int readBytes) {
        return new RangeStream(this, from, to, readBytes);
    }
}

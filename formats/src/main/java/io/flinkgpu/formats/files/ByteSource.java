package io.flinkgpu.formats.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;

/** Reads ranges of one file, for one thread. Parallel readers each open their own. */
@Internal
public interface ByteSource extends Closeable {
    /** Fills what remains of the target, and fails if the file ends first. */
    void read(long position, ByteBuffer target) throws IOException;

    /**
     * A stream over a range, which needs no closing.
     *
     * @param readBytes how much to read at a time
     */
    default InputStream stream(long from, long to, int readBytes) {
        return new RangeStream(this, from, to, readBytes);
    }
}

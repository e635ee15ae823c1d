package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.files.DataFile;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.apache.flink.util.function.ThrowingConsumer;

/** Presents a newly opened input stream of Paimon's or Iceberg's as one of Flink's. */
@Internal
public final class ConnectorStream extends FSDataInputStream {
    private final InputStream bytes;
    private final ThrowingConsumer<Long, IOException> seek;
    private long position;

    /** Takes over the stream. */
    public ConnectorStream(InputStream bytes, ThrowingConsumer<Long, IOException> seek) {
        this.bytes = bytes;
        this.seek = seek;
    }

    /**
     * A file that the connector opens. The loader's threads belong to no job, and a connector looks
     * for its file systems with the thread's class loader, so they borrow the caller's.
     */
    public static DataFile fileOpenedBy(Path path, long length, DataFile.Opener connector) {
        ClassLoader job = Thread.currentThread().getContextClassLoader();
        return new DataFile(path, length, 0)
                .withOpener(
                        () -> {
                            try (TemporaryClassLoaderContext ignored =
                                    TemporaryClassLoaderContext.of(job)) {
                                return connector.open();
                            }
                        });
    }

    @Override
    public void seek(long target) throws IOException {
        seek.accept(target);
        position = target;
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        int count = bytes.read(target, offset, length);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }
}

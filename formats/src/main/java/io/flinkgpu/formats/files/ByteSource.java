package io.flinkgpu.formats.files;

import io.flinkgpu.formats.s3.S3Store;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** Reads ranges of one file, for one thread. Parallel readers each open their own. */
@Internal
public interface ByteSource extends Closeable {
    static ByteSource open(DataFile file) throws IOException {
        Optional<S3Store> s3 = S3Store.of(file.path());
        if (s3.isPresent()) {
            return s3.get().open(file);
        }
        Optional<Path> local = LocalByteSource.pathOf(file);
        return local.isPresent()
                ? new LocalByteSource(local.get(), file.length())
                : new StreamByteSource(file.path().getFileSystem().open(file.path()));
    }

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

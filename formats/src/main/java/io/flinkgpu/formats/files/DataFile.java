package io.flinkgpu.formats.files;

import java.io.IOException;
import java.io.Serializable;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The path, length and version of a file, as one listing of its table found them. Files of two
 * listings are never equal, since a length and a time do not prove that the content is the same.
 *
 * @param version an object store's tag for the content, or empty
 * @param listing a random number that tells this sight of the file from any other
 * @param opener the table's own access to the file, with its credentials, or null for Flink's
 */
@Internal
public record DataFile(
        Path path,
        long length,
        long modificationTime,
        String version,
        long listing,
        @Nullable Opener opener)
        implements Serializable {
    /** Opens one file, on any thread. It stays in the process that made it. */
    public interface Opener {
        FSDataInputStream open() throws IOException;
    }

    public DataFile(Path path, long length, long modificationTime, String version, long listing) {
        this(path, length, modificationTime, version, listing, null);
    }

    public DataFile(Path path, long length, long modificationTime, String version) {
        this(path, length, modificationTime, version, ThreadLocalRandom.current().nextLong());
    }

    public DataFile(Path path, long length, long modificationTime) {
        this(path, length, modificationTime, "");
    }

    public DataFile withOpener(Opener own) {
        return new DataFile(path, length, modificationTime, version, listing, own);
    }

    /** What a cache may keep. An opener would keep its job's classes from being unloaded. */
    public DataFile withoutOpener() {
        return opener == null
                ? this
                : new DataFile(path, length, modificationTime, version, listing);
    }
}

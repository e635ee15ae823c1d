package io.flinkgpu.formats.files;

import java.io.Serializable;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;

/**
 * A file as one listing saw it. Files of two listings are never equal, since a length and a time do
 * not prove that the content is the same: see {@code FileCache}.
 *
 * @param version an object store's tag for the content, or empty
 * @param listing a random number that tells this sight of the file from any other
 */
@Internal
public record DataFile(Path path, long length, long modificationTime, String version, long listing)
        implements Serializable {
    public DataFile(Path path, long length, long modificationTime, String version) {
        this(path, length, modificationTime, version, ThreadLocalRandom.current().nextLong());
    }

    public DataFile(Path path, long length, long modificationTime) {
        this(path, length, modificationTime, "");
    }
}

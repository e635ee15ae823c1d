package io.flinkgpu.formats.storage;

import io.flinkgpu.formats.files.DataFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;

/**
 * Identifies the content of a file, as the key of a cache: two equal versions prove that the file
 * has not changed. A version is valid only in the process that made it, since machines number their
 * devices and inodes differently.
 *
 * @param proof an object's entity tag, or a local file's device, inode and change time
 */
@Internal
public record FileVersion(Path path, long length, Object proof) {
    /**
     * Change times advance in steps, of two seconds on some file systems. A file that has just
     * changed can therefore change again and keep its time.
     */
    private static final Duration SETTLING = Duration.ofSeconds(3);

    /** Empty if nothing proves the content, or if this process cannot open the local file. */
    public static Optional<FileVersion> of(DataFile file, Instant now) {
        if (!file.version().isEmpty()) {
            return Optional.of(new FileVersion(file.path(), file.length(), file.version()));
        }
        try {
            Optional<java.nio.file.Path> local = LocalByteSource.pathOf(file);
            if (local.isEmpty()) {
                return Optional.empty();
            }
            // Opening also makes an NFS client ask the server, and not its cache of attributes.
            FileChannel.open(local.get()).close();
            Map<String, Object> status =
                    Files.readAttributes(local.get(), "unix:dev,ino,ctime,size");
            return status.get("ctime") instanceof FileTime changed
                            && changed.toInstant().plus(SETTLING).isBefore(now)
                            && Long.valueOf(file.length()).equals(status.get("size"))
                    ? Optional.of(new FileVersion(file.path(), file.length(), status))
                    : Optional.empty();
        } catch (IOException | UnsupportedOperationException e) {
            return Optional.empty();
        }
    }

    /** The versions of all files, or nothing if one has none. */
    public static Optional<List<FileVersion>> ofAll(List<DataFile> files, Instant now) {
        List<FileVersion> versions =
                files.parallelStream().flatMap(file -> of(file, now).stream()).toList();
        return versions.size() == files.size() ? Optional.of(versions) : Optional.empty();
    }
}

package io.flinkgpu.runtime.memory.spill;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.batch.CompositeBytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileLockInterruptionException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.util.ExceptionUtils;

/** Spreads spill files over a TaskManager's temporary directories. Thread-safe. */
@Internal
public final class SpillDisk {
    private final List<SpillDirectory> directories;
    private final AtomicInteger turn = new AtomicInteger();

    /** Also deletes the spill files that dead processes left in these directories. */
    public SpillDisk(List<Path> temporaryDirectories) {
        checkArgument(!temporaryDirectories.isEmpty(), "Spilling needs a directory");
        directories = temporaryDirectories.stream().map(SpillDirectory::new).toList();
        directories.forEach(SpillDirectory::deleteLeftOvers);
    }

    /** What is held, in words. */
    public List<String> leaks() {
        return directories.stream()
                .filter(directory -> directory.fileCount() > 0)
                .map(directory -> directory.fileCount() + " spill files in " + directory.parent())
                .toList();
    }

    /** Writes to the next directory in turn, or to any other that has room. */
    public SpillFile write(CompositeBytes block) {
        int first = Math.floorMod(turn.getAndIncrement(), directories.size());
        IOException failure = null;
        for (int i = 0; i < directories.size(); i++) {
            try {
                return SpillFile.write(directories.get((first + i) % directories.size()), block);
            } catch (ClosedByInterruptException | FileLockInterruptionException e) {
                throw new UncheckedIOException("Interrupted while spilling to disk", e);
            } catch (IOException e) {
                failure = ExceptionUtils.firstOrSuppressed(e, failure);
            }
        }
        throw new UncheckedIOException(
                String.format(
                        "Cannot spill %d bytes to %s (%s). %s, point %s at another"
                                + " disk, or raise %s so that less is spilled to disk.",
                        block.length(),
                        directories.stream().map(SpillDirectory::parent).toList(),
                        failure,
                        remedy(requireNonNull(failure), block.length()),
                        CoreOptions.TMP_DIRS.key(),
                        GpuOptions.HOST_MEMORY_SIZE.key()),
                failure);
    }

    /** Only a failure to make or open a file or folder is a {@link FileSystemException}. */
    private String remedy(IOException failure, long length) {
        boolean full =
                directories.stream()
                        .map(directory -> directory.parent().toFile())
                        .anyMatch(
                                parent -> parent.isDirectory() && parent.getUsableSpace() < length);
        return failure instanceof FileSystemException && !full
                ? "See that this user can make folders there and that nothing deletes them"
                : "Free space there";
    }
}

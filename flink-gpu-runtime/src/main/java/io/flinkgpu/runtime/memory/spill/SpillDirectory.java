package io.flinkgpu.runtime.memory.spill;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages this process's spill files in one temporary directory. They lie in a private subdirectory
 * that exists only while there are some. The process holds a file lock in it, which the operating
 * system drops when the process dies; that is how a later process tells left-overs from files in
 * use.
 */
final class SpillDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(SpillDirectory.class);
    private static final String PREFIX = "flink-gpu-spill-";
    private static final String OWN_PREFIX =
            PREFIX + ProcessHandle.current().pid() + "-" + UUID.randomUUID() + "-";
    private static final String LOCK_FILE = "lock";

    private final Path parent;
    private @Nullable Claim claim;
    private int fileCount;
    private long nextNumber;

    SpillDirectory(Path parent) {
        this.parent = parent;
    }

    Path parent() {
        return parent;
    }

    synchronized int fileCount() {
        return fileCount;
    }

    /** A path for a new file, which the caller hands to {@link #delete} in the end. */
    synchronized Path newFile() throws IOException {
        if (claim != null && Files.notExists(claim.path())) {
            LOG.warn(
                    "Something has deleted the spill folder {}, so further files go to a new one",
                    claim.path());
            dropClaim(claim);
        }
        if (claim == null) {
            claim = claimSubdirectory();
        }
        fileCount++;
        return claim.path().resolve(nextNumber++ + ".batch");
    }

    void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.warn("Cannot delete the spill file {}", file, e);
        }
        synchronized (this) {
            if (--fileCount == 0 && claim != null) {
                dropClaim(claim);
            }
        }
    }

    private void dropClaim(Claim held) {
        FileUtils.deleteDirectoryQuietly(held.path().toFile());
        IOUtils.closeQuietly(held.lock());
        claim = null;
    }

    /** Deletes the spill files of processes that have died. */
    void deleteLeftOvers() {
        try (DirectoryStream<Path> found = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path directory : found) {
                // Closing any channel on a file would drop this process's own lock on it.
                if (!directory.getFileName().toString().startsWith(OWN_PREFIX)
                        && Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)) {
                    deleteIfAbandoned(directory);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            LOG.debug("Cannot look for left-over spill files in {}", parent, e);
        }
    }

    private static void deleteIfAbandoned(Path directory) {
        try (FileChannel lock =
                FileChannel.open(directory.resolve(LOCK_FILE), StandardOpenOption.WRITE)) {
            if (lock.tryLock() != null) {
                LOG.info("Deleting {}, which a dead process left behind", directory);
                FileUtils.deleteDirectory(directory.toFile());
            }
        } catch (IOException | OverlappingFileLockException e) {
            LOG.debug("Leaving {} alone", directory, e);
        }
    }

    private Claim claimSubdirectory() throws IOException {
        Files.createDirectories(parent);
        Path path = Files.createTempDirectory(parent, OWN_PREFIX);
        FileChannel lock = null;
        try {
            // The lock file gets its name once it is locked, so nobody sees it unlocked.
            Path unnamed = path.resolve(LOCK_FILE + ".new");
            lock =
                    FileChannel.open(
                            unnamed, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            lock.lock();
            Files.move(unnamed, path.resolve(LOCK_FILE));
            return new Claim(path, lock);
        } catch (IOException e) {
            IOUtils.closeQuietly(lock);
            FileUtils.deleteDirectoryQuietly(path.toFile());
            throw e;
        }
    }

    private record Claim(Path path, FileChannel lock) {}
}

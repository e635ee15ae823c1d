package io.flinkgpu.formats.storage;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** Reads a local file with no copy between the kernel and a direct buffer. */
final class LocalByteSource implements ByteSource {
    private final FileChannel channel;

    LocalByteSource(Path path, long listedLength) throws IOException {
        long length = Files.size(path);
        if (length != listedLength) {
            throw new IOException(
                    "The file changed during the job, from "
                            + listedLength
                            + " to "
                            + length
                            + " bytes");
        }
        channel = FileChannel.open(path);
    }

    /** Empty if the file is on another of Flink's file systems. */
    static Optional<Path> pathOf(DataFile file) throws IOException {
        return file.opener() == null
                        && FileSystem.getUnguardedFileSystem(file.path().toUri())
                                instanceof LocalFileSystem local
                ? Optional.of(local.pathToFile(file.path()).toPath())
                : Optional.empty();
    }

    @Override
    public void read(long position, ByteBuffer target) throws IOException {
        long next = position;
        while (target.hasRemaining()) {
            int count = channel.read(target, next);
            if (count < 0) {
                throw new EOFException("The file ends before byte " + next);
            }
            next += count;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}

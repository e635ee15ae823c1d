package io.flinkgpu.runtime.memory.spill;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.CompositeBytes;
import io.flinkgpu.runtime.batch.WireFormat;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * One spilled batch in a temporary file, which is deleted when this is closed. The checksum stays
 * in memory.
 */
@Internal
public final class SpillFile implements AutoCloseable {
    private final SpillDirectory directory;
    private final Path path;
    private final long length;
    private final long checksum;

    private SpillFile(SpillDirectory directory, Path path, long length, long checksum) {
        this.directory = directory;
        this.path = path;
        this.length = length;
        this.checksum = checksum;
    }

    static SpillFile write(SpillDirectory directory, CompositeBytes block) throws IOException {
        Path path = directory.newFile();
        CRC32C checksum = new CRC32C();
        try (FileChannel channel =
                FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            for (ByteBuffer piece : block.pieces()) {
                checksum.update(piece.duplicate());
                while (piece.hasRemaining()) {
                    channel.write(piece);
                }
            }
        } catch (IOException | RuntimeException | Error e) {
            directory.delete(path);
            throw e;
        }
        return new SpillFile(directory, path, block.length(), checksum.getValue());
    }

    boolean isDeleted() {
        return Files.notExists(path);
    }

    /** Reads straight into new columns, which the caller closes. */
    Batch read(List<LogicalType> types, BufferAllocator allocator) {
        try (FileChannel channel = FileChannel.open(path)) {
            Reader reader = new Reader(channel);
            try (Batch batch = WireFormat.unpack(reader, types, allocator)) {
                reader.checkAll();
                return batch.retain();
            } catch (IllegalArgumentException malformed) {
                // Damage on the disk is the likelier cause.
                reader.checkAll();
                throw malformed;
            }
        } catch (NoSuchFileException e) {
            throw new UncheckedIOException(
                    String.format(
                            "The spill file %s was deleted while its job needed it. Keep programs"
                                    + " that clean temporary folders away from the directories in %s.",
                            path, CoreOptions.TMP_DIRS.key()),
                    e);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private UncheckedIOException unreadable(IOException cause) {
        return new UncheckedIOException(
                String.format(
                        "Cannot read the spill file %s (%s). Check the disk, and that nothing"
                                + " else changes the directories in %s.",
                        path, cause, CoreOptions.TMP_DIRS.key()),
                cause);
    }

    @Override
    public void close() {
        directory.delete(path);
    }

    private final class Reader implements WireFormat.Source {
        private static final int SKIP_BYTES = 64 << 10;

        private final FileChannel channel;
        private final CRC32C found = new CRC32C();
        private long readBytes;

        Reader(FileChannel channel) {
            this.channel = channel;
        }

        @Override
        public long length() {
            return length;
        }

        @Override
        public void read(long position, ByteBuffer target) {
            ByteBuffer filled = target.duplicate();
            try {
                while (target.hasRemaining()) {
                    if (channel.read(target) < 0) {
                        throw new EOFException("it is shorter than what was written");
                    }
                }
            } catch (IOException e) {
                throw unreadable(e);
            }
            readBytes += filled.remaining();
            found.update(filled);
        }

        /** Reads what is left, and compares the checksums. */
        void checkAll() throws IOException {
            while (readBytes < length) {
                read(
                        readBytes,
                        ByteBuffer.allocate((int) Math.min(SKIP_BYTES, length - readBytes)));
            }
            if (found.getValue() != checksum) {
                throw new IOException("its checksum differs from that of what was written");
            }
        }
    }
}

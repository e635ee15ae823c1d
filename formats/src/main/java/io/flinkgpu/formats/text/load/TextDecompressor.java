package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.files.FileReadException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses some text files one after another, filling one buffer at a time. One thread at a
 * time may call it.
 */
final class TextDecompressor implements AutoCloseable {
    /** A buffer should hold this many blocks, since one of them repeats the buffer before. */
    static final int MIN_BLOCKS = 4;

    private static final int COPY_BYTES = 64 << 10;

    private final TextSizes sizes;
    private final Deque<CompressedFile> files = new ArrayDeque<>();
    private long compressedBytes;

    /** The rest of the first file, and the part of it that ended the last buffer. */
    private @Nullable InputStream rest;

    private @Nullable DecompressedText unfinished;

    TextDecompressor(TextSizes sizes) {
        this.sizes = sizes;
    }

    void add(CompressedFile file) {
        files.add(file);
        compressedBytes += file.file().length();
    }

    /** The size of all files that were added. */
    long compressedBytes() {
        return compressedBytes;
    }

    boolean isDone() {
        return files.isEmpty();
    }

    Path nextFile() {
        return files.element().file().path();
    }

    /** Gives the ranges that the buffer now holds. The buffer before must still be valid. */
    List<TextRange> fill(ByteBuffer buffer) {
        List<TextRange> ranges = new ArrayList<>();
        byte[] bytes = new byte[COPY_BYTES];
        while (!isDone() && buffer.remaining() >= 2 * sizes.block()) {
            try {
                ranges.add(expandNext(buffer, bytes));
            } catch (IOException | RuntimeException | LinkageError e) {
                throw new FileReadException(
                        nextFile(),
                        "expanding it failed; check that it is whole, and compressed as its name says",
                        e);
            }
        }
        return ranges;
    }

    private TextRange expandNext(ByteBuffer buffer, byte[] bytes) throws IOException {
        CompressedFile file = files.element();
        int offset = buffer.position();
        long start = 0;
        if (unfinished != null) {
            start = unfinished.end() - sizes.block();
            buffer.put(unfinished.window(start, unfinished.end()));
        }
        if (rest == null) {
            rest = file.expand();
        }
        boolean complete = copy(rest, buffer, bytes);
        DecompressedText text =
                new DecompressedText(
                        file, start, buffer.slice(offset, buffer.position() - offset), complete);
        unfinished = complete ? null : text;
        if (complete) {
            close();
            files.remove();
        }
        return new TextRange(text, start, text.end() - (complete ? 0 : sizes.block()), sizes);
    }

    /** Whether the text has ended. If not, the buffer is full. */
    private static boolean copy(InputStream text, ByteBuffer buffer, byte[] bytes)
            throws IOException {
        while (buffer.hasRemaining()) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException();
            }
            int count = text.read(bytes, 0, Math.min(bytes.length, buffer.remaining()));
            if (count < 0) {
                return true;
            }
            buffer.put(bytes, 0, count);
        }
        return false;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(rest);
        rest = null;
    }
}

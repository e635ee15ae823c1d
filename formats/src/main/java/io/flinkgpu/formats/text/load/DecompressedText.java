package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.files.DataFile;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;

/** A part of the text of a compressed file, decompressed into memory that the caller owns. */
final class DecompressedText implements TextSource {
    private final CompressedFile compressed;
    private final long start;
    private final ByteBuffer bytes;
    private final boolean complete;

    /**
     * @param start the position of the first of the bytes in all the text
     */
    DecompressedText(CompressedFile compressed, long start, ByteBuffer bytes, boolean complete) {
        this.compressed = compressed;
        this.start = start;
        this.bytes = bytes;
        this.complete = complete;
    }

    @Override
    public DataFile file() {
        return compressed.file();
    }

    @Override
    public long end() {
        return start + bytes.limit();
    }

    @Override
    public boolean isComplete() {
        return complete;
    }

    /** A view of its own. Any thread may call this. */
    ByteBuffer window(long from, long to) {
        return bytes.slice((int) (from - start), (int) (to - from));
    }

    /** Only a row that is longer than a block can lead beyond the bytes in memory. */
    @Override
    public InputStream open(long from, long to) {
        InputStream held = new BufferStream(window(from, Math.min(to, end())));
        return complete || to <= end()
                ? held
                : new SequenceInputStream(held, compressed.expandAgain(end()));
    }
}

package io.flinkgpu.runtime.batch;

import static java.util.Objects.checkFromIndexSize;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.flink.annotation.Internal;

/**
 * Presents several separate buffers as one run of bytes, so that a batch can be written out without
 * copying it together first. It owns no memory, and must not be used once any of that is freed.
 */
@Internal
public final class CompositeBytes implements WireFormat.Source {
    /** Small enough that a checksum finds the bytes of a piece in the processor's cache. */
    private static final int PIECE_BYTES = 1 << 20;

    private final NavigableMap<Long, ByteBuffer> piecesByPosition = new TreeMap<>();
    private long length;

    CompositeBytes() {}

    public static CompositeBytes of(byte[] bytes) {
        CompositeBytes run = new CompositeBytes();
        run.add(bytes);
        return run;
    }

    /** The first bytes of a buffer. */
    public static CompositeBytes of(ArrowBuf buffer, long length) {
        CompositeBytes run = new CompositeBytes();
        run.add(buffer, length);
        return run;
    }

    void add(byte[] bytes) {
        for (long from = 0; from < bytes.length; from += PIECE_BYTES) {
            add(ByteBuffer.wrap(bytes).slice((int) from, pieceBytes(bytes.length - from)));
        }
    }

    void add(ArrowBuf buffer, long bytes) {
        checkFromIndexSize(0, bytes, buffer.capacity());
        for (long from = 0; from < bytes; from += PIECE_BYTES) {
            add(buffer.nioBuffer(from, pieceBytes(bytes - from)));
        }
    }

    private static int pieceBytes(long remaining) {
        return (int) Math.min(remaining, PIECE_BYTES);
    }

    private void add(ByteBuffer piece) {
        piecesByPosition.put(length, piece);
        length += piece.remaining();
    }

    @Override
    public long length() {
        return length;
    }

    /** New views of the pieces, in order. */
    public List<ByteBuffer> pieces() {
        return piecesByPosition.values().stream().map(ByteBuffer::duplicate).toList();
    }

    /** Takes any position. */
    @Override
    public void read(long position, ByteBuffer target) {
        checkFromIndexSize(position, target.remaining(), length);
        for (long next = position; target.hasRemaining(); ) {
            Map.Entry<Long, ByteBuffer> piece = piecesByPosition.floorEntry(next);
            int from = (int) (next - piece.getKey());
            int count = Math.min(piece.getValue().remaining() - from, target.remaining());
            target.put(piece.getValue().slice(from, count));
            next += count;
        }
    }

    /** Writes all the bytes at the start of the target. */
    public void copyTo(ArrowBuf target) {
        checkFromIndexSize(0, length, target.capacity());
        piecesByPosition.forEach((position, piece) -> target.setBytes(position, piece.duplicate()));
    }
}

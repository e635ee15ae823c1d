package io.flinkgpu.formats.parquet.page;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Checks the bytes of a compressed page against its header, before any memory is allocated to
 * decompress them.
 */
final class CompressedPages {
    private static final int ZSTD_MAGIC = 0xfd2fb528;
    private static final int ZSTD_RUN_BLOCK = 1;

    private static final int ZSTD_COMPRESSED_BLOCK = 2;
    private static final int ZSTD_MAX_BLOCK_BYTES = 128 << 10;

    /** The low four bits of a skippable frame's magic number are free. */
    private static final int ZSTD_SKIPPABLE_MAGIC = 0x184d2a50;

    /** No stream of these codecs grows more, as their longest copies show. */
    private static final int SNAPPY_GROWTH = 22;

    private static final int LZ4_GROWTH = 256;
    private static final int GZIP_GROWTH = 1032;

    /** A claim up to this is believed where checking it would mean passing over all the bytes. */
    private static final int USUAL_GROWTH = 8;

    private static final int LZ4_LEAST_COPY_BYTES = 4;

    /**
     * @param end where it ends in its page
     * @param mostBytes what its blocks can expand to
     */
    private record ZstdFrame(int end, long mostBytes) {}

    private CompressedPages() {}

    /**
     * Whether the bytes can expand to the size that a header claims. Ask before allocating it.
     *
     * @throws IndexOutOfBoundsException if they end too soon
     */
    static boolean canHold(CompressionCodecName codec, ByteBuffer stored, int size)
            throws IOException {
        ByteBuffer bytes = stored.slice().order(ByteOrder.LITTLE_ENDIAN);
        long length = bytes.limit();
        return switch (codec) {
            case UNCOMPRESSED -> size <= length;
            case SNAPPY -> size <= length * SNAPPY_GROWTH && snappyCanHold(bytes, size);
            case LZ4_RAW -> size <= length * USUAL_GROWTH || lz4CanHold(bytes, size);
            case LZ4, LZO -> size <= length * LZ4_GROWTH;
            case GZIP -> size <= length * GZIP_GROWTH && gzipCanHold(bytes, size);
            case ZSTD -> zstdCanHold(bytes, size);
            case BROTLI -> true;
        };
    }

    /** A stream starts with its size. */
    private static boolean snappyCanHold(ByteBuffer bytes, int size) throws IOException {
        return size == 0
                || size <= BytesUtils.readUnsignedVarInt(ByteBufferInputStream.wrap(bytes));
    }

    /** Only expanding several members shows their size together. The result is thrown away. */
    private static boolean gzipCanHold(ByteBuffer bytes, int size) throws IOException {
        if (isOneStream(CompressionCodecName.GZIP, bytes, size)) {
            return true;
        }
        try (InputStream stream = new GZIPInputStream(ByteBufferInputStream.wrap(bytes))) {
            return stream.skip(size) == size;
        }
    }

    /** Adds up the lengths of a block's literals and copies, of which the last has no copy. */
    private static boolean lz4CanHold(ByteBuffer bytes, int size) {
        long found = 0;
        while (found < size && bytes.hasRemaining()) {
            int token = bytes.get() & 0xff;
            long literals = lz4Length(token >> 4, bytes);
            found += Math.min(literals, bytes.remaining());
            if (literals + Short.BYTES > bytes.remaining()) {
                break;
            }
            bytes.position(bytes.position() + (int) literals + Short.BYTES);
            found += LZ4_LEAST_COPY_BYTES + lz4Length(token & 0xf, bytes);
        }
        return found >= size;
    }

    /** A length goes on in the next byte for as long as all its bits are set. */
    private static long lz4Length(int nibble, ByteBuffer bytes) {
        long length = nibble;
        for (boolean more = nibble == 0xf; more && bytes.hasRemaining(); ) {
            int next = bytes.get() & 0xff;
            length += next;
            more = next == 0xff;
        }
        return length;
    }

    private static boolean zstdCanHold(ByteBuffer bytes, int size) {
        long most = 0;
        for (int at = 0; at < bytes.limit() && most < size; ) {
            if ((bytes.getInt(at) & ~0xf) == ZSTD_SKIPPABLE_MAGIC) {
                at += 2 * Integer.BYTES + (bytes.getInt(at + Integer.BYTES) & Integer.MAX_VALUE);
            } else {
                ZstdFrame frame = zstdFrame(bytes, at);
                most += frame.mostBytes();
                at = frame.end();
            }
        }
        return most >= size;
    }

    /**
     * Whether the bytes are one compressed stream. A page may hold several gzip members or
     * Zstandard frames. cuDF expands only the first member, and reports no error.
     *
     * @param size theirs once expanded
     * @throws IndexOutOfBoundsException if they end too soon
     */
    static boolean isOneStream(CompressionCodecName codec, ByteBuffer stored, int size) {
        ByteBuffer bytes = stored.slice().order(ByteOrder.LITTLE_ENDIAN);
        return !bytes.hasRemaining()
                || switch (codec) {
                    // A member ends with its own size.
                    case GZIP -> bytes.getInt(bytes.limit() - Integer.BYTES) == size;
                    case ZSTD ->
                            bytes.getInt(0) == ZSTD_MAGIC
                                    && zstdFrame(bytes, 0).end() == bytes.limit();
                    default -> true;
                };
    }

    /** Follows the headers that RFC 8878 describes. */
    private static ZstdFrame zstdFrame(ByteBuffer frame, int start) {
        int descriptor = frame.get(start + Integer.BYTES) & 0xff;
        int singleSegment = descriptor >> 5 & 1;
        int windowBytes = 1 - singleSegment;
        int dictionaryBytes = 1 << (descriptor & 3) >> 1;
        int sizeBytes = descriptor >> 6 == 0 ? singleSegment : 1 << (descriptor >> 6);
        int checksumBytes = (descriptor >> 2 & 1) * Integer.BYTES;
        int at = start + Integer.BYTES + 1 + windowBytes + dictionaryBytes + sizeBytes;
        long mostBytes = 0;
        for (boolean last = false; !last; ) {
            int header = (frame.getShort(at) & 0xffff) | (frame.get(at + 2) & 0xff) << 16;
            last = (header & 1) == 1;
            int kind = header >> 1 & 3;
            at += 3 + (kind == ZSTD_RUN_BLOCK ? 1 : header >> 3);
            mostBytes +=
                    kind == ZSTD_COMPRESSED_BLOCK
                            ? ZSTD_MAX_BLOCK_BYTES
                            : Math.min(header >> 3, ZSTD_MAX_BLOCK_BYTES);
        }
        return new ZstdFrame(at + checksumBytes, mostBytes);
    }
}

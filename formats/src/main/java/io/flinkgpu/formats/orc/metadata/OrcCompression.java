package io.flinkgpu.formats.orc.metadata;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcProto;
import org.apache.orc.impl.WriterImpl;

/**
 * The compression of an ORC file's footers and streams. ORC compresses them in chunks, each with a
 * header of three bytes.
 */
@Internal
public record OrcCompression(OrcProto.CompressionKind kind, int chunkBytes) {
    /** The most that a header can say. */
    static final int MAX_CHUNK_BYTES = (1 << 23) - 1;

    private static final int HEADER_BYTES = 3;
    private static final int MAX_EXPANDED_BYTES = 256 << 20;

    /** A chunk size that is out of range becomes 0. */
    static OrcCompression of(OrcProto.PostScript postScript) {
        long size = postScript.getCompressionBlockSize();
        return new OrcCompression(
                postScript.getCompression(),
                size < 0 || size > MAX_CHUNK_BYTES + 1 ? 0 : (int) size);
    }

    byte[] expand(byte[] stored) throws IOException {
        if (kind == OrcProto.CompressionKind.NONE) {
            return stored;
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        CompressionCodec codec = WriterImpl.createCodec(CompressionKind.valueOf(kind.name()));
        try {
            ByteBuffer chunk = ByteBuffer.allocate(chunkBytes);
            for (int at = 0; at < stored.length; ) {
                int header =
                        (stored[at] & 0xff)
                                | (stored[at + 1] & 0xff) << 8
                                | (stored[at + 2] & 0xff) << 16;
                int length = header >> 1;
                at += HEADER_BYTES;
                if (length > stored.length - at || out.size() > MAX_EXPANDED_BYTES) {
                    throw new IOException("A compressed chunk claims " + length + " bytes");
                }
                if ((header & 1) == 1) {
                    out.write(stored, at, length);
                } else {
                    // Some codecs ignore a buffer's position.
                    codec.decompress(
                            ByteBuffer.wrap(Arrays.copyOfRange(stored, at, at + length)),
                            chunk.clear());
                    out.write(chunk.array(), chunk.position(), chunk.remaining());
                }
                at += length;
            }
        } catch (RuntimeException e) {
            throw new IOException("A compressed chunk is corrupt", e);
        } finally {
            codec.close();
        }
        return out.toByteArray();
    }

    /** Wraps bytes in chunks that are marked as not compressed. */
    public byte[] wrap(byte[] bytes) {
        if (kind == OrcProto.CompressionKind.NONE) {
            return bytes;
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (int at = 0; at < bytes.length; at += chunkBytes) {
            int length = Math.min(chunkBytes, bytes.length - at);
            for (int i = 0; i < HEADER_BYTES; i++) {
                out.write((length << 1 | 1) >> i * Byte.SIZE);
            }
            out.write(bytes, at, length);
        }
        return out.toByteArray();
    }
}

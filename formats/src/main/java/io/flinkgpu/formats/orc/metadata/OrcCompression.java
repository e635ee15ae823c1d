package io.flinkgpu.formats.orc.metadata;

import com.github.luben.zstd.Zstd;
import io.flinkgpu.compat.orc.NewerOrcFields;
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
 *
 * @param codec the number that a postscript has for it
 */
@Internal
public record OrcCompression(int codec, int chunkBytes) {
    /** Flink's copy of ORC is too old to know this codec. */
    public static final int ZSTD = 5;

    static final int NONE = OrcProto.CompressionKind.NONE_VALUE;

    /** The most that a header can say. */
    static final int MAX_CHUNK_BYTES = (1 << 23) - 1;

    private static final int HEADER_BYTES = 3;
    private static final int MAX_EXPANDED_BYTES = 256 << 20;

    /** A chunk size that is out of range becomes 0. */
    static OrcCompression of(OrcProto.PostScript postScript) {
        long size = postScript.getCompressionBlockSize();
        return new OrcCompression(
                NewerOrcFields.codec(postScript),
                size < 0 || size > MAX_CHUNK_BYTES + 1 ? 0 : (int) size);
    }

    public String name() {
        return codec == ZSTD ? "ZSTD" : OrcProto.CompressionKind.valueOf(codec).name();
    }

    /** The codec's field of a postscript, in protobuf's encoding. */
    public byte[] postScriptField() {
        return new byte[] {OrcProto.PostScript.COMPRESSION_FIELD_NUMBER << 3, (byte) codec};
    }

    byte[] expand(byte[] stored) throws IOException {
        if (codec == NONE) {
            return stored;
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        CompressionCodec library =
                codec == ZSTD ? null : WriterImpl.createCodec(CompressionKind.valueOf(name()));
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
                } else if (library == null) {
                    long size =
                            Zstd.decompressByteArray(
                                    chunk.array(), 0, chunkBytes, stored, at, length);
                    out.write(chunk.array(), 0, (int) size);
                } else {
                    // Some codecs ignore a buffer's position.
                    library.decompress(
                            ByteBuffer.wrap(Arrays.copyOfRange(stored, at, at + length)),
                            chunk.clear());
                    out.write(chunk.array(), chunk.position(), chunk.remaining());
                }
                at += length;
            }
        } catch (RuntimeException e) {
            throw new IOException("A compressed chunk is corrupt", e);
        } finally {
            if (library != null) {
                library.close();
            }
        }
        return out.toByteArray();
    }

    /** Wraps bytes in chunks that are marked as not compressed. */
    public byte[] wrap(byte[] bytes) {
        if (codec == NONE) {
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

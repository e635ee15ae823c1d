package io.flinkgpu.formats.parquet.load;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Decompresses from one direct buffer into another, on any thread. */
final class DirectDecompression {
    private static final Set<CompressionCodecName> CODECS =
            EnumSet.of(
                    CompressionCodecName.UNCOMPRESSED,
                    CompressionCodecName.SNAPPY,
                    CompressionCodecName.ZSTD,
                    CompressionCodecName.GZIP,
                    CompressionCodecName.LZ4_RAW);

    private static final int GZIP_READ_BYTES = 64 << 10;

    private DirectDecompression() {}

    static boolean supports(CompressionCodecName codec) {
        return CODECS.contains(codec);
    }

    /** Fails unless the source fills the target exactly. Both start at the index 0. */
    static void decompress(CompressionCodecName codec, ByteBuffer source, ByteBuffer target)
            throws IOException {
        int size = target.remaining();
        int found =
                !source.hasRemaining()
                        ? 0
                        : switch (codec) {
                            // The library writes as much as the stream claims.
                            case SNAPPY ->
                                    Snappy.uncompressedLength(source) == size
                                            ? Snappy.uncompress(source, target)
                                            : -1;
                            case ZSTD -> Zstd.decompress(target, source);
                            case GZIP -> gunzip(source, target);
                            case LZ4_RAW -> {
                                new Lz4Decompressor().decompress(source, target);
                                yield target.position();
                            }
                            default -> target.put(source.limit(size)).position();
                        };
        if (found != size) {
            throw new IOException("a page and its header differ in length");
        }
    }

    private static int gunzip(ByteBuffer source, ByteBuffer target) throws IOException {
        try (InputStream stream =
                new GZIPInputStream(ByteBufferInputStream.wrap(source), GZIP_READ_BYTES)) {
            byte[] piece = new byte[GZIP_READ_BYTES];
            for (int count = stream.read(piece); count > 0; count = stream.read(piece)) {
                target.put(piece, 0, count);
            }
        }
        return target.position();
    }
}

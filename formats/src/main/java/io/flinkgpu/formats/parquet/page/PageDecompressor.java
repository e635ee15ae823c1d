package io.flinkgpu.formats.parquet.page;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Decompresses Parquet pages into arrays on the heap. It serves one thread. */
@Internal
public final class PageDecompressor implements AutoCloseable {
    private @Nullable CodecFactory codecs;

    /** Gives exactly {@code size} bytes, which share nothing with later results. */
    public BytesInput decompress(CompressionCodecName codec, byte[] page, int offset, int size)
            throws IOException {
        int length = page.length - offset;
        if (codec == CompressionCodecName.UNCOMPRESSED || length == 0) {
            return BytesInput.from(page, offset, length);
        }
        if (!CompressedPages.canHold(codec, ByteBuffer.wrap(page, offset, length), size)) {
            throw new IOException("A page of " + length + " bytes claims to expand to " + size);
        }
        byte[] result = new byte[size];
        if (codec == CompressionCodecName.SNAPPY) {
            // parquet-java's codec copies twice more, and allocates whatever the page claims.
            if (Snappy.uncompressedLength(page, offset, length) != size) {
                throw new IOException("A page and its header differ in length");
            }
            Snappy.uncompress(page, offset, length, result, 0);
        } else {
            if (codecs == null) {
                codecs = new CodecFactory(new PlainParquetConfiguration(), 0);
            }
            BytesInput lazy =
                    codecs.getDecompressor(codec)
                            .decompress(BytesInput.from(page, offset, length), size);
            if (lazy.toInputStream().readNBytes(result, 0, size) != size) {
                throw new IOException("A page is shorter than its header says");
            }
        }
        return BytesInput.from(result);
    }

    @Override
    public void close() {
        if (codecs != null) {
            codecs.release();
            codecs = null;
        }
    }
}

package io.flinkgpu.formats.parquet.page;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStream;
import io.airlift.compress.lz4.Lz4Compressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

class CompressedPagesTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 300, 70_000, 600_000})
    void tellsOneStreamFromTwo(int size) throws IOException {
        // Noise and then zeros make blocks of every kind.
        byte[] noise = new byte[size / 3];
        new Random(size).nextBytes(noise);
        byte[] plain = Arrays.copyOf(noise, size);
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        ByteArrayOutputStream streamed = new ByteArrayOutputStream();
        try (OutputStream first = new GZIPOutputStream(gzip);
                OutputStream second = new ZstdOutputStream(streamed).setChecksum(true)) {
            first.write(plain);
            second.write(plain);
        }
        check(CompressionCodecName.GZIP, gzip.toByteArray(), size);
        check(CompressionCodecName.ZSTD, streamed.toByteArray(), size);
        check(CompressionCodecName.ZSTD, Zstd.compress(plain), size);
    }

    @ParameterizedTest
    @ValueSource(ints = {300, 70_000, 600_000})
    void believesTheTrueSizeAndNoMore(int size) throws IOException {
        byte[] noise = new byte[size / 20];
        new Random(size).nextBytes(noise);
        byte[] plain = Arrays.copyOf(noise, size);
        Lz4Compressor lz4 = new Lz4Compressor();
        byte[] block = new byte[lz4.maxCompressedLength(size)];
        int length = lz4.compress(plain, 0, size, block, 0, block.length);
        ByteArrayOutputStream members = new ByteArrayOutputStream();
        for (int half = 0; half < 2; half++) {
            try (OutputStream member = new GZIPOutputStream(members)) {
                member.write(plain, half * size / 2, size / 2);
            }
        }
        checkSize(CompressionCodecName.LZ4_RAW, Arrays.copyOf(block, length), size);
        checkSize(CompressionCodecName.SNAPPY, Snappy.compress(plain), size);
        checkSize(CompressionCodecName.GZIP, members.toByteArray(), size);
    }

    private static void checkSize(CompressionCodecName codec, byte[] stored, int size)
            throws IOException {
        assertThat(CompressedPages.canHold(codec, ByteBuffer.wrap(stored), size)).isTrue();
        assertThat(CompressedPages.canHold(codec, ByteBuffer.wrap(stored), size + 1)).isFalse();
    }

    private static void check(CompressionCodecName codec, byte[] one, int size) {
        assertThat(CompressedPages.isOneStream(codec, ByteBuffer.wrap(one), size)).isTrue();
        assertThat(
                        CompressedPages.isOneStream(
                                codec,
                                ByteBuffer.allocate(2 * one.length).put(one).put(one).flip(),
                                2 * size))
                .isFalse();
    }
}

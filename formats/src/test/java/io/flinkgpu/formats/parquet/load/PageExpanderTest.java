package io.flinkgpu.formats.parquet.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.flinkgpu.formats.parquet.page.StoredPage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** parquet-java's own decoders read what the expander writes. */
class PageExpanderTest {
    private static final DecoderLeaf COLUMN =
            new DecoderLeaf(0, VarCharType.STRING_TYPE, Type.BYTE_ARRAY, 0, List.of(1), null);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
    void keepsEveryValueAndNull(int seed) throws IOException {
        Random random = new Random(seed);
        List<String> values = new ArrayList<>();
        int longest = 1 << 4 + random.nextInt(14);
        for (long bytes = 0; bytes < 1 << 20; ) {
            // Runs that are all NULL, never NULL and mixed make levels of both kinds.
            double nulls = random.nextInt(3) / 2.0;
            for (int i = random.nextInt(40); i >= 0; i--) {
                String value =
                        random.nextDouble() < nulls
                                ? null
                                : "x".repeat(random.nextInt(longest)) + i;
                values.add(value);
                bytes += value == null ? 0 : value.length();
            }
        }
        StoredPage page = page(values, seed % 2 == 1);
        PageExpander expander = new PageExpander(COLUMN, CompressionCodecName.ZSTD);
        ByteBuffer target = ByteBuffer.allocateDirect((int) expander.mostBytes(page));
        expander.expand(page, target);
        assertThat(read(target.flip())).isEqualTo(values);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 7, 8, 9, 15, 16, 17, 24, 31, 32})
    void keepsEveryDictionaryIndex(int bits) throws IOException {
        Random random = new Random(bits);
        List<String> values = new ArrayList<>();
        while (values.size() < 250_000) {
            // Some runs are longer than a new page.
            int length = random.nextInt(random.nextInt(200) == 0 ? 30_000 : 40);
            double nulls = random.nextInt(3) / 2.0;
            boolean repeats = random.nextBoolean();
            int index = 0;
            for (int i = 0; i <= length; i++) {
                index = repeats && i > 0 ? index : (int) random.nextLong(1L << bits);
                values.add(random.nextDouble() < nulls ? null : String.valueOf(index));
            }
        }
        StoredPage page =
                page(values, bits % 2 == 1, Encoding.RLE_DICTIONARY, indices(values, bits));
        PageExpander expander = new PageExpander(COLUMN, CompressionCodecName.ZSTD);
        assertThat(expander.isNeeded(page)).isTrue();
        ByteBuffer target = ByteBuffer.allocateDirect((int) expander.mostBytes(page));
        expander.expand(page, target);
        assertThat(read(target.flip())).isEqualTo(values);
        assertThat(
                        Util.readPageHeader(ByteBufferInputStream.wrap(target))
                                .getData_page_header()
                                .getNum_values())
                .isLessThan(values.size() / 10);
    }

    @Test
    void refusesAPageWithFewerIndicesThanValues() throws IOException {
        List<String> values = new Random(1).ints(250_000, 0, 8).mapToObj(String::valueOf).toList();
        byte[] indices = indices(values, 3);
        StoredPage page =
                page(
                        values,
                        false,
                        Encoding.RLE_DICTIONARY,
                        Arrays.copyOf(indices, indices.length - 1));
        PageExpander expander = new PageExpander(COLUMN, CompressionCodecName.ZSTD);
        assertThatThrownBy(() -> expander.expand(page, ByteBuffer.allocateDirect(2 << 20)))
                .hasMessage("a page ends before its indices do");
    }

    @Test
    void refusesAPageWithFewerLevelsThanRows() throws IOException {
        StoredPage page = page(Collections.nCopies(1000, "x".repeat(1000)), false);
        page.header().getData_page_header().setNum_values(1001);
        PageExpander expander = new PageExpander(COLUMN, CompressionCodecName.ZSTD);
        assertThatThrownBy(() -> expander.expand(page, ByteBuffer.allocateDirect(2 << 20)))
                .isInstanceOf(BufferUnderflowException.class);
    }

    private static byte[] runs(Stream<Integer> numbers, int bits) throws IOException {
        try (RunLengthBitPackingHybridEncoder encoder =
                new RunLengthBitPackingHybridEncoder(
                        bits, 64, 1 << 20, new HeapByteBufferAllocator())) {
            for (int number : numbers.toList()) {
                encoder.writeInt(number);
            }
            return encoder.toBytes().toByteArray();
        }
    }

    /** Each value is its own index. */
    private static byte[] indices(List<String> values, int bits) throws IOException {
        byte[] runs = runs(values.stream().filter(Objects::nonNull).map(Integer::valueOf), bits);
        return ByteBuffer.allocate(1 + runs.length).put((byte) bits).put(runs).array();
    }

    private static StoredPage page(List<String> values, boolean secondVersion) throws IOException {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        for (String value : values) {
            if (value != null) {
                BytesUtils.writeIntLittleEndian(plain, value.length());
                plain.writeBytes(value.getBytes(StandardCharsets.US_ASCII));
            }
        }
        return page(values, secondVersion, Encoding.PLAIN, plain.toByteArray());
    }

    private static StoredPage page(
            List<String> values, boolean secondVersion, Encoding encoding, byte[] encoded)
            throws IOException {
        byte[] levels = runs(values.stream().map(value -> value == null ? 0 : 1), 1);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        PageHeader header = new PageHeader();
        if (secondVersion) {
            body.writeBytes(levels);
            body.writeBytes(Zstd.compress(encoded));
            header.setType(PageType.DATA_PAGE_V2)
                    .setUncompressed_page_size(levels.length + encoded.length)
                    .setData_page_header_v2(
                            new DataPageHeaderV2(
                                    values.size(),
                                    Collections.frequency(values, null),
                                    values.size(),
                                    encoding,
                                    levels.length,
                                    0));
        } else {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            BytesUtils.writeIntLittleEndian(whole, levels.length);
            whole.writeBytes(levels);
            whole.writeBytes(encoded);
            body.writeBytes(Zstd.compress(whole.toByteArray()));
            header.setType(PageType.DATA_PAGE)
                    .setUncompressed_page_size(whole.size())
                    .setData_page_header(
                            new DataPageHeader(
                                    values.size(), encoding, Encoding.RLE, Encoding.RLE));
        }
        return new StoredPage(
                header.setCompressed_page_size(body.size()),
                ByteBuffer.allocateDirect(body.size()).put(body.toByteArray()).flip());
    }

    private static List<String> read(ByteBuffer pages) throws IOException {
        ByteBufferInputStream stream = ByteBufferInputStream.wrap(pages);
        List<String> values = new ArrayList<>();
        while (stream.available() > 0) {
            PageHeader header = Util.readPageHeader(stream);
            ByteBufferInputStream body = stream.sliceStream(header.getCompressed_page_size());
            RunLengthBitPackingHybridDecoder levels =
                    new RunLengthBitPackingHybridDecoder(
                            1, body.sliceStream(BytesUtils.readIntLittleEndian(body)));
            RunLengthBitPackingHybridDecoder indices =
                    header.getData_page_header().getEncoding() == Encoding.PLAIN
                            ? null
                            : new RunLengthBitPackingHybridDecoder(body.read(), body);
            for (int i = 0; i < header.getData_page_header().getNum_values(); i++) {
                if (levels.readInt() == 0) {
                    values.add(null);
                } else if (indices != null) {
                    values.add(String.valueOf(indices.readInt()));
                } else {
                    byte[] text = body.readNBytes(BytesUtils.readIntLittleEndian(body));
                    values.add(new String(text, StandardCharsets.US_ASCII));
                }
            }
            assertThat(body.available()).isZero();
        }
        return values;
    }
}

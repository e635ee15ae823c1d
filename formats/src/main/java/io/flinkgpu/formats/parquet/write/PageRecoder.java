package io.flinkgpu.formats.parquet.write;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.formats.parquet.page.PageDecompressor;
import io.flinkgpu.formats.parquet.page.PageLevels;
import io.flinkgpu.formats.parquet.page.StoredPage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Encodes a column chunk that cuDF has written a second time, where cuDF cannot write what Flink's
 * schema says. That is so for {@link FixedLengthDecimals}, and for a NOT NULL field of a row that
 * may be NULL: cuDF has to write such a field as optional, which gives it one definition level too
 * many.
 */
final class PageRecoder {
    private final SchemaPath stored;
    private final SchemaPath wanted;
    private final CompressionCodecName codec;

    /** For each stored definition level, the wanted one. */
    private final int[] levels;

    /**
     * @param wanted may be required where the stored path is optional, if no value is missing there
     * @param codec for the pages that are encoded again
     */
    PageRecoder(SchemaPath stored, SchemaPath wanted, CompressionCodecName codec) {
        checkState(
                stored.elements().size() == wanted.elements().size()
                        && (isDecimal(wanted)
                                || holds(stored.leaf().getType(), wanted.leaf().getType())),
                "A column was written as %s, and not as %s",
                stored,
                wanted);
        this.stored = stored;
        this.wanted = wanted;
        this.codec = codec;
        this.levels = new int[stored.maxDefinitionLevel() + 1];
        int level = 0;
        for (int i = 0; i < stored.elements().size(); i++) {
            if (stored.repetitions().get(i) != FieldRepetitionType.REQUIRED) {
                level++;
                levels[level] =
                        levels[level - 1]
                                + (wanted.repetitions().get(i) == FieldRepetitionType.REQUIRED
                                        ? 0
                                        : 1);
            }
        }
        checkState(
                levels[level] == wanted.maxDefinitionLevel(),
                "%s cannot become %s",
                stored,
                wanted);
    }

    /** Floats may have been written as their bits, which makes no difference to a page. */
    private static boolean holds(Type stored, Type wanted) {
        return stored == wanted
                || (stored == Type.INT32 && wanted == Type.FLOAT)
                || (stored == Type.INT64 && wanted == Type.DOUBLE);
    }

    private static boolean isDecimal(SchemaPath path) {
        return path.leaf().getType() == Type.FIXED_LEN_BYTE_ARRAY;
    }

    /** Converts the pages in parallel if it has to, and updates all metadata but the sizes. */
    List<StoredPage> recode(ColumnMetaData chunk, List<StoredPage> pages) {
        if (!isDecimal(wanted) && keepsLevels()) {
            return pages;
        }
        CompressionCodecName storedCodec = CompressionCodecName.fromParquet(chunk.getCodec());
        chunk.setCodec(codec.getParquetCompressionCodec());
        boolean dropsDictionary =
                isDecimal(wanted) && pages.get(0).header().getType() == PageType.DICTIONARY_PAGE;
        FixedLengthDecimals decimals =
                isDecimal(wanted)
                        ? new FixedLengthDecimals(
                                stored.leaf(),
                                wanted.leaf().getType_length(),
                                dropsDictionary
                                        ? expand(pages.get(0), storedCodec)
                                        : ByteBuffer.allocate(0))
                        : null;
        if (decimals != null) {
            decimals.describe(chunk);
        }
        return IntStream.range(dropsDictionary ? 1 : 0, pages.size())
                .parallel()
                .mapToObj(pages::get)
                .map(page -> recode(page.header().deepCopy(), expand(page, storedCodec), decimals))
                .toList();
    }

    private boolean keepsLevels() {
        return stored.maxDefinitionLevel() == wanted.maxDefinitionLevel();
    }

    private StoredPage recode(
            PageHeader header, ByteBuffer page, @Nullable FixedLengthDecimals decimals) {
        try {
            byte[] plain =
                    header.getType() == PageType.DICTIONARY_PAGE
                            ? page.array()
                            : recodeData(header, page, decimals);
            byte[] body = compress(plain);
            return new StoredPage(
                    header.setUncompressed_page_size(plain.length)
                            .setCompressed_page_size(body.length),
                    ByteBuffer.wrap(body));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A page is its repetition levels, its definition levels and its values. */
    private byte[] recodeData(
            PageHeader header, ByteBuffer page, @Nullable FixedLengthDecimals decimals)
            throws IOException {
        checkState(header.getType() == PageType.DATA_PAGE, "A page is a %s", header.getType());
        DataPageHeader data = header.getData_page_header();
        int definitions =
                stored.repetitions().contains(FieldRepetitionType.REPEATED)
                        ? afterLevels(page, 0)
                        : 0;
        int values = stored.maxDefinitionLevel() > 0 ? afterLevels(page, definitions) : 0;
        int count = data.getNum_values();
        PageLevels storedLevels =
                values == 0
                        ? PageLevels.NONE
                        : PageLevels.read(
                                page.slice(definitions + Integer.BYTES, page.getInt(definitions)),
                                count,
                                stored.maxDefinitionLevel());
        ByteArrayOutputStream out = new ByteArrayOutputStream(page.limit());
        out.write(page.array(), 0, keepsLevels() ? values : definitions);
        if (!keepsLevels()) {
            out.write(storedLevels.map(levels).encode(0, count));
        }
        page.position(values);
        if (decimals == null) {
            out.write(page.array(), values, page.remaining());
        } else {
            out.write(
                    switch (data.getEncoding()) {
                        case PLAIN -> decimals.narrow(page);
                        case PLAIN_DICTIONARY, RLE_DICTIONARY ->
                                decimals.lookUp(page, storedLevels.countGreatest(0, count));
                        default ->
                                throw new IllegalStateException(
                                        "Decimals have the encoding " + data.getEncoding());
                    });
            data.setEncoding(Encoding.PLAIN).unsetStatistics();
        }
        return out.toByteArray();
    }

    private static int afterLevels(ByteBuffer page, int start) {
        return start + Integer.BYTES + page.getInt(start);
    }

    private static ByteBuffer expand(StoredPage page, CompressionCodecName codec) {
        int size = page.header().getUncompressed_page_size();
        try (PageDecompressor decompressor = new PageDecompressor()) {
            return ByteBuffer.wrap(
                            decompressor
                                    .decompress(codec, page.bytes(), 0, size)
                                    .toInputStream()
                                    .readNBytes(size))
                    .order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte[] compress(byte[] plain) throws IOException {
        if (codec == CompressionCodecName.SNAPPY) {
            // parquet-java's codec allocates direct buffers for each compressor.
            return Snappy.compress(plain);
        }
        CodecFactory codecs = new CodecFactory(new PlainParquetConfiguration(), plain.length);
        try {
            BytesInput body = codecs.getCompressor(codec).compress(BytesInput.from(plain));
            return body.toInputStream().readAllBytes();
        } finally {
            codecs.release();
        }
    }
}

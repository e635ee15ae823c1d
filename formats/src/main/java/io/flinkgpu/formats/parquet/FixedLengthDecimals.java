package io.flinkgpu.formats.parquet;

import static org.apache.flink.util.Preconditions.checkState;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Converts a column of decimals to the form that Flink writes: plain pages of big-endian values,
 * each as short as the precision allows. cuDF writes integers or 16 bytes, and its Java API cannot
 * ask for another length. Dictionaries are expanded, since Flink's reader fails on a dictionary of
 * fixed-length decimals with up to 18 digits.
 */
final class FixedLengthDecimals {
    private final boolean optional;
    private final boolean littleEndian;
    private final int storedBytes;
    private final int wantedBytes;
    private final CompressionCodecName codec;

    /**
     * @param stored the column as it is, with values that fit the wanted length
     * @param codec for the converted pages
     */
    FixedLengthDecimals(SchemaElement stored, int wantedBytes, CompressionCodecName codec) {
        this.optional = stored.getRepetition_type() == FieldRepetitionType.OPTIONAL;
        this.littleEndian = stored.getType() != Type.FIXED_LEN_BYTE_ARRAY;
        this.storedBytes =
                switch (stored.getType()) {
                    case INT32 -> Integer.BYTES;
                    case INT64 -> Long.BYTES;
                    default -> stored.getType_length();
                };
        this.wantedBytes = wantedBytes;
        this.codec = codec;
    }

    /** Converts the pages of a chunk in parallel, and updates all its metadata but the sizes. */
    List<StoredPage> convert(ColumnMetaData chunk, List<StoredPage> pages) {
        CompressionCodecName storedCodec = CompressionCodecName.fromParquet(chunk.getCodec());
        boolean hasDictionary = pages.get(0).header().getType() == PageType.DICTIONARY_PAGE;
        byte[] dictionary = hasDictionary ? narrow(expand(pages.get(0), storedCodec)) : new byte[0];
        chunk.setType(Type.FIXED_LEN_BYTE_ARRAY)
                .setCodec(codec.getParquetCompressionCodec())
                .setEncodings(List.of(Encoding.PLAIN, Encoding.RLE))
                .unsetEncoding_stats();
        if (chunk.isSetStatistics()) {
            chunk.setStatistics(convert(chunk.getStatistics()));
        }
        return pages.subList(hasDictionary ? 1 : 0, pages.size()).parallelStream()
                .map(page -> convert(page.header(), expand(page, storedCodec), dictionary))
                .toList();
    }

    private Statistics convert(Statistics stored) {
        Statistics result = stored.deepCopy();
        result.unsetMin();
        result.unsetMax();
        if (stored.isSetMin_value() && stored.isSetMax_value()) {
            result.setMin_value(narrow(ByteBuffer.wrap(stored.getMin_value())));
            result.setMax_value(narrow(ByteBuffer.wrap(stored.getMax_value())));
        }
        return result;
    }

    private StoredPage convert(PageHeader header, ByteBuffer page, byte[] dictionary) {
        checkState(header.getType() == PageType.DATA_PAGE, "A page is a %s", header.getType());
        DataPageHeader data = header.getData_page_header().deepCopy();
        int levelBytes = optional ? Integer.BYTES + page.getInt(0) : 0;
        page.position(levelBytes);
        try {
            byte[] values =
                    switch (data.getEncoding()) {
                        case PLAIN -> narrow(page);
                        case PLAIN_DICTIONARY, RLE_DICTIONARY ->
                                lookUp(page, countValues(page, data.getNum_values()), dictionary);
                        default ->
                                throw new IllegalStateException(
                                        "Decimals have the encoding " + data.getEncoding());
                    };
            byte[] plain = Arrays.copyOf(page.array(), levelBytes + values.length);
            System.arraycopy(values, 0, plain, levelBytes, values.length);
            byte[] body = compress(plain);
            data.setEncoding(Encoding.PLAIN).unsetStatistics();
            return new StoredPage(
                    new PageHeader(PageType.DATA_PAGE, plain.length, body.length)
                            .setData_page_header(data),
                    ByteBuffer.wrap(body));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Plain values in the wanted length. */
    private byte[] narrow(ByteBuffer plain) {
        int count = plain.remaining() / storedBytes;
        byte[] stored = plain.array();
        byte[] values = new byte[count * wantedBytes];
        int first = plain.position() + (littleEndian ? wantedBytes - 1 : storedBytes - wantedBytes);
        int step = littleEndian ? -1 : 1;
        for (int at = 0; at < wantedBytes; at++) {
            int from = first + at * step;
            for (int i = 0; i < count; i++) {
                values[i * wantedBytes + at] = stored[from + i * storedBytes];
            }
        }
        return values;
    }

    /** The rows of a page that are not NULL. */
    private int countValues(ByteBuffer page, int rows) throws IOException {
        if (!optional) {
            return rows;
        }
        RunLengthBitPackingHybridDecoder levels = decoder(1, page, Integer.BYTES);
        int count = 0;
        for (int row = 0; row < rows; row++) {
            count += levels.readInt();
        }
        return count;
    }

    private byte[] lookUp(ByteBuffer page, int count, byte[] dictionary) throws IOException {
        byte[] values = new byte[count * wantedBytes];
        if (count > 0) {
            int bits = page.get();
            RunLengthBitPackingHybridDecoder ids = decoder(bits, page, page.position());
            for (int at = 0; at < values.length; at += wantedBytes) {
                System.arraycopy(dictionary, ids.readInt() * wantedBytes, values, at, wantedBytes);
            }
        }
        return values;
    }

    private static RunLengthBitPackingHybridDecoder decoder(int bits, ByteBuffer page, int from) {
        return new RunLengthBitPackingHybridDecoder(
                bits, new ByteArrayInputStream(page.array(), from, page.limit() - from));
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

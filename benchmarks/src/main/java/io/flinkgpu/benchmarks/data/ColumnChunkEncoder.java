package io.flinkgpu.benchmarks.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.function.IntUnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Encodes one column of a row group for {@link FlatParquetWriter}, with the page sizes,
 * dictionaries and statistics that parquet-java chooses by default. The column is optional, and
 * holds integers or strings.
 */
@Internal
@SuppressWarnings("deprecation") // Version 1 of the format has only the deprecated encodings.
public final class ColumnChunkEncoder {
    static final int PAGE_ROWS = ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT;

    private final PrimitiveType type;
    private final PageWriter pages;
    private final PageValues values;
    private final BitSet nulls = new BitSet();
    private final int[] ids = new int[PAGE_ROWS];
    private int rows;
    private boolean usesDictionary = true;

    /** The entries that written pages refer to. */
    private int dictionarySize;

    ColumnChunkEncoder(PrimitiveType type, PageWriter pages) {
        this.type = type;
        this.pages = pages;
        this.values =
                switch (type.getPrimitiveTypeName()) {
                    case INT32, INT64 ->
                            new IntegerPageValues(
                                    type.getPrimitiveTypeName() == PrimitiveTypeName.INT64);
                    case BINARY -> new TextPageValues();
                    default -> throw new IllegalArgumentException("Cannot write " + type);
                };
    }

    public void add(long integer) {
        endRow(((IntegerPageValues) values).add(integer));
    }

    public void add(String text) {
        endRow(((TextPageValues) values).add(text));
    }

    public void addNull() {
        nulls.set(rows);
        endRow(0);
    }

    private void endRow(int plainBytes) {
        if (++rows == PAGE_ROWS || plainBytes >= ParquetProperties.DEFAULT_PAGE_SIZE) {
            try {
                writePage();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    long bufferedBytes() {
        return pages.getMemSize() + values.plainBytes();
    }

    void finish() throws IOException {
        if (rows > 0) {
            writePage();
        }
        if (dictionarySize > 0) {
            pages.writeDictionaryPage(
                    new DictionaryPage(
                            BytesInput.from(values.dictionary(dictionarySize)),
                            dictionarySize,
                            Encoding.PLAIN_DICTIONARY));
        }
    }

    private void writePage() throws IOException {
        int count = rows - nulls.cardinality();
        BytesInput data = usesDictionary && count > 0 ? dictionaryIds(count) : BytesInput.empty();
        boolean plain = data.size() == 0;
        BytesInput levels =
                count == rows
                        ? BytesInput.concat(BytesInput.fromUnsignedVarInt(rows << 1), oneByte(1))
                        : runs(1, rows, row -> nulls.get(row) ? 0 : 1);
        Statistics<?> statistics = Statistics.createStats(type);
        statistics.incrementNumNulls(rows - count);
        if (count > 0) {
            values.addBoundsTo(statistics);
        }
        pages.writePage(
                BytesInput.concat(
                        BytesInput.fromInt((int) levels.size()),
                        levels,
                        plain ? BytesInput.from(values.plain()) : data),
                rows,
                rows,
                statistics,
                Encoding.BIT_PACKED,
                Encoding.RLE,
                plain ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY);
        values.clear();
        nulls.clear();
        rows = 0;
    }

    /**
     * Gives up for good, with no bytes, if the dictionary is too large or saves nothing at first.
     */
    private BytesInput dictionaryIds(int count) throws IOException {
        int entries = values.intern(ids);
        int width = BytesUtils.getWidthFromMaxInt(entries - 1);
        BytesInput encoded = BytesInput.concat(oneByte(width), runs(width, count, i -> ids[i]));
        long dictionaryBytes = values.dictionaryBytes();
        if (dictionaryBytes > ParquetProperties.DEFAULT_DICTIONARY_PAGE_SIZE
                || dictionarySize == 0 && encoded.size() + dictionaryBytes >= values.plainBytes()) {
            usesDictionary = false;
            return BytesInput.empty();
        }
        dictionarySize = entries;
        return encoded;
    }

    private static BytesInput runs(int width, int count, IntUnaryOperator value)
            throws IOException {
        RunLengthBitPackingHybridEncoder encoder =
                new RunLengthBitPackingHybridEncoder(
                        width,
                        count * (width + 1) / Byte.SIZE + Long.SIZE,
                        ParquetProperties.DEFAULT_PAGE_SIZE,
                        HeapByteBufferAllocator.getInstance());
        for (int i = 0; i < count; i++) {
            encoder.writeInt(value.applyAsInt(i));
        }
        return encoder.toBytes();
    }

    private static BytesInput oneByte(int value) {
        return BytesInput.from(new byte[] {(byte) value});
    }
}

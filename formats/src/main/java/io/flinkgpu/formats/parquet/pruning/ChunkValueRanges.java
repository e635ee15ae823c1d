package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.parquet.metadata.PageIndex;
import io.flinkgpu.formats.parquet.page.ChunkPageReader;
import io.flinkgpu.formats.parquet.page.PageDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Reads the ranges in which a column chunk's values lie, from its dictionary or its page index.
 * They show gaps that the chunk's least and greatest value hide.
 */
final class ChunkValueRanges {
    /** Reading more of a chunk in advance would take back much of what skipping it saves. */
    private static final int MOST_BYTES = 64 << 10;

    private ChunkValueRanges() {}

    /**
     * The entries of the chunk's dictionary, or else the bounds of its pages.
     *
     * @return nothing if the chunk has neither, or more than {@code mostPieces} of them
     */
    static List<Statistics<?>> read(ByteSource source, ColumnChunkMetaData chunk, int mostPieces)
            throws IOException {
        List<Statistics<?>> entries = dictionary(source, chunk, mostPieces);
        return entries.isEmpty() ? pages(source, chunk, mostPieces) : entries;
    }

    private static List<Statistics<?>> dictionary(
            ByteSource source, ColumnChunkMetaData chunk, int mostPieces) throws IOException {
        long length = chunk.getFirstDataPageOffset() - chunk.getStartingPos();
        if (!isAllInDictionary(chunk) || length <= 0 || length > MOST_BYTES) {
            return List.of();
        }
        try (PageDecompressor decompressor = new PageDecompressor()) {
            InputStream stored = bytes(source, chunk.getStartingPos(), (int) length);
            DictionaryPage page =
                    new ChunkPageReader(stored, chunk.getValueCount(), chunk, decompressor)
                            .readDictionaryPage();
            if (page == null || page.getDictionarySize() > mostPieces) {
                return List.of();
            }
            PrimitiveType type = chunk.getPrimitiveType();
            ByteBuffer plain =
                    ByteBuffer.wrap(page.getBytes().toInputStream().readAllBytes())
                            .order(ByteOrder.LITTLE_ENDIAN);
            List<Statistics<?>> entries = new ArrayList<>();
            for (int i = 0; i < page.getDictionarySize(); i++) {
                ByteBuffer value = nextValue(plain, type);
                entries.add(PageIndex.range(type, value, value));
            }
            return entries;
        }
    }

    /** A writer goes on with plain pages once its dictionary is full. */
    @SuppressWarnings("deprecation") // Older writers list only these encodings.
    private static boolean isAllInDictionary(ColumnChunkMetaData chunk) {
        EncodingStats pages = chunk.getEncodingStats();
        if (pages != null) {
            return pages.hasDictionaryEncodedPages() && !pages.hasNonDictionaryEncodedPages();
        }
        return chunk.getEncodings().contains(Encoding.PLAIN_DICTIONARY)
                && List.of(Encoding.PLAIN_DICTIONARY, Encoding.RLE, Encoding.BIT_PACKED)
                        .containsAll(chunk.getEncodings());
    }

    /** Statistics store a value as the plain encoding does, but without a length. */
    private static ByteBuffer nextValue(ByteBuffer plain, PrimitiveType type) throws IOException {
        int length =
                switch (type.getPrimitiveTypeName()) {
                    case INT32, FLOAT -> Integer.BYTES;
                    case INT64, DOUBLE -> Long.BYTES;
                    case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
                    case BINARY -> plain.getInt();
                    case BOOLEAN, INT96 -> throw new IOException("Such values have no range");
                };
        ByteBuffer value = plain.slice(plain.position(), length);
        plain.position(plain.position() + length);
        return value;
    }

    private static List<Statistics<?>> pages(
            ByteSource source, ColumnChunkMetaData chunk, int mostPieces) throws IOException {
        List<Statistics<?>> pages = new ArrayList<>();
        for (PageIndex.Content page : PageIndex.contents(source, chunk)) {
            if (page.range() != null) {
                pages.add(page.range());
            }
        }
        return pages.size() > mostPieces ? List.of() : pages;
    }

    private static InputStream bytes(ByteSource source, long from, int length) throws IOException {
        byte[] bytes = new byte[length];
        source.read(from, ByteBuffer.wrap(bytes));
        return new ByteArrayInputStream(bytes);
    }
}

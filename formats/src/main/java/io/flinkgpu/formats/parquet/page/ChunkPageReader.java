package io.flinkgpu.formats.parquet.page;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * Streams the pages of one column chunk. Unlike parquet-java's file reader, it works from a cached
 * footer, never holds a whole row group, and checks a header's sizes before it allocates them.
 */
@Internal
public final class ChunkPageReader implements PageReader, PageReadStore {
    private static final int READ_BYTES = 2 << 20;

    /** Early versions of parquet-java leave the dictionary's header out of a chunk's size. */
    private static final int UNCOUNTED_BYTES = 128;

    /** A page up to this size is believed even if the footer says that its chunk is smaller. */
    private static final int PLAUSIBLE_PAGE_BYTES = 16 << 20;

    private final ColumnChunkMetaData chunk;
    private final long rows;
    private final PageDecompressor decompressor;
    private final InputStream stream;
    private @Nullable PageHeader peeked;
    private long valuesGiven;

    /**
     * @param stream starts where the chunk does, and knows exactly how much of it is available
     */
    public ChunkPageReader(
            InputStream stream,
            long rows,
            ColumnChunkMetaData chunk,
            PageDecompressor decompressor) {
        this.chunk = chunk;
        this.rows = rows;
        this.decompressor = decompressor;
        this.stream = stream;
    }

    public static ChunkPageReader of(
            ByteSource source,
            RowGroup group,
            ColumnChunkMetaData chunk,
            PageDecompressor decompressor) {
        long start = chunk.getStartingPos();
        long end =
                Math.min(
                        group.file().source().length(),
                        start + chunk.getTotalSize() + UNCOUNTED_BYTES);
        return new ChunkPageReader(
                source.stream(start, end, READ_BYTES), group.rows(), chunk, decompressor);
    }

    @Override
    public PageReader getPageReader(ColumnDescriptor column) {
        return this;
    }

    @Override
    public long getRowCount() {
        return rows;
    }

    @Override
    public long getTotalValueCount() {
        return chunk.getValueCount();
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        try {
            PageHeader header = nextHeader();
            if (header.getType() != PageType.DICTIONARY_PAGE) {
                peeked = header;
                return null;
            }
            DictionaryPageHeader dictionary = header.getDictionary_page_header();
            int size = header.getUncompressed_page_size();
            check(dictionary.getNum_values() >= 0 && dictionary.getNum_values() <= size);
            return new DictionaryPage(
                    decompressor.decompress(chunk.getCodec(), body(header), 0, size),
                    dictionary.getNum_values(),
                    encoding(dictionary.getEncoding()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Null after the last. Flink's reader of nested columns would take an empty page for that. */
    @Override
    public @Nullable DataPage readPage() {
        try {
            while (valuesGiven < chunk.getValueCount()) {
                PageHeader header = nextHeader();
                byte[] body = body(header);
                check(header.getType() != PageType.DICTIONARY_PAGE);
                if (header.getType() != PageType.INDEX_PAGE) {
                    DataPage page =
                            header.getType() == PageType.DATA_PAGE
                                    ? firstVersion(header, body)
                                    : secondVersion(header, body);
                    valuesGiven += page.getValueCount();
                    if (page.getValueCount() > 0) {
                        return page;
                    }
                }
            }
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private DataPage firstVersion(PageHeader header, byte[] body) throws IOException {
        DataPageHeader page = header.getData_page_header();
        check(page.getNum_values() >= 0 && page.getNum_values() <= chunk.getValueCount());
        int size = header.getUncompressed_page_size();
        return new DataPageV1(
                decompressor.decompress(chunk.getCodec(), body, 0, size),
                page.getNum_values(),
                size,
                null,
                encoding(page.getRepetition_level_encoding()),
                encoding(page.getDefinition_level_encoding()),
                encoding(page.getEncoding()));
    }

    private DataPage secondVersion(PageHeader header, byte[] body) throws IOException {
        DataPageHeaderV2 page = header.getData_page_header_v2();
        int repetition = page.getRepetition_levels_byte_length();
        int definition = page.getDefinition_levels_byte_length();
        check(page.getNum_values() >= 0 && page.getNum_values() <= chunk.getValueCount());
        check(repetition >= 0 && definition >= 0 && (long) repetition + definition <= body.length);
        int levels = repetition + definition;
        return DataPageV2.uncompressed(
                page.getNum_rows(),
                page.getNum_nulls(),
                page.getNum_values(),
                BytesInput.from(body, 0, repetition),
                BytesInput.from(body, repetition, definition),
                encoding(page.getEncoding()),
                decompressor.decompress(
                        page.isIs_compressed()
                                ? chunk.getCodec()
                                : CompressionCodecName.UNCOMPRESSED,
                        body,
                        levels,
                        header.getUncompressed_page_size() - levels),
                null);
    }

    private PageHeader nextHeader() throws IOException {
        PageHeader header = peeked != null ? peeked : Util.readPageHeader(stream);
        peeked = null;
        int stored = header.getCompressed_page_size();
        int size = header.getUncompressed_page_size();
        check(stored >= 0 && stored <= stream.available());
        check(
                size >= 0
                        && size
                                <= Math.max(
                                        PLAUSIBLE_PAGE_BYTES, chunk.getTotalUncompressedSize()));
        return header;
    }

    private byte[] body(PageHeader header) throws IOException {
        byte[] body = new byte[header.getCompressed_page_size()];
        check(stream.readNBytes(body, 0, body.length) == body.length);
        return body;
    }

    private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
        return Encoding.valueOf(stored.name());
    }

    private static void check(boolean condition) throws IOException {
        if (!condition) {
            throw new IOException("A page header does not fit its column chunk");
        }
    }
}

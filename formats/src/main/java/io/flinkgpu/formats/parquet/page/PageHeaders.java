package io.flinkgpu.formats.parquet.page;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Checks a column chunk's page headers before a GPU follows them. A bad size or count there, or
 * damage that a page's checksum shows, can send a kernel out of bounds. That ends every job on the
 * device, not just the one with the bad file.
 */
@Internal
public final class PageHeaders {
    private PageHeaders() {}

    /**
     * The pages, if they lie within the bytes, hold so many values, match their checksums if they
     * have any, and are each compressed in one piece that can hold what its header claims.
     */
    public static Optional<List<StoredPage>> validPages(
            ByteBuffer bytes, ColumnChunkMetaData chunk, long values) {
        ByteBufferInputStream stream = ByteBufferInputStream.wrap(bytes);
        List<StoredPage> pages = new ArrayList<>();
        long found = 0;
        try {
            while (found < values) {
                PageHeader header = Util.readPageHeader(stream);
                StoredPage page =
                        new StoredPage(
                                header, stream.slice(header.getCompressed_page_size()).slice());
                if (!isConsistent(page, pages.isEmpty()) || !isIntact(page, chunk)) {
                    return Optional.empty();
                }
                pages.add(page);
                found += page.values();
            }
        } catch (IOException | RuntimeException unreadable) {
            return Optional.empty();
        }
        return found == values ? Optional.of(pages) : Optional.empty();
    }

    public static void write(PageHeader header, ByteBuffer target) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Util.writePageHeader(header, bytes);
        target.put(bytes.toByteArray());
    }

    private static boolean isIntact(StoredPage page, ColumnChunkMetaData chunk) throws IOException {
        CompressionCodecName codec = page.valueCodec(chunk.getCodec());
        int size = page.expandedBytes() - page.levelBytes();
        return size >= 0
                && page.expandedBytes() <= chunk.getTotalUncompressedSize()
                && CompressedPages.isOneStream(codec, page.afterLevels(), size)
                && CompressedPages.canHold(codec, page.afterLevels(), size)
                && (!page.header().isSetCrc() || page.header().getCrc() == page.checksum());
    }

    /** Whether the header does not contradict itself. */
    private static boolean isConsistent(StoredPage page, boolean first) {
        PageHeader header = page.header();
        return switch (header.getType()) {
            case DATA_PAGE -> page.values() >= 0;
            case DATA_PAGE_V2 -> {
                DataPageHeaderV2 second = header.getData_page_header_v2();
                int repetition = second.getRepetition_levels_byte_length();
                int definition = second.getDefinition_levels_byte_length();
                yield page.values() >= 0
                        && repetition >= 0
                        && definition >= 0
                        && (long) repetition + definition <= header.getCompressed_page_size();
            }
            case DICTIONARY_PAGE -> {
                int entries = header.getDictionary_page_header().getNum_values();
                yield first && entries >= 0 && entries <= page.expandedBytes();
            }
            case INDEX_PAGE -> true;
        };
    }
}

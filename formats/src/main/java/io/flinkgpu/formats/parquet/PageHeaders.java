package io.flinkgpu.formats.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/**
 * Checks a column chunk's page headers before a GPU follows them. A bad size or count there, or
 * damage that a page's checksum shows, can send a kernel out of bounds. That ends every job on the
 * device, not just the one with the bad file.
 */
final class PageHeaders {
    private PageHeaders() {}

    /**
     * Whether the pages lie within the chunk, add up to what the footer says, match their checksums
     * if they have any, and are each compressed in one piece.
     */
    static boolean areSound(ByteBuffer bytes, ColumnChunkMetaData chunk) {
        ByteBufferInputStream stream = ByteBufferInputStream.wrap(bytes);
        long values = 0;
        try {
            while (values < chunk.getValueCount()) {
                boolean first = stream.position() == 0;
                PageHeader header = Util.readPageHeader(stream);
                int size = header.getUncompressed_page_size();
                int count = valueCount(header, first);
                if (count < 0
                        || size < 0
                        || size > chunk.getTotalUncompressedSize()
                        || header.getCompressed_page_size() < 0) {
                    return false;
                }
                ByteBuffer body = stream.slice(header.getCompressed_page_size());
                if (!isOneStream(header, body.duplicate(), chunk)
                        || (header.isSetCrc()
                                && header.getCrc() != new StoredPage(header, body).checksum())) {
                    return false;
                }
                values += count;
            }
        } catch (IOException | RuntimeException unreadable) {
            return false;
        }
        return values == chunk.getValueCount();
    }

    private static boolean isOneStream(
            PageHeader header, ByteBuffer body, ColumnChunkMetaData chunk) {
        DataPageHeaderV2 second = header.getData_page_header_v2();
        int levels =
                second == null
                        ? 0
                        : second.getRepetition_levels_byte_length()
                                + second.getDefinition_levels_byte_length();
        return (second != null && !second.isIs_compressed())
                || CompressedPages.isOneStream(
                        chunk.getCodec(),
                        body.position(body.position() + levels),
                        header.getUncompressed_page_size() - levels);
    }

    /** The rows of a page, or a negative number if its header contradicts itself. */
    private static int valueCount(PageHeader header, boolean first) {
        return switch (header.getType()) {
            case DATA_PAGE -> header.getData_page_header().getNum_values();
            case DATA_PAGE_V2 -> {
                DataPageHeaderV2 page = header.getData_page_header_v2();
                int repetition = page.getRepetition_levels_byte_length();
                int definition = page.getDefinition_levels_byte_length();
                boolean levelsFit =
                        repetition >= 0
                                && definition >= 0
                                && (long) repetition + definition
                                        <= header.getCompressed_page_size();
                yield levelsFit ? page.getNum_values() : -1;
            }
            case DICTIONARY_PAGE -> {
                int entries = header.getDictionary_page_header().getNum_values();
                yield first && entries >= 0 && entries <= header.getUncompressed_page_size()
                        ? 0
                        : -1;
            }
            case INDEX_PAGE -> 0;
        };
    }
}

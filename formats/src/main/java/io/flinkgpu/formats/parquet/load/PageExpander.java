package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.parquet.page.PageHeaders;
import io.flinkgpu.formats.parquet.page.StoredPage;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Decompresses the pages of a column chunk on the CPU, and writes them as uncompressed pages for
 * the GPU. Large pages are split into small ones on the way.
 */
final class PageExpander {
    /** A header without statistics takes less. */
    static final int MAX_HEADER_BYTES = 64;

    private final DecoderLeaf column;
    private final CompressionCodecName codec;

    PageExpander(DecoderLeaf column, CompressionCodecName codec) {
        this.column = column;
        this.codec = codec;
    }

    boolean isAvailable() {
        return DirectDecompression.supports(codec);
    }

    /**
     * Whether the page would hold up a whole batch on the GPU, and will not once it is expanded.
     */
    boolean isNeeded(StoredPage page) {
        boolean large = page.expandedBytes() > LoadedChunk.LARGE_PAGE_BYTES;
        return PageSplitter.cuts(column, page)
                ? large || PageSplitter.hasManyValues(page)
                : large && codec != CompressionCodecName.UNCOMPRESSED;
    }

    /** The room that {@link #expand} needs for a page. */
    long mostBytes(StoredPage page) {
        return page.expandedBytes()
                + (PageSplitter.cuts(column, page)
                        ? PageSplitter.mostGrowth(column, page)
                        : MAX_HEADER_BYTES);
    }

    /** Appends the page, or the pages that it is cut into, to a direct buffer. */
    void expand(StoredPage page, ByteBuffer target) throws IOException {
        int size = page.expandedBytes();
        if (PageSplitter.cuts(column, page)) {
            // The cutter moves the values forward from here, and puts its headers between them.
            ByteBuffer body =
                    target.slice(
                            target.position() + (int) PageSplitter.mostGrowth(column, page), size);
            decompress(page, body.duplicate());
            new PageSplitter(column, page, body).cutInto(target);
        } else {
            PageHeader header = page.header().deepCopy().setCompressed_page_size(size);
            header.unsetCrc();
            if (header.isSetData_page_header()) {
                header.getData_page_header().unsetStatistics();
            }
            if (header.isSetData_page_header_v2()) {
                header.getData_page_header_v2().unsetStatistics();
            }
            PageHeaders.write(header, target);
            decompress(page, target.slice(target.position(), size));
            target.position(target.position() + size);
        }
    }

    private void decompress(StoredPage page, ByteBuffer target) throws IOException {
        int levels = page.levelBytes();
        target.put(page.body().slice(0, levels));
        DirectDecompression.decompress(page.valueCodec(codec), page.afterLevels(), target.slice());
    }
}

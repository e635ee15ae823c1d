package io.flinkgpu.formats.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one large page of plain values into small ones. A string's length stands before it, so cuDF
 * finds the strings of a page one after another, and needs many pages to keep a GPU busy.
 */
final class PageCutter {
    private static final int CUT_PAGE_BYTES = 256 << 10;
    private static final int INT96_BYTES = 12;

    private final DecoderColumn column;
    private final StoredPage page;
    private final ByteBuffer body;

    /**
     * @param body the page without compression. It lies in the target of {@link #cutInto}, at least
     *     {@link #mostGrowth} bytes after its position.
     */
    PageCutter(DecoderColumn column, StoredPage page, ByteBuffer body) {
        this.column = column;
        this.page = page;
        this.body = body.order(ByteOrder.LITTLE_ENDIAN);
    }

    static boolean cuts(DecoderColumn column, StoredPage page) {
        DataPageHeader first = page.header().getData_page_header();
        DataPageHeaderV2 second = page.header().getData_page_header_v2();
        boolean plain =
                switch (page.header().getType()) {
                    case DATA_PAGE ->
                            first.getEncoding() == Encoding.PLAIN
                                    && (!column.optional()
                                            || first.getDefinition_level_encoding()
                                                    == Encoding.RLE);
                    case DATA_PAGE_V2 -> second.getEncoding() == Encoding.PLAIN;
                    case DICTIONARY_PAGE, INDEX_PAGE -> false;
                };
        return plain
                && column.storedType() != Type.BOOLEAN
                && page.rows() > 0
                && page.expandedBytes() > 2 * CUT_PAGE_BYTES;
    }

    /** How much the new headers and levels may take. */
    static long mostGrowth(StoredPage page) {
        long pages = page.rows() / rowsPerPage(page) + 1L;
        return pages * (PageExpander.MAX_HEADER_BYTES + Presence.MAX_FRAME_BYTES)
                + page.rows() / Byte.SIZE
                + 1;
    }

    /** A multiple of 8, so that the levels of each page are whole bytes. */
    private static int rowsPerPage(StoredPage page) {
        long rows = (long) page.rows() * CUT_PAGE_BYTES / page.expandedBytes();
        return (int) (rows / Byte.SIZE + 1) * Byte.SIZE;
    }

    void cutInto(ByteBuffer target) throws IOException {
        Presence presence = readLevels();
        int step = rowsPerPage(page);
        for (int from = 0, to; from < page.rows(); from = to) {
            to = from + Math.min(step, page.rows() - from);
            byte[] levels = presence == null ? new byte[0] : presence.levels(from, to);
            int start = body.position();
            int length = skip(presence == null ? to - from : presence.count(from, to));
            int size = levels.length + length;
            PageHeaders.write(
                    new PageHeader(PageType.DATA_PAGE, size, size)
                            .setData_page_header(
                                    new DataPageHeader(
                                            to - from, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
                    target);
            target.put(levels);
            // Unlike a buffer's own methods, this allows the ranges to overlap.
            ByteBuffer values = target.slice(target.position(), length);
            MemoryUtil.copyMemory(
                    MemoryUtil.getByteBufferAddress(body) + start,
                    MemoryUtil.getByteBufferAddress(values),
                    length);
            target.position(target.position() + length);
        }
    }

    /** Leaves the body at its first value. Null for a required column, which has no levels. */
    private @Nullable Presence readLevels() {
        DataPageHeaderV2 second = page.header().getData_page_header_v2();
        int length;
        if (page.header().getType() == PageType.DATA_PAGE_V2) {
            body.position(second.getRepetition_levels_byte_length());
            length = second.getDefinition_levels_byte_length();
        } else {
            length = column.optional() ? body.getInt() : 0;
        }
        ByteBuffer levels = body.slice(body.position(), length);
        body.position(body.position() + length);
        return column.optional() ? Presence.read(levels, page.rows()) : null;
    }

    /** Passes over values, and gives their bytes. */
    private int skip(int count) throws IOException {
        long end = body.position();
        if (column.storedType() == Type.BYTE_ARRAY) {
            for (int i = 0; i < count; i++) {
                end += Integer.BYTES + Integer.toUnsignedLong(body.getInt(within(end)));
            }
        } else {
            end += (long) count * width();
        }
        int length = within(end) - body.position();
        body.position(body.position() + length);
        return length;
    }

    private int within(long index) throws IOException {
        if (index > body.limit()) {
            throw new IOException("a page ends before its values do");
        }
        return (int) index;
    }

    private int width() {
        return switch (column.storedType()) {
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case INT96 -> INT96_BYTES;
            default -> column.length();
        };
    }
}

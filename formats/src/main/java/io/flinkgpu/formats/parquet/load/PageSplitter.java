package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.parquet.page.PageHeaders;
import io.flinkgpu.formats.parquet.page.PageLevels;
import io.flinkgpu.formats.parquet.page.StoredPage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.ToIntFunction;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;

/**
 * Cuts one large page of plain values or dictionary indices into small ones. cuDF gives each page
 * to one block of threads, so it needs many pages to keep a GPU busy.
 */
final class PageSplitter {
    private static final int CUT_PAGE_BYTES = 256 << 10;
    private static final int CUT_PAGE_VALUES = 20_000;
    private static final int MANY_VALUES = 10 * CUT_PAGE_VALUES;
    private static final int INT96_BYTES = 12;

    /** The levels of a page are held on the heap, a byte each. Only long runs are denser. */
    private static final int MOST_VALUES_PER_BYTE = 8;

    /** Up to so many values, a denser page is cut all the same. */
    private static final int MOST_DENSE_VALUES = 4 << 20;

    private final DecoderLeaf column;
    private final StoredPage page;
    private final ByteBuffer body;

    /**
     * @param body the page without compression. It lies in the target of {@link #cutInto}, at least
     *     {@link #mostGrowth} bytes after its position.
     */
    PageSplitter(DecoderLeaf column, StoredPage page, ByteBuffer body) {
        this.column = column;
        this.page = page;
        this.body = body.order(ByteOrder.LITTLE_ENDIAN);
    }

    static boolean cuts(DecoderLeaf column, StoredPage page) {
        DataPageHeader first = page.header().getData_page_header();
        boolean knownLevels =
                first == null
                        || (column.maxRepetition() == 0
                                        || first.getRepetition_level_encoding() == Encoding.RLE)
                                && (column.maxDefinition() == 0
                                        || first.getDefinition_level_encoding() == Encoding.RLE);
        return page.values() > 0
                && knownLevels
                && column.storedType() != Type.BOOLEAN
                && column.maxDefinition() <= PageLevels.MAX_LEVEL
                && (page.values() <= MOST_DENSE_VALUES
                        || page.values() / MOST_VALUES_PER_BYTE <= page.expandedBytes())
                && (page.encoding() == Encoding.PLAIN
                        ? hasManyValues(page) || page.expandedBytes() > 2 * CUT_PAGE_BYTES
                        : hasManyValues(page) && hasIndices(page));
    }

    /** Whether the page is slow to decode however few bytes it has. */
    static boolean hasManyValues(StoredPage page) {
        return page.values() > MANY_VALUES;
    }

    private static boolean hasIndices(StoredPage page) {
        return page.encoding() == Encoding.RLE_DICTIONARY
                || page.encoding() == Encoding.PLAIN_DICTIONARY;
    }

    /** How much the new headers and levels may take. */
    static long mostGrowth(DecoderLeaf column, StoredPage page) {
        long pages = page.values() / valuesPerPage(page) + 1L;
        long bits =
                BytesUtils.getWidthFromMaxInt(column.maxRepetition())
                        + BytesUtils.getWidthFromMaxInt(column.maxDefinition());
        return pages
                        * (PageExpander.MAX_HEADER_BYTES
                                + 2 * PageLevels.MAX_FRAME_BYTES
                                + DictionaryIndices.MAX_BYTES_PER_CUT)
                + page.values() * bits / Byte.SIZE
                + 1;
    }

    /** A multiple of 8, so that the levels of a flat column's page are whole bytes. */
    private static int valuesPerPage(StoredPage page) {
        long values = (long) page.values() * CUT_PAGE_BYTES / Math.max(1, page.expandedBytes());
        values = Math.min(values, hasManyValues(page) ? CUT_PAGE_VALUES : page.values());
        return (int) (values / Byte.SIZE + 1) * Byte.SIZE;
    }

    /** Each new page ends where a row does. */
    void cutInto(ByteBuffer target) throws IOException {
        PageLevels repetition =
                readLevels(
                        column.maxRepetition(), DataPageHeaderV2::getRepetition_levels_byte_length);
        PageLevels definition =
                readLevels(
                        column.maxDefinition(), DataPageHeaderV2::getDefinition_levels_byte_length);
        DictionaryIndices indices = hasIndices(page) ? new DictionaryIndices(body) : null;
        int step = valuesPerPage(page);
        for (int from = 0, to; from < page.values(); from = to) {
            to = repetition.nextRow(from + Math.min(step, page.values() - from));
            byte[] repetitions = repetition.encode(from, to);
            byte[] definitions = definition.encode(from, to);
            int present = definition.countGreatest(from, to);
            byte[] someIndices = indices == null ? null : indices.next(present);
            int length = someIndices == null ? measure(present) : someIndices.length;
            int size = repetitions.length + definitions.length + length;
            PageHeaders.write(
                    new PageHeader(PageType.DATA_PAGE, size, size)
                            .setData_page_header(
                                    new DataPageHeader(
                                            to - from,
                                            page.encoding(),
                                            Encoding.RLE,
                                            Encoding.RLE)),
                    target);
            target.put(repetitions).put(definitions);
            if (someIndices == null) {
                move(length, target);
            } else {
                target.put(someIndices);
            }
        }
    }

    /** Moves the next bytes of the body. Unlike a buffer's own methods, it allows an overlap. */
    private void move(int length, ByteBuffer target) {
        MemoryUtil.copyMemory(
                MemoryUtil.getByteBufferAddress(body) + body.position(),
                MemoryUtil.getByteBufferAddress(target.slice(target.position(), length)),
                length);
        body.position(body.position() + length);
        target.position(target.position() + length);
    }

    /** Passes over the next levels of the body. */
    private PageLevels readLevels(int max, ToIntFunction<DataPageHeaderV2> statedLength) {
        int length;
        if (page.header().getType() == PageType.DATA_PAGE_V2) {
            length = statedLength.applyAsInt(page.header().getData_page_header_v2());
        } else {
            length = max > 0 ? body.getInt() : 0;
        }
        ByteBuffer runs = body.slice(body.position(), length);
        body.position(body.position() + length);
        return max > 0 ? PageLevels.read(runs, page.values(), max) : PageLevels.NONE;
    }

    /** The bytes of the next plain values. */
    private int measure(int count) throws IOException {
        long end = body.position();
        if (column.storedType() == Type.BYTE_ARRAY) {
            for (int i = 0; i < count; i++) {
                end += Integer.BYTES + Integer.toUnsignedLong(body.getInt(within(end)));
            }
        } else {
            end += (long) count * width();
        }
        return within(end) - body.position();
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

package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.formats.files.ByteSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TBase;

/**
 * Reads the page index of a column chunk: the offset index, which says where each page lies, and
 * the column index, which has each page's least and greatest value.
 */
@Internal
public final class PageIndex {
    /** That describes tens of thousands of pages. */
    private static final int MOST_BYTES = 1 << 20;

    /**
     * Where a page lies.
     *
     * @param position in the file, where its header starts
     * @param endRow the row of the row group after its last
     */
    public record Location(long position, int length, int firstRow, int endRow) {}

    /**
     * What a page holds.
     *
     * @param range null if it holds only NULLs
     */
    public record Content(boolean mayHoldNull, @Nullable Statistics<?> range) {}

    private PageIndex() {}

    /** Nothing if the chunk has no offset index, or one that does not fit it. */
    public static List<Location> locations(ByteSource source, ColumnChunkMetaData chunk)
            throws IOException {
        List<PageLocation> listed =
                read(new OffsetIndex(), source, chunk.getOffsetIndexReference())
                        .map(OffsetIndex::getPage_locations)
                        .orElse(List.of());
        List<Location> pages = new ArrayList<>();
        long position = chunk.getStartingPos();
        long row = 0;
        for (int i = 0; i < listed.size(); i++) {
            PageLocation page = listed.get(i);
            long endRow =
                    i + 1 < listed.size()
                            ? listed.get(i + 1).getFirst_row_index()
                            : chunk.getValueCount();
            long end = page.getOffset() + page.getCompressed_page_size();
            if (page.getOffset() < position
                    || end <= page.getOffset()
                    || end > chunk.getStartingPos() + chunk.getTotalSize()
                    || page.getFirst_row_index() != row
                    || endRow <= row) {
                return List.of();
            }
            pages.add(
                    new Location(
                            page.getOffset(),
                            page.getCompressed_page_size(),
                            (int) row,
                            (int) endRow));
            position = end;
            row = endRow;
        }
        return pages;
    }

    /** Nothing if the chunk has no column index, or one that leaves a page's values unknown. */
    public static List<Content> contents(ByteSource source, ColumnChunkMetaData chunk)
            throws IOException {
        ColumnIndex index =
                read(new ColumnIndex(), source, chunk.getColumnIndexReference())
                        .orElseGet(ColumnIndex::new);
        List<Content> pages = new ArrayList<>();
        for (int i = 0; i < index.getNull_pagesSize(); i++) {
            long nulls = index.isSetNull_counts() ? index.getNull_counts().get(i) : -1;
            if (!index.getNull_pages().get(i)) {
                pages.add(
                        new Content(
                                nulls != 0,
                                range(
                                        chunk.getPrimitiveType(),
                                        index.getMin_values().get(i),
                                        index.getMax_values().get(i))));
            } else if (nulls > 0) {
                pages.add(new Content(true, null));
            } else {
                // Some writers say that a page has only NULLs when they have no statistics for it.
                return List.of();
            }
        }
        return pages;
    }

    /** The statistics of values that lie between two bounds, which are in the plain encoding. */
    public static Statistics<?> range(PrimitiveType type, ByteBuffer least, ByteBuffer greatest) {
        return Statistics.getBuilderForReading(type)
                .withMin(array(least))
                .withMax(array(greatest))
                .build();
    }

    private static byte[] array(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    private static <T extends TBase<?, ?>> Optional<T> read(
            T struct, ByteSource source, @Nullable IndexReference where) throws IOException {
        if (where == null || where.getLength() > MOST_BYTES) {
            return Optional.empty();
        }
        int length = where.getLength();
        return Optional.of(
                ThriftStructs.read(
                        struct,
                        source.stream(where.getOffset(), where.getOffset() + length, length),
                        length));
    }
}

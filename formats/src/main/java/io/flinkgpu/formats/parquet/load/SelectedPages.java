package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.parquet.metadata.PageIndex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * The pages of a column chunk that a scan reads: all of them, or those that its filter has not
 * ruled out.
 *
 * @param spans where they lie in the file, in their order
 * @param rows those of the row group that they hold, or null for all
 */
@Internal
public record SelectedPages(ColumnChunkMetaData metadata, List<Span> spans, @Nullable BitSet rows) {
    /** Bytes of a file. */
    record Span(long position, long length) {}

    public static SelectedPages whole(ColumnChunkMetaData chunk) {
        return new SelectedPages(
                chunk, List.of(new Span(chunk.getStartingPos(), chunk.getTotalSize())), null);
    }

    /** The dictionary, and the pages that hold a wanted row. Without locations, it is all pages. */
    public static SelectedPages holding(
            BitSet wanted, ColumnChunkMetaData chunk, List<PageIndex.Location> pages) {
        if (pages.isEmpty()) {
            return whole(chunk);
        }
        List<Span> spans = new ArrayList<>();
        long dictionaryBytes = pages.get(0).position() - chunk.getStartingPos();
        if (dictionaryBytes > 0) {
            spans.add(new Span(chunk.getStartingPos(), dictionaryBytes));
        }
        BitSet rows = new BitSet();
        for (PageIndex.Location page : pages) {
            if (!wanted.get(page.firstRow(), page.endRow()).isEmpty()) {
                spans.add(new Span(page.position(), page.length()));
                rows.set(page.firstRow(), page.endRow());
            }
        }
        return new SelectedPages(chunk, spans, rows);
    }

    /** Pages are left out only of flat columns, which have a value for each row. */
    long valueCount() {
        return rows == null ? metadata.getValueCount() : rows.cardinality();
    }

    long storedBytes() {
        return spans.stream().mapToLong(Span::length).sum();
    }
}

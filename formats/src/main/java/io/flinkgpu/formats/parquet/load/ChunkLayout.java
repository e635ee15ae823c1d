package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.FileRange;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides where the wanted column chunks go in a host buffer. Chunks that lie close together in a
 * file are fetched with one read.
 */
final class ChunkLayout {
    /** Ranges this near each other are read as one, with the bytes between them. */
    private static final long MAX_GAP_BYTES = 16 << 10;

    private final List<FileRange> ranges = new ArrayList<>();
    private long size;

    /**
     * @param start the offset of the first range
     */
    ChunkLayout(long start) {
        this.size = start;
    }

    /** Places the spans of a chunk with nothing between them, and gives the offset of the first. */
    long place(DataFile file, List<SelectedPages.Span> spans) {
        long offset = place(file, spans.get(0), spans.size() == 1 ? MAX_GAP_BYTES : 0);
        spans.stream().skip(1).forEach(span -> place(file, span, 0));
        return offset;
    }

    private long place(DataFile file, SelectedPages.Span span, long maxGap) {
        FileRange range = new FileRange(file, span.position(), span.length(), size);
        long gap = 0;
        if (!ranges.isEmpty()) {
            FileRange last = ranges.get(ranges.size() - 1);
            long distance = span.position() - last.position() - last.length();
            if (last.file().equals(file) && distance >= 0 && distance <= maxGap) {
                gap = distance;
                ranges.remove(ranges.size() - 1);
                long joined = last.length() + gap + span.length();
                range = new FileRange(file, last.position(), joined, last.offset());
            }
        }
        ranges.add(range);
        size += gap + span.length();
        return size - span.length();
    }

    List<FileRange> ranges() {
        return ranges;
    }

    /** Where the last range ends in the buffer. */
    long size() {
        return size;
    }
}

package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.FileRange;
import java.util.ArrayList;
import java.util.List;

/** Places ranges of files one after another in a buffer, and joins those that are near. */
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

    /** Gives the offset of the range in the buffer. */
    long place(DataFile file, long position, long length) {
        FileRange range = new FileRange(file, position, length, size);
        if (!ranges.isEmpty()) {
            FileRange last = ranges.get(ranges.size() - 1);
            long distance = position - last.position();
            if (last.file().equals(file)
                    && distance >= 0
                    && distance <= last.length() + MAX_GAP_BYTES) {
                ranges.remove(ranges.size() - 1);
                long joined = Math.max(last.length(), distance + length);
                range = new FileRange(file, last.position(), joined, last.offset());
            }
        }
        ranges.add(range);
        size = range.offset() + range.length();
        return range.offset() + position - range.position();
    }

    List<FileRange> ranges() {
        return ranges;
    }

    /** Where the last range ends in the buffer. */
    long size() {
        return size;
    }
}

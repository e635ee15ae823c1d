package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * A part of a file that a scan reads, of which splits are made. It is a run of consecutive blocks,
 * such as Parquet's row groups.
 *
 * @param endBlock the first block after the part
 * @param bytes how much of the file the scan reads for these blocks
 * @param connectorSplit a split of a table's connector in its serialized form, as the whole of an
 *     array, or no bytes. Such a part is one block, and its file only stands for the files of that
 *     split.
 */
@Internal
public record FilePart(
        DataFile file,
        int firstBlock,
        int endBlock,
        long rows,
        long bytes,
        ByteBuffer connectorSplit) {
    private static final ByteBuffer NO_SPLIT = ByteBuffer.allocate(0);

    public FilePart(DataFile file, int firstBlock, int endBlock, long rows, long bytes) {
        this(file, firstBlock, endBlock, rows, bytes, NO_SPLIT);
    }

    /**
     * Each block as a part of its own.
     *
     * @param rowCounts by the index of a block
     */
    public Stream<FilePart> blocks(IntToLongFunction rowCounts) {
        long blockBytes = bytes / (endBlock - firstBlock);
        return IntStream.range(firstBlock, endBlock)
                .mapToObj(i -> new FilePart(file, i, i + 1, rowCounts.applyAsLong(i), blockBytes));
    }

    /** The same blocks in the same order, in as few parts as can be. */
    public static List<FilePart> joinNeighbours(List<FilePart> parts) {
        List<FilePart> joined = new ArrayList<>();
        for (FilePart part : parts) {
            int last = joined.size() - 1;
            if (last >= 0 && joined.get(last).isFollowedBy(part)) {
                joined.set(last, joined.get(last).extendedBy(part));
            } else {
                joined.add(part);
            }
        }
        return joined;
    }

    private boolean isFollowedBy(FilePart next) {
        return endBlock == next.firstBlock && file.equals(next.file);
    }

    private FilePart extendedBy(FilePart next) {
        return new FilePart(file, firstBlock, next.endBlock, rows + next.rows, bytes + next.bytes);
    }
}

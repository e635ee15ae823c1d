package io.flinkgpu.formats.source;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Decides how many tasks a scan gets, and groups the parts of its files into splits. */
enum SplitPolicy {
    /** Several tasks may share a file. */
    BETWEEN_BLOCKS,

    /** All of a file is in one split, so its rows keep their order. */
    BETWEEN_FILES;
    private static final long BYTES_PER_TASK = 64 << 20;

    /** Well-compressed rows are still work: they earn tasks up to about a machine's cores. */
    private static final long ROWS_PER_TASK = 500_000;

    private static final int MAX_TASKS_FOR_ROWS = 16;

    /** Several splits a task even out the load, and let reading overlap decoding. */
    private static final int SPLITS_PER_TASK = 4;

    /** A GPU decodes less than this inefficiently. */
    private static final long SMALL_SPLIT = 64 << 20;

    private static final long LARGE_SPLIT = 128 << 20;

    /** What a part costs apart from its data. It also bounds the size of a split's record. */
    private static final long PART_WEIGHT = 32 << 10;

    /** Keeps the connector's splits in one of ours to 2 MB, well within a message of Flink's. */
    private static final long CONNECTOR_BYTE_WEIGHT = 64;

    int parallelism(List<FilePart> parts, int upperBound) {
        long byBytes = divideUp(totalWeight(parts), BYTES_PER_TASK);
        long byRows = divideUp(parts.stream().mapToLong(FilePart::rows).sum(), ROWS_PER_TASK);
        long wanted = Math.max(byBytes, Math.min(byRows, MAX_TASKS_FOR_ROWS));
        long mostSplits =
                this == BETWEEN_FILES
                        ? parts.stream().map(FilePart::file).distinct().count()
                        : parts.size();
        return (int) Math.max(1, Math.min(wanted, Math.min(mostSplits, upperBound)));
    }

    /** Every part goes into exactly one split. The largest split comes first. */
    List<ScanSplit> bundle(List<FilePart> parts, int parallelism) {
        long share = divideUp(totalWeight(parts), parallelism);
        long target =
                Math.min(
                        LARGE_SPLIT,
                        Math.max(share / SPLITS_PER_TASK, Math.min(share, SMALL_SPLIT)));
        List<List<FilePart>> bundles = new ArrayList<>();
        long filled = 0;
        DataFile lastFile = null;
        for (FilePart part : parts) {
            boolean mayCut = this == BETWEEN_BLOCKS || !part.file().equals(lastFile);
            lastFile = part.file();
            // A part joins a bundle if that brings the bundle nearer to the target.
            if (bundles.isEmpty() || mayCut && filled + weight(part) / 2 > target) {
                bundles.add(new ArrayList<>());
                filled = 0;
            }
            bundles.get(bundles.size() - 1).add(part);
            filled += weight(part);
        }
        bundles.sort(Comparator.comparingLong(SplitPolicy::totalWeight).reversed());
        return IntStream.range(0, bundles.size())
                .mapToObj(
                        number ->
                                new ScanSplit(number, FilePart.joinNeighbours(bundles.get(number))))
                .toList();
    }

    /** Whether another split like the first would make these too large to read as one. */
    static boolean isFull(List<ScanSplit> splits) {
        long weight = splits.stream().mapToLong(split -> totalWeight(split.parts())).sum();
        return weight + totalWeight(splits.get(0).parts()) > 2 * LARGE_SPLIT;
    }

    /** One split with the parts of all, in their order. */
    static ScanSplit join(List<ScanSplit> splits) {
        return new ScanSplit(
                splits.get(0).number(),
                splits.stream().flatMap(split -> split.parts().stream()).toList());
    }

    static long totalWeight(List<FilePart> parts) {
        return parts.stream().mapToLong(SplitPolicy::weight).sum();
    }

    private static long weight(FilePart part) {
        return PART_WEIGHT
                + CONNECTOR_BYTE_WEIGHT * part.connectorSplit().capacity()
                + Math.max(part.bytes(), part.rows() / Byte.SIZE);
    }

    private static long divideUp(long dividend, long divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}

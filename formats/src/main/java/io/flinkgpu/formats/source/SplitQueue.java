package io.flinkgpu.formats.source;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.util.MathUtils;

/**
 * The splits of a scan that no task has yet, the largest first.
 *
 * <p>Among splits of about the same size, each TaskManager has its own order, which depends only on
 * its id and on the files. It thus tends to get the files that it read for an earlier scan, whose
 * columns it has cached. That is rendezvous hashing without a list of members: a file goes to the
 * TaskManager that ranks it highest, unless another one is quicker and gets there first.
 */
final class SplitQueue {
    private final NavigableMap<Integer, ScanSplit> byNumber = new TreeMap<>();

    /** What each TaskManager has yet to look at. Others may have taken some of it. */
    private final Map<String, Iterator<ScanSplit>> orders = new HashMap<>();

    private long largestWeight;

    private record Rank(ScanSplit split, int sizeClass, int ofFile, int ofBlock) {}

    void addAll(Collection<ScanSplit> splits) {
        for (ScanSplit split : splits) {
            byNumber.put(split.number(), split);
            largestWeight = Math.max(largestWeight, SplitPolicy.totalWeight(split.parts()));
        }
        orders.clear();
    }

    boolean isEmpty() {
        return byNumber.isEmpty();
    }

    List<ScanSplit> toList() {
        return List.copyOf(byNumber.values());
    }

    ScanSplit removeLargest() {
        return requireNonNull(byNumber.pollFirstEntry()).getValue();
    }

    ScanSplit removeFor(String taskManager) {
        Iterator<ScanSplit> order = orders.computeIfAbsent(taskManager, this::orderOf);
        ScanSplit split = order.next();
        while (byNumber.remove(split.number()) == null) {
            split = order.next();
        }
        return split;
    }

    /** The file decides first, since scans of other columns cut it into other splits. */
    private Iterator<ScanSplit> orderOf(String taskManager) {
        return byNumber.values().stream()
                .map(split -> rank(split, taskManager))
                .sorted(
                        Comparator.comparingInt(Rank::sizeClass)
                                .thenComparingInt(Rank::ofFile)
                                .thenComparingInt(Rank::ofBlock))
                .map(Rank::split)
                .toList()
                .iterator();
    }

    private Rank rank(ScanSplit split, String taskManager) {
        FilePart first = split.parts().get(0);
        int ofFile = mix(taskManager.hashCode(), first.file().path().hashCode());
        long timesSmaller = largestWeight / SplitPolicy.totalWeight(split.parts());
        return new Rank(
                split,
                Long.SIZE - Long.numberOfLeadingZeros(timesSmaller),
                ofFile,
                mix(ofFile, first.firstBlock()));
    }

    private static int mix(int one, int other) {
        return MathUtils.longToIntWithBitMixing(
                ((long) one << Integer.SIZE) | Integer.toUnsignedLong(other));
    }
}

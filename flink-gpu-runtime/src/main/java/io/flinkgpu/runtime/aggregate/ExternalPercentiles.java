package io.flinkgpu.runtime.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.engine.DoubleOrder;
import io.flinkgpu.runtime.engine.Percentile;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Finds the percentiles of one group whose histograms are too large to sort, by radix selection.
 * The CPU reads the histograms five times, and each pass settles further bits of the wanted values.
 */
final class ExternalPercentiles {
    private static final int BITS_PER_PASS = 13;

    private final BatchQueue partials;
    private final AggregateFinisher.Percentiles wanted;
    private final StepContext context;

    /** The leading bits that the wanted values may have, sorted and distinct. */
    private long[] prefixes = {0};

    private int unknownBits = Long.SIZE;

    /** Borrows the queue. */
    ExternalPercentiles(
            BatchQueue partials, AggregateFinisher.Percentiles wanted, StepContext context) {
        this.partials = partials;
        this.wanted = wanted;
        this.context = context;
    }

    /** A histogram with the same total, and with the same value at each place that is needed. */
    Map<Double, Long> select() {
        long[][] digitCounts = count();
        long total = Arrays.stream(digitCounts[0]).sum();
        if (total <= 0) {
            return Map.of();
        }
        long[] places =
                LongStream.concat(
                                LongStream.of(total),
                                wanted.fractions().stream()
                                        .map(fraction -> Percentile.of(fraction, total))
                                        .flatMapToLong(
                                                at -> LongStream.of(at.lower(), at.higher())))
                        .sorted()
                        .distinct()
                        .toArray();
        long[] keys = new long[places.length];
        // For each place, where it lies among the values that have its leading bits.
        long[] within = places.clone();
        narrow(digitCounts, keys, within);
        while (unknownBits > 0) {
            narrow(count(), keys, within);
        }
        Map<Double, Long> histogram = new HashMap<>();
        for (int i = 0; i < places.length; i++) {
            histogram.merge(
                    DoubleOrder.fromKey(keys[i]),
                    places[i] - (i == 0 ? 0 : places[i - 1]),
                    Long::sum);
        }
        return histogram;
    }

    private int nextBits() {
        return Math.min(BITS_PER_PASS, unknownBits);
    }

    private void narrow(long[][] digitCounts, long[] keys, long[] within) {
        for (int i = 0; i < keys.length; i++) {
            long[] counts = digitCounts[Arrays.binarySearch(prefixes, keys[i])];
            int digit = 0;
            while (within[i] > counts[digit]) {
                within[i] -= counts[digit++];
            }
            keys[i] = keys[i] << nextBits() | digit;
        }
        unknownBits -= nextBits();
        prefixes = Arrays.stream(keys).sorted().distinct().toArray();
    }

    /** For each prefix, how many values have each of the digits that can follow it. */
    private long[][] count() {
        long[][] digitCounts = new long[prefixes.length][1 << nextBits()];
        try (BatchQueue unread = partials.share()) {
            while (!unread.isEmpty()) {
                try (Batch part = unread.consumeFirst(context.memory(), this::download)) {
                    ColumnReader entries = new ColumnReader(part.column(0)).children().get(0);
                    count(entries.children().get(0), entries.children().get(1), digitCounts);
                }
            }
        }
        return digitCounts;
    }

    private Batch download(Batch rows) {
        try (Batch histograms = rows.select(wanted.column())) {
            return context.engine().download(histograms);
        }
    }

    private void count(ColumnReader values, ColumnReader counts, long[][] digitCounts) {
        int bits = nextBits();
        for (int entry = 0; entry < values.rowCount(); entry++) {
            long leading =
                    DoubleOrder.toKey(Double.longBitsToDouble(values.low(entry)))
                            >>> (unknownBits - bits);
            int prefix = Arrays.binarySearch(prefixes, leading >>> bits);
            if (prefix >= 0) {
                digitCounts[prefix][(int) leading & ((1 << bits) - 1)] += counts.low(entry);
            }
        }
        if (unknownBits == Long.SIZE) {
            context.countHostEvaluated(values.rowCount());
        }
    }
}

package io.flinkgpu.runtime.engine.host.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.Percentile;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.engine.host.key.NormalizedKeys;
import io.flinkgpu.runtime.engine.host.key.RadixSort;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DoubleType;

/**
 * Computes PERCENTILE on the CPU from a histogram for each group. It sorts each histogram's entries
 * by value, and walks along them to each {@link Percentile}.
 */
@Internal
public final class HistogramPercentiles {
    private final ColumnReader histograms;
    private final ColumnReader values;
    private final ColumnReader counts;

    /** The numbers of the entries, sorted within each histogram. */
    private final RawBuffer order;

    /** For each sorted entry, the counts of its histogram up to and with its own. */
    private final RawBuffer reached;

    private HistogramPercentiles(ColumnReader histograms, RawBuffer order, RawBuffer reached) {
        this.histograms = histograms;
        this.values = histograms.children().get(0).children().get(0);
        this.counts = histograms.children().get(0).children().get(1);
        this.order = order;
        this.reached = reached;
    }

    public static Batch of(BufferAllocator allocator, Column histograms, List<Double> fractions) {
        ColumnReader reader = new ColumnReader(histograms);
        long entries = reader.children().get(0).rowCount();
        try (RawBuffer order = RawBuffer.allocate(allocator, entries * Integer.BYTES);
                RawBuffer reached = RawBuffer.allocate(allocator, entries * Long.BYTES)) {
            HistogramPercentiles sorted = new HistogramPercentiles(reader, order, reached);
            sorted.sort();
            return Batch.build(
                    fractions.size(),
                    histograms.rowCount(),
                    i -> sorted.at(allocator, fractions.get(i)));
        }
    }

    /** The running totals take the place of the words that are sorted. */
    private void sort() {
        for (int entry = 0; entry < values.rowCount(); entry++) {
            order.putInt(entry, entry);
            reached.putLong(entry, NormalizedKeys.word(values, entry, 0));
        }
        RadixSort sort = new RadixSort(reached, order);
        for (int row = 0; row < histograms.rowCount(); row++) {
            sort.sort(histograms.start(row), histograms.start(row + 1));
            long total = 0;
            for (int i = histograms.start(row); i < histograms.start(row + 1); i++) {
                total += counts.low(order.getInt(i));
                reached.putLong(i, total);
            }
        }
    }

    private Column at(BufferAllocator allocator, double fraction) {
        try (ColumnBuilder result =
                new ColumnBuilder(allocator, new DoubleType(), histograms.rowCount())) {
            RawBuffer bits = result.allocateValues();
            for (int row = 0; row < histograms.rowCount(); row++) {
                long total =
                        histograms.length(row) == 0
                                ? 0
                                : reached.getLong(histograms.start(row + 1) - 1L);
                if (total <= 0) {
                    result.setNull(row);
                } else {
                    Percentile place = Percentile.of(fraction, total);
                    double value =
                            place.between(
                                    valueAt(row, place.lower()), valueAt(row, place.higher()));
                    bits.putLong(row, Double.doubleToLongBits(value));
                }
            }
            return result.build();
        }
    }

    private double valueAt(int row, long rank) {
        int from = histograms.start(row);
        int to = histograms.start(row + 1) - 1;
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (reached.getLong(middle) < rank) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return Double.longBitsToDouble(values.low(order.getInt(from)));
    }
}

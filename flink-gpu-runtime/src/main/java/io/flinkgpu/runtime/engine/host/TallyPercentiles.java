package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.RawBuffer;
import io.flinkgpu.runtime.engine.Percentile;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.DoubleType;

/** Sorts each tally's entries by value, and walks along them to each {@link Percentile}. */
final class TallyPercentiles {
    private final ColumnReader tallies;
    private final ColumnReader values;
    private final ColumnReader counts;

    /** The numbers of the entries, sorted within each tally. */
    private final RawBuffer order;

    /** For each sorted entry, the counts of its tally up to and with its own. */
    private final RawBuffer reached;

    private TallyPercentiles(ColumnReader tallies, RawBuffer order, RawBuffer reached) {
        this.tallies = tallies;
        this.values = tallies.children().get(0).children().get(0);
        this.counts = tallies.children().get(0).children().get(1);
        this.order = order;
        this.reached = reached;
    }

    static Batch of(BufferAllocator allocator, Column tallies, List<Double> fractions) {
        ColumnReader reader = new ColumnReader(tallies);
        long entries = reader.children().get(0).rowCount();
        try (RawBuffer order = RawBuffer.allocate(allocator, entries * Integer.BYTES);
                RawBuffer reached = RawBuffer.allocate(allocator, entries * Long.BYTES)) {
            TallyPercentiles sorted = new TallyPercentiles(reader, order, reached);
            sorted.sort();
            return Batch.build(
                    fractions.size(),
                    tallies.rowCount(),
                    i -> sorted.at(allocator, fractions.get(i)));
        }
    }

    /** The running totals take the place of the words that are sorted. */
    private void sort() {
        for (int entry = 0; entry < values.rowCount(); entry++) {
            order.putInt(entry, entry);
            reached.putLong(entry, SortWords.word(values, entry, 0));
        }
        RadixSort sort = new RadixSort(reached, order);
        for (int row = 0; row < tallies.rowCount(); row++) {
            sort.sort(tallies.start(row), tallies.start(row + 1));
            long total = 0;
            for (int i = tallies.start(row); i < tallies.start(row + 1); i++) {
                total += counts.low(order.getInt(i));
                reached.putLong(i, total);
            }
        }
    }

    private Column at(BufferAllocator allocator, double fraction) {
        try (ColumnBuilder result =
                new ColumnBuilder(allocator, new DoubleType(), tallies.rowCount())) {
            RawBuffer bits = result.allocateValues();
            for (int row = 0; row < tallies.rowCount(); row++) {
                long total =
                        tallies.length(row) == 0 ? 0 : reached.getLong(tallies.start(row + 1) - 1L);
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
        int from = tallies.start(row);
        int to = tallies.start(row + 1) - 1;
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

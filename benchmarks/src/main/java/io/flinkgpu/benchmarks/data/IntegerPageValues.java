package io.flinkgpu.benchmarks.data;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;

/** Collects and encodes the values of a Parquet page of 32-bit or 64-bit integers. */
final class IntegerPageValues implements PageValues {
    /** A dictionary is given up after the page that takes it past its limit. */
    private static final int MOST_ENTRIES =
            ParquetProperties.DEFAULT_DICTIONARY_PAGE_SIZE / Integer.BYTES
                    + ColumnChunkEncoder.PAGE_ROWS;

    private static final int SLOT_BITS = Integer.SIZE - Integer.numberOfLeadingZeros(MOST_ENTRIES);
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final int width;
    private final long[] values = new long[ColumnChunkEncoder.PAGE_ROWS];
    private final long[] entries = new long[MOST_ENTRIES];

    /** An open-addressing table of the entries' numbers, from 1. */
    private final int[] slots = new int[1 << SLOT_BITS];

    private int count;
    private int entryCount;

    IntegerPageValues(boolean wide) {
        width = wide ? Long.BYTES : Integer.BYTES;
    }

    /** Returns {@link #plainBytes}. */
    int add(long value) {
        values[count++] = value;
        return plainBytes();
    }

    @Override
    public int plainBytes() {
        return count * width;
    }

    @Override
    public byte[] plain() {
        return plain(values, count);
    }

    private byte[] plain(long[] integers, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length * width).order(ByteOrder.LITTLE_ENDIAN);
        if (width == Long.BYTES) {
            bytes.asLongBuffer().put(integers, 0, length);
        } else {
            for (int i = 0; i < length; i++) {
                bytes.putInt(Math.toIntExact(integers[i]));
            }
        }
        return bytes.array();
    }

    @Override
    public int intern(int[] ids) {
        for (int i = 0; i < count; i++) {
            int slot = (int) (values[i] * GOLDEN_RATIO >>> (Long.SIZE - SLOT_BITS));
            while (slots[slot] != 0 && entries[slots[slot] - 1] != values[i]) {
                slot = (slot + 1) & (slots.length - 1);
            }
            if (slots[slot] == 0) {
                entries[entryCount++] = values[i];
                slots[slot] = entryCount;
            }
            ids[i] = slots[slot] - 1;
        }
        return entryCount;
    }

    @Override
    public long dictionaryBytes() {
        return (long) entryCount * width;
    }

    @Override
    public byte[] dictionary(int length) {
        return plain(entries, length);
    }

    @Override
    public void addBoundsTo(Statistics<?> statistics) {
        long least = values[0];
        long greatest = least;
        for (int i = 1; i < count; i++) {
            least = Math.min(least, values[i]);
            greatest = Math.max(greatest, values[i]);
        }
        for (long bound : new long[] {least, greatest}) {
            if (width == Long.BYTES) {
                statistics.updateStats(bound);
            } else {
                statistics.updateStats(Math.toIntExact(bound));
            }
        }
    }

    @Override
    public void clear() {
        count = 0;
    }
}

package io.flinkgpu.formats.parquet.page;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.Preconditions;
import org.apache.parquet.bytes.BytesUtils;

/**
 * The repetition or the definition levels of a page's values. A page stores them in Parquet's
 * hybrid of repeated and bit-packed runs.
 */
@Internal
public final class PageLevels {
    public static final int MAX_LEVEL = Byte.MAX_VALUE;

    /** The length and the run's header in {@link #encode}, and the padding of its last group. */
    public static final int MAX_FRAME_BYTES = Integer.BYTES + 5 + Byte.SIZE;

    /** Those of a column whose greatest level is 0, which stores none. */
    public static final PageLevels NONE = new PageLevels(new byte[0], 0);

    private static final int GROUP = 8;

    private final byte[] levels;
    private final int max;

    private PageLevels(byte[] levels, int max) {
        this.levels = levels;
        this.max = max;
    }

    /**
     * @param runs without their length
     * @throws RuntimeException if they are damaged, or end too soon
     */
    public static PageLevels read(ByteBuffer runs, int count, int max) {
        int bits = BytesUtils.getWidthFromMaxInt(max);
        byte[] levels = new byte[count];
        for (int at = 0; at < count; ) {
            long header = readVarInt(runs);
            boolean packed = (header & 1) == 1;
            int end = (int) Math.min(count, at + (header >> 1) * (packed ? GROUP : 1));
            if (packed) {
                int word = 0;
                for (int held = 0; at < end; at++) {
                    if (held < bits) {
                        word |= (runs.get() & 0xff) << held;
                        held += Byte.SIZE;
                    }
                    levels[at] = checked(word & (1 << bits) - 1, max);
                    word >>= bits;
                    held -= bits;
                }
            } else {
                Arrays.fill(levels, at, end, checked(runs.get() & 0xff, max));
            }
            at = end;
        }
        return new PageLevels(levels, max);
    }

    private static byte checked(int level, int max) {
        Preconditions.checkState(level <= max, "a level is greater than its column allows");
        return (byte) level;
    }

    public static long readVarInt(ByteBuffer bytes) {
        long value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            int next = bytes.get();
            value |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalStateException("a run has no length");
    }

    /**
     * How many of these values have the greatest level. As definition levels, the page stores just
     * those.
     */
    public int countGreatest(int from, int to) {
        if (max == 0) {
            return to - from;
        }
        int count = 0;
        for (int at = from; at < to; at++) {
            count += levels[at] == max ? 1 : 0;
        }
        return count;
    }

    /**
     * The levels in a column with other nullable fields.
     *
     * @param others for each level, in rising order, the one that it becomes
     */
    public PageLevels map(int[] others) {
        byte[] mapped = new byte[levels.length];
        for (int at = 0; at < mapped.length; at++) {
            mapped[at] = (byte) others[levels[at]];
        }
        return new PageLevels(mapped, others[max]);
    }

    /** As repetition levels: the first value from this one on that starts a row, or the end. */
    public int nextRow(int from) {
        int at = from;
        while (at < levels.length && levels[at] != 0) {
            at++;
        }
        return at;
    }

    /** Some of the levels as one run, with the length that a version 1 page puts first. */
    public byte[] encode(int from, int to) throws IOException {
        if (max == 0) {
            return new byte[0];
        }
        ByteArrayOutputStream run = new ByteArrayOutputStream();
        if (countGreatest(from, to) == to - from) {
            BytesUtils.writeUnsignedVarInt((to - from) << 1, run);
            run.write(max);
        } else {
            int groups = (to - from - 1) / GROUP + 1;
            BytesUtils.writeUnsignedVarInt(groups << 1 | 1, run);
            run.write(pack(from, to, groups));
        }
        return ByteBuffer.allocate(Integer.BYTES + run.size())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(run.size())
                .put(run.toByteArray())
                .array();
    }

    private byte[] pack(int from, int to, int groups) {
        int bits = BytesUtils.getWidthFromMaxInt(max);
        byte[] packed = new byte[groups * bits];
        for (int group = 0; group < groups; group++) {
            int first = from + group * GROUP;
            long word = 0;
            for (int i = Math.min(GROUP, to - first) - 1; i >= 0; i--) {
                word = word << bits | levels[first + i];
            }
            for (int i = 0; i < bits; i++) {
                packed[group * bits + i] = (byte) (word >> i * Byte.SIZE);
            }
        }
        return packed;
    }
}

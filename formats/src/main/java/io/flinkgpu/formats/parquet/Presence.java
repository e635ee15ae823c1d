package io.flinkgpu.formats.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.flink.util.Preconditions;
import org.apache.parquet.bytes.BytesUtils;

/**
 * Which rows of a page have a value. A flat column stores that as definition levels of one bit, in
 * Parquet's hybrid of repeated and bit-packed runs.
 */
final class Presence {
    /** The length and the run's header in {@link #levels}, and the byte of a repeated run. */
    static final int MAX_FRAME_BYTES = Integer.BYTES + 5 + 1;

    private final BitSet present;

    private Presence(BitSet present) {
        this.present = present;
    }

    /**
     * @param runs without their length
     * @throws RuntimeException if they are damaged, or end too soon
     */
    static Presence read(ByteBuffer runs, int rows) {
        BitSet present = new BitSet();
        for (long row = 0; row < rows; ) {
            long header = readVarInt(runs);
            boolean packed = (header & 1) == 1;
            long end = Math.min(rows, row + (header >> 1) * (packed ? Byte.SIZE : 1));
            if (packed) {
                for (long first = row; first < end; first += Byte.SIZE) {
                    for (int bits = runs.get() & 0xff; bits != 0; bits &= bits - 1) {
                        present.set((int) first + Integer.numberOfTrailingZeros(bits));
                    }
                }
            } else {
                int level = runs.get();
                Preconditions.checkState(level >> 1 == 0, "a definition level is over 1");
                present.set((int) row, (int) end, level == 1);
            }
            row = end;
        }
        return new Presence(present);
    }

    private static long readVarInt(ByteBuffer bytes) {
        long value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            int next = bytes.get();
            value |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalStateException("a run of definition levels has no length");
    }

    int count(int from, int to) {
        return present.get(from, to).cardinality();
    }

    /** The levels of some rows as one run, with the length that a version 1 page puts first. */
    byte[] levels(int from, int to) throws IOException {
        ByteArrayOutputStream run = new ByteArrayOutputStream();
        BitSet bits = present.get(from, to);
        if (bits.cardinality() == to - from) {
            BytesUtils.writeUnsignedVarInt((to - from) << 1, run);
            run.write(1);
        } else {
            int bytes = (to - from - 1) / Byte.SIZE + 1;
            BytesUtils.writeUnsignedVarInt(bytes << 1 | 1, run);
            run.write(Arrays.copyOf(bits.toByteArray(), bytes));
        }
        return ByteBuffer.allocate(Integer.BYTES + run.size())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(run.size())
                .put(run.toByteArray())
                .array();
    }
}

package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.flink.util.MathUtils;

/**
 * Computes the 32-bit MurmurHash3 with seed 0, as cuDF does when it partitions. Flink's own
 * implementation differs on a last part of under four bytes.
 */
final class Murmur3 {
    private Murmur3() {}

    static int hash(RawBuffer bytes, long offset, int length) {
        int hash = 0;
        int tail = length % Integer.BYTES;
        long end = offset + length - tail;
        for (long position = offset; position < end; position += Integer.BYTES) {
            hash = absorb(hash, (int) bytes.getWord(position, Integer.BYTES));
        }
        if (tail > 0) {
            hash ^= scramble((int) bytes.getWord(end, tail));
        }
        return MathUtils.bitMix(hash ^ length);
    }

    /** The hash of a number's eight bytes. */
    static int hash(long number) {
        return MathUtils.bitMix(
                absorb(absorb(0, (int) number), (int) (number >> Integer.SIZE)) ^ Long.BYTES);
    }

    private static int absorb(int hash, int block) {
        return Integer.rotateLeft(hash ^ scramble(block), 13) * 5 + 0xE654_6B64;
    }

    private static int scramble(int block) {
        return Integer.rotateLeft(block * 0xCC9E_2D51, 15) * 0x1B87_3593;
    }
}

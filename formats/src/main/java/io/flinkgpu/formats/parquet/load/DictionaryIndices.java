package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.parquet.page.PageLevels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesUtils;

/**
 * Divides the dictionary indices of one page among several pages, without unpacking them. They are
 * stored as runs: of one repeated index, or of groups of eight bit-packed ones.
 */
final class DictionaryIndices {
    /**
     * What a further page adds: its bit width, up to seven runs of one index, two more headers of
     * runs, and a group that both neighbours need.
     */
    static final int MAX_BYTES_PER_CUT = 1 + 7 * 5 + 2 * 9 + 32;

    private static final int GROUP = 8;

    private final ByteBuffer runs;
    private final int bits;

    private boolean packed;
    private int runStart;
    private long runLength;
    private long taken;

    /** Copies the rest of a page's body, which follows its levels. */
    DictionaryIndices(ByteBuffer body) throws IOException {
        // A page of NULLs may leave out even the bit width.
        bits = body.hasRemaining() ? Byte.toUnsignedInt(body.get()) : 0;
        if (bits > Integer.SIZE) {
            throw new IOException("the indices of a page are wider than 32 bits");
        }
        runs = ByteBuffer.allocate(body.remaining()).put(body).flip();
    }

    /** The next indices, as the values of a page of their own. */
    byte[] next(int count) throws IOException {
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        page.write(bits);
        for (int wanted = count, given; wanted > 0; wanted -= given) {
            while (taken == runLength) {
                startRun();
            }
            given = (int) Math.min(wanted, runLength - taken);
            if (!packed) {
                BytesUtils.writeUnsignedVarInt(given << 1, page);
                copy(0, BytesUtils.paddedByteCountFromBits(bits), page);
            } else if (taken % GROUP == 0) {
                // A group is only cut short at the end of a page, where its rest counts as padding.
                int groups = (given - 1) / GROUP + 1;
                BytesUtils.writeUnsignedVarInt(groups << 1 | 1, page);
                copy(taken / GROUP * bits, (long) groups * bits, page);
            } else {
                given = 1;
                BytesUtils.writeUnsignedVarInt(given << 1, page);
                BytesUtils.writeIntLittleEndianPaddedOnBitWidth(page, unpack(taken), bits);
            }
            taken += given;
        }
        return page.toByteArray();
    }

    private void startRun() throws IOException {
        if (runLength > 0) {
            long bytes =
                    packed ? runLength / GROUP * bits : BytesUtils.paddedByteCountFromBits(bits);
            runs.position(endOf(bytes));
        }
        long header = PageLevels.readVarInt(runs);
        packed = (header & 1) == 1;
        runStart = runs.position();
        runLength = (header >> 1) * (packed ? GROUP : 1);
        taken = 0;
        if (runLength == 0) {
            throw new IOException("a run of indices is empty");
        }
    }

    /** An index of a group that an earlier page has copied, so its bytes are known to exist. */
    private int unpack(long index) {
        int value = 0;
        for (int i = 0; i < bits; i++) {
            long bit = index * bits + i;
            value |= (runs.get(runStart + (int) (bit / Byte.SIZE)) >> bit % Byte.SIZE & 1) << i;
        }
        return value;
    }

    private void copy(long offset, long length, ByteArrayOutputStream page) throws IOException {
        page.write(runs.array(), endOf(offset + length) - (int) length, (int) length);
    }

    /** The position after so many bytes of the current run. */
    private int endOf(long bytes) throws IOException {
        if (runStart + bytes > runs.limit()) {
            throw new IOException("a page ends before its indices do");
        }
        return runStart + (int) bytes;
    }
}

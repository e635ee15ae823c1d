package io.flinkgpu.cli.compare.rows;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/** What is compared of a row. The natural order puts rows that may agree next to each other. */
final class RowKey implements Comparable<RowKey> {
    /** The objects' headers and the fields, generously. */
    private static final int OVERHEAD_BYTES = 96;

    /** Equal if and only if the values of the exact columns are. */
    final byte[] exact;

    final double[] approximate;

    /** The row's place in its file, from 0. */
    final long position;

    RowKey(byte[] exact, double[] approximate, long position) {
        this.exact = exact;
        this.approximate = approximate;
        this.position = position;
    }

    static RowKey read(DataInput in) throws IOException {
        byte[] exact = new byte[in.readInt()];
        in.readFully(exact);
        double[] approximate = new double[in.readInt()];
        for (int i = 0; i < approximate.length; i++) {
            approximate[i] = in.readDouble();
        }
        return new RowKey(exact, approximate, in.readLong());
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(exact.length);
        out.write(exact);
        out.writeInt(approximate.length);
        for (double value : approximate) {
            out.writeDouble(value);
        }
        out.writeLong(position);
    }

    long heapBytes() {
        return OVERHEAD_BYTES + exact.length + (long) Double.BYTES * approximate.length;
    }

    @Override
    public int compareTo(RowKey other) {
        int order = Arrays.compareUnsigned(exact, other.exact);
        return order != 0 ? order : Arrays.compare(approximate, other.approximate);
    }
}

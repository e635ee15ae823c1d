package io.flinkgpu.runtime.batch.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Converts between 128-bit integers, given as two longs, and Flink's decimals and timestamps. */
@Internal
public final class Int128Values {
    static final int NANOS_PER_MILLISECOND = 1_000_000;

    private Int128Values() {}

    /** Null if the value has more than 18 digits declared and more than declared. */
    public static @Nullable DecimalData decimal(long low, long high, int precision, int scale) {
        if (high != low >> (Long.SIZE - 1)) {
            byte[] bigEndian = ByteBuffer.allocate(16).putLong(high).putLong(low).array();
            return DecimalData.fromUnscaledBytes(bigEndian, precision, scale);
        }
        return DecimalData.isCompact(precision)
                ? DecimalData.fromUnscaledLong(low, precision, scale)
                : DecimalData.fromBigDecimal(BigDecimal.valueOf(low, scale), precision, scale);
    }

    /** The timestamp that lies the given nanoseconds after 1970. */
    public static TimestampData timestamp(long low, long high) {
        // Long division by 32-bit digits. The milliseconds fit 64 bits, so three digits suffice.
        long upper = high << Integer.SIZE | low >>> Integer.SIZE;
        long upperQuotient = Math.floorDiv(upper, NANOS_PER_MILLISECOND);
        long remainder = upper - upperQuotient * NANOS_PER_MILLISECOND;
        long lower = remainder << Integer.SIZE | (low & 0xFFFF_FFFFL);
        return TimestampData.fromEpochMillis(
                (upperQuotient << Integer.SIZE) + lower / NANOS_PER_MILLISECOND,
                (int) (lower % NANOS_PER_MILLISECOND));
    }

    /** A timestamp as a literal has it. */
    public static BigInteger nanoseconds(TimestampData timestamp) {
        return BigInteger.valueOf(timestamp.getMillisecond())
                .multiply(BigInteger.valueOf(NANOS_PER_MILLISECOND))
                .add(BigInteger.valueOf(timestamp.getNanoOfMillisecond()));
    }
}

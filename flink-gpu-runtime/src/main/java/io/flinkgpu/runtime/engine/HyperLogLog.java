package io.flinkgpu.runtime.engine;

import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.row.Int128Values;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.runtime.functions.aggregate.hyperloglog.XXH64;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.SmallIntType;

/**
 * Defines the hash and the registers of Flink's HyperLogLog++ sketch, which is behind
 * APPROX_COUNT_DISTINCT. The first bits of a value's hash choose a register, which keeps the
 * greatest rank among its values. A rank is the position of the first 1 in the other bits.
 */
@Internal
public final class HyperLogLog {
    public static final int INDEX_BITS = 14;
    public static final int RANK_BITS = Long.SIZE - INDEX_BITS;
    public static final LogicalType INDEX = new SmallIntType();
    public static final LogicalType RANK = new IntType();

    /** Has only the registers that a value has reached, so a small group takes little room. */
    public static final LogicalType TYPE = new MapType(INDEX, RANK);

    private HyperLogLog() {}

    public static int index(long hash) {
        return (int) (hash >>> RANK_BITS);
    }

    public static int rank(long hash) {
        return Math.min(Long.numberOfLeadingZeros(hash << INDEX_BITS), RANK_BITS) + 1;
    }

    /** The hash that APPROX_COUNT_DISTINCT gives a value that is not NULL. */
    public static long hash(ColumnReader values, int row) {
        return switch (values.type().getTypeRoot()) {
            case TINYINT, SMALLINT, INTEGER -> hashInt((int) values.low(row));
            case BIGINT, DATE, TIME_WITHOUT_TIME_ZONE -> hashLong(values.low(row));
            // Adding 0.0 turns -0.0 into 0.0.
            case FLOAT ->
                    hashInt(Float.floatToIntBits(Float.intBitsToFloat((int) values.low(row)) + 0f));
            case DOUBLE ->
                    hashLong(Double.doubleToLongBits(Double.longBitsToDouble(values.low(row)) + 0));
            case DECIMAL ->
                    values.physicalType().width() == Long.BYTES
                            ? hashLong(values.low(row))
                            : hashBytes(wide(values, row).toByteArray());
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    hashLong(
                            Int128Values.timestamp(values.low(row), values.high(row))
                                    .getMillisecond());
            case CHAR, VARCHAR ->
                    hashBytes(values.data().toArray(values.start(row), values.length(row)));
            default -> throw new IllegalArgumentException("Flink has no hash of " + values.type());
        };
    }

    private static BigInteger wide(ColumnReader values, int row) {
        return new BigInteger(
                ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(values.high(row))
                        .putLong(values.low(row))
                        .array());
    }

    private static long hashInt(int value) {
        return XXH64.hashInt(value, XXH64.DEFAULT_SEED);
    }

    private static long hashLong(long value) {
        return XXH64.hashLong(value, XXH64.DEFAULT_SEED);
    }

    public static long hashBytes(byte[] bytes) {
        return XXH64.hashUnsafeBytes(
                MemorySegmentFactory.wrap(bytes), 0, bytes.length, XXH64.DEFAULT_SEED);
    }
}

package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.engine.NestedKeyDigest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * Computes the {@link NestedKeyDigest} of a nested key on the CPU, so that both engines send it to
 * the same partition. Only partitioning needs it; hash tables use a much quicker hash.
 */
final class NestedDigests {
    private NestedDigests() {}

    static long of(ColumnReader column, int row) {
        if (column.isNull(row)) {
            return 0;
        }
        long sum = 0;
        switch (column.physicalType()) {
            case STRUCT -> {
                for (ColumnReader field : column.children()) {
                    sum = sum * NestedKeyDigest.MULTIPLIER + of(field, row);
                }
            }
            case LIST -> {
                sum = column.length(row);
                for (int element = column.start(row); element < column.start(row + 1); element++) {
                    sum += of(column.children().get(0), element);
                }
            }
            case BYTES -> sum = md5(column.data().toArray(column.start(row), column.length(row)));
            default -> sum = column.low(row);
        }
        long product = sum * NestedKeyDigest.MULTIPLIER;
        return product ^ (product >> Integer.SIZE);
    }

    private static long md5(byte[] bytes) {
        try {
            String digits =
                    HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(bytes));
            return ByteBuffer.wrap(digits.getBytes(StandardCharsets.US_ASCII))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getLong();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has MD5", e);
        }
    }
}

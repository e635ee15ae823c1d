package io.flinkgpu.runtime.engine.host.key;

import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.NestedKeyDigest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Compares and hashes nested values, whose leaves are no floats. */
@Internal
public final class NestedKeys {
    private NestedKeys() {}

    /** Field by field, or element by element and then by length. NULL is less than any value. */
    public static int compare(ColumnReader column, int row, ColumnReader other, int otherRow) {
        if (column.isNull(row) || other.isNull(otherRow)) {
            return Boolean.compare(other.isNull(otherRow), column.isNull(row));
        }
        List<ColumnReader> children = column.children();
        if (children.isEmpty()) {
            return NormalizedKeys.compare(column, row, other, otherRow);
        }
        int order = 0;
        if (column.physicalType() == PhysicalType.STRUCT) {
            for (int i = 0; order == 0 && i < children.size(); i++) {
                order = compare(children.get(i), row, other.children().get(i), otherRow);
            }
            return order;
        }
        int shared = Math.min(column.length(row), other.length(otherRow));
        for (int i = 0; order == 0 && i < shared; i++) {
            order =
                    compare(
                            children.get(0),
                            column.start(row) + i,
                            other.children().get(0),
                            other.start(otherRow) + i);
        }
        return order != 0 ? order : Integer.compare(column.length(row), other.length(otherRow));
    }

    /** The digest that {@link NestedKeyDigest} defines. */
    public static long digest(ColumnReader column, int row) {
        if (column.isNull(row)) {
            return 0;
        }
        long sum = 0;
        switch (column.physicalType()) {
            case STRUCT -> {
                for (ColumnReader field : column.children()) {
                    sum = sum * NestedKeyDigest.MULTIPLIER + digest(field, row);
                }
            }
            case LIST -> {
                sum = column.length(row);
                for (int element = column.start(row); element < column.start(row + 1); element++) {
                    sum += digest(column.children().get(0), element);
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

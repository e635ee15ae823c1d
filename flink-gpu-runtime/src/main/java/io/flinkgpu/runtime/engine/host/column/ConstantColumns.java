package io.flinkgpu.runtime.engine.host.column;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.expression.Expression;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;

/** Builds host columns that repeat a literal, or that count upward. */
@Internal
public final class ConstantColumns {
    private ConstantColumns() {}

    public static Column repeat(
            BufferAllocator allocator, Expression.Literal literal, int rowCount) {
        PhysicalType type = PhysicalType.of(literal.type());
        Serializable value = literal.value();
        byte[] bytes = value == null ? new byte[type.width()] : encode(value, type);
        try (ColumnBuilder column = new ColumnBuilder(allocator, literal.type(), rowCount)) {
            if (type == PhysicalType.BYTES) {
                repeat(bytes, column.allocateStrings((long) rowCount * bytes.length));
                RawBuffer offsets = column.allocateOffsets();
                for (int row = 0; row < rowCount; row++) {
                    offsets.putInt(row + 1L, (row + 1) * bytes.length);
                }
            } else if (PhysicalType.isNested(literal.type())) {
                checkArgument(value == null, "A nested literal can only be NULL");
                int childRows = type == PhysicalType.LIST ? 0 : rowCount;
                if (type == PhysicalType.LIST) {
                    RawBuffer offsets = column.allocateOffsets();
                    offsets.fill(0, offsets.size(), 0);
                }
                for (LogicalType child : PhysicalType.childTypes(literal.type())) {
                    column.addChild(
                            repeat(allocator, new Expression.Literal(null, child), childRows));
                }
            } else {
                repeat(bytes, column.allocateValues());
            }
            if (value == null) {
                for (int row = 0; row < rowCount; row++) {
                    column.setNull(row);
                }
            }
            return column.build();
        }
    }

    public static Column sequence(BufferAllocator allocator, long first, int rowCount) {
        try (ColumnBuilder column = new ColumnBuilder(allocator, new BigIntType(), rowCount)) {
            RawBuffer values = column.allocateValues();
            for (int row = 0; row < rowCount; row++) {
                values.putLong(row, first + row);
            }
            return column.build();
        }
    }

    private static void repeat(byte[] bytes, RawBuffer target) {
        if (target.size() > 0) {
            target.copyFrom(bytes, 0, 0, bytes.length);
            for (long done = bytes.length; done < target.size(); done *= 2) {
                target.copyFrom(target, 0, done, Math.min(done, target.size() - done));
            }
        }
    }

    private static byte[] encode(Serializable value, PhysicalType type) {
        if (type == PhysicalType.BYTES) {
            return value instanceof String text
                    ? text.getBytes(StandardCharsets.UTF_8)
                    : (byte[]) value;
        }
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (value instanceof Boolean truth) {
            bytes.put((byte) (truth ? 1 : 0));
        } else if (value instanceof BigInteger wide) {
            bytes.putLong(wide.longValue()).putLong(wide.shiftRight(Long.SIZE).longValue());
        } else if (type == PhysicalType.FLOAT32) {
            bytes.putFloat(((Double) value).floatValue());
        } else if (type == PhysicalType.FLOAT64) {
            bytes.putDouble((Double) value);
        } else {
            long number = (Long) value;
            bytes.putLong(number).putLong(number >> (Long.SIZE - 1));
        }
        return Arrays.copyOf(bytes.array(), type.width());
    }
}

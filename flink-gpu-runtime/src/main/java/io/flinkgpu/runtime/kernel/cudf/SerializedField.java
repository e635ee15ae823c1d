package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import io.flinkgpu.runtime.kernel.Types;
import java.math.BigInteger;
import java.util.stream.IntStream;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * The place of one field or element in each row's nested value. It holds a short value, or else a
 * length and then an offset from the start of the row or array.
 */
final class SerializedField {
    private static final int LENGTH_SHIFT = Integer.SIZE - Byte.SIZE;
    private static final int LENGTH_MASK = 0x7F;

    /** The header and the one slot of the row in which a column holds a nested value. */
    private static final int HOLDER_BYTES = 2 * Long.BYTES;

    private static final BigInteger[] BYTE_POWERS =
            IntStream.range(0, PhysicalType.INT128.width())
                    .mapToObj(count -> BigInteger.ONE.shiftLeft(count * Byte.SIZE))
                    .toArray(BigInteger[]::new);

    private final NestedBytes bytes;
    private final Frame frame;
    private final Numbers start;
    private final Numbers position;
    private final boolean allNull;
    private final LogicalType type;

    SerializedField(
            NestedBytes bytes, Numbers start, Numbers position, Value isNull, LogicalType type) {
        this.bytes = bytes;
        this.frame = start.frame();
        this.start = start;
        this.type = type;
        Value present = frame.not(isNull);
        this.allNull = !frame.any(present);
        this.position = allNull ? position : position.onlyIf(present);
    }

    /** The value as kernels take it: of a nested one, the position at which it starts. */
    Value read() {
        if (allNull) {
            return Value.NULL;
        }
        if (PhysicalType.isComposite(type)) {
            return target().value();
        }
        DType stored = CudfTypes.of(type);
        return switch (PhysicalType.of(type)) {
            case INT8 -> {
                Numbers value = bytes.integerAt(position, DType.INT8);
                yield Types.isBoolean(type) ? frame.not(value.is(0)) : value.value();
            }
            case INT16, INT32 -> bytes.integerAt(position, stored).value();
            case INT64 -> bytes.integerAt(position, DType.INT64).value();
            case FLOAT32 -> floats(bytes.intAt(position), stored);
            case FLOAT64 -> floats(bytes.integerAt(position, DType.INT64), stored);
            case INT128 -> Types.isDecimal(type) ? wideDecimals() : timestamps();
            case BYTES, LIST, STRUCT -> strings();
        };
    }

    /** The value as a batch holds it. */
    Value copyOut() {
        return allNull || !PhysicalType.isComposite(type) ? read() : holders();
    }

    private Numbers length() {
        return bytes.intAt(position);
    }

    private Numbers offset() {
        return bytes.intAt(position.plus(Integer.BYTES));
    }

    private Numbers target() {
        return start.plus(offset());
    }

    private Value floats(Numbers bits, DType stored) {
        return Value.of(frame.work().reinterpret(bits.column(), stored));
    }

    /** A fine one has its nanoseconds in place of the length. */
    private Value timestamps() {
        if (TimestampData.isCompact(LogicalTypeChecks.getPrecision(type))) {
            return Timestamps.of(bytes.integerAt(position, DType.INT64));
        }
        return new Integers(frame)
                .add(
                        Timestamps.of(bytes.integerAt(target(), DType.INT64)),
                        length().as(DType.INT64).value());
    }

    /**
     * The fewest bytes that hold the number, the highest first, and then zeros up to sixteen bytes.
     * Dividing takes the zeros off.
     */
    private Value wideDecimals() {
        Numbers zeros = position.constant(PhysicalType.INT128.width()).minus(length());
        Value divisors =
                frame.lookUp(ColumnVector.decimalFromBigInt(0, BYTE_POWERS), zeros.value());
        Value numbers =
                frame.apply(
                        BinaryOp.DIV, bytes.bigEndian128At(target()), divisors, Workspace.INT128);
        numbers.measure(frame.work());
        if (numbers.bound().compareTo(BigInteger.TEN.pow(LogicalTypeChecks.getPrecision(type)))
                >= 0) {
            throw new Declined("a decimal exceeds its precision");
        }
        return numbers;
    }

    /** Up to seven bytes lie in the slot, whose last byte then has a mark and their count. */
    private Value strings() {
        Numbers offset = offset();
        Value inSlot = offset.isBelow(0);
        Numbers count = offset.shiftedRight(offset.constant(LENGTH_SHIFT)).masked(LENGTH_MASK);
        return bytes.stringAt(
                start.plus(offset).except(inSlot, position), length().except(inSlot, count));
    }

    /** Offsets within a nested value count from its own start, so its words move unchanged. */
    private Value holders() {
        Numbers length = length();
        Numbers padded = length.plus(Long.BYTES - 1).masked(-Long.BYTES);
        Runs words = new Runs(padded.plus(HOLDER_BYTES).over(Integer.BYTES));
        Numbers at = words.indexes().times(Integer.BYTES);
        Numbers content =
                bytes.intAt(words.spread(target().minus(HOLDER_BYTES)).plus(at))
                        .except(at.isBelow(Long.BYTES), 0)
                        .except(at.is(Long.BYTES), words.spread(length))
                        .except(at.is(Long.BYTES + Integer.BYTES), HOLDER_BYTES);
        return NestedBytes.ofWords(content, words, position);
    }
}

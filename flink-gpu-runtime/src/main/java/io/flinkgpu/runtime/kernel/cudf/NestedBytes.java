package io.flinkgpu.runtime.kernel.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import java.util.Optional;

/**
 * The serialized values of a nested column as one run of bytes, read at a position for each row. A
 * NULL position gives NULL. Flink's writers pad all that they nest, so a number of up to four bytes
 * never crosses a multiple of four, and a longer one starts at one.
 */
final class NestedBytes {
    private static final long LOW_WORD = 0xFFFFFFFFL;

    private final Workspace work;
    private final ColumnView values;
    private final BaseDeviceMemoryBuffer data;
    private final ColumnVector words;

    /** Some value must be present. */
    NestedBytes(Workspace work, ColumnView values) {
        this.work = work;
        this.values = values;
        this.data = requireNonNull(values.getData());
        if (data.getLength() > Integer.MAX_VALUE) {
            throw new Declined("a nested column has too many bytes");
        }
        this.words = work.own(viewAs(DType.INT32));
    }

    /** Where each row's bytes start. */
    Numbers starts(Frame frame) {
        ColumnView offsets =
                work.own(
                        ColumnView.fromDeviceBuffer(
                                values.getOffsets(), 0, DType.INT32, frame.rowCount()));
        return Numbers.ints(frame, Value.of(offsets)).onlyIf(frame.isPresent(Value.of(values)));
    }

    Numbers intAt(Numbers position) {
        Value index = position.over(Integer.BYTES).value();
        return position.like(position.frame().lookUp(words.incRefCount(), index));
    }

    /** A signed integer of one, two, four or eight bytes. */
    Numbers integerAt(Numbers position, DType type) {
        Numbers first = intAt(position);
        if (type.getSizeInBytes() == Long.BYTES) {
            return intAt(position.plus(Integer.BYTES))
                    .as(type)
                    .times(LOW_WORD + 1)
                    .plus(first.as(type).masked(LOW_WORD));
        }
        return type.getSizeInBytes() == Integer.BYTES
                ? first
                : first.shiftedRight(position.remainder(Integer.BYTES).times(Byte.SIZE)).as(type);
    }

    /** Counts the bits from the lowest of the word at the position. */
    Value isBitSet(Numbers position, Numbers bit) {
        return intAt(position.plus(bit.over(Integer.SIZE).times(Integer.BYTES)))
                .shiftedRight(bit.remainder(Integer.SIZE))
                .masked(1)
                .is(1);
    }

    /** The length is NULL where the position is. */
    Value stringAt(Numbers position, Numbers length) {
        Frame frame = position.frame();
        ColumnVector positions =
                work.own(
                        ColumnVector.sequence(
                                work.replaceNulls(position.column(), 0),
                                work.replaceNulls(length.column(), 0)));
        ColumnView all = work.own(positions.getChildColumnView(0));
        Value text = Value.constant("");
        if (all.getRowCount() > 0) {
            ColumnView bytes = frame.lookUp(viewAs(DType.INT8), Value.of(all)).column();
            text =
                    Value.of(
                            work.own(
                                    new ColumnView(
                                            DType.STRING,
                                            frame.rowCount(),
                                            Optional.of(0L),
                                            bytes.getData(),
                                            null,
                                            positions.getOffsets())));
        }
        return frame.onlyIf(frame.isPresent(position.value()), text, DType.STRING);
    }

    /**
     * cuDF's Java API gathers only from vectors. This one borrows the bytes: its buffer has no
     * allocation to free. A column's bytes start at a multiple of 64.
     */
    private ColumnVector viewAs(DType type) {
        return new ColumnVector(
                type,
                data.getLength() / type.getSizeInBytes(),
                Optional.of(0L),
                DeviceMemoryBuffer.fromRmm(data.getAddress(), data.getLength(), 0),
                null,
                null);
    }
}

package io.flinkgpu.runtime.kernel.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.BinaryOp;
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

    private final ColumnView values;
    private final BaseDeviceMemoryBuffer data;
    private final ColumnVector words;

    /** Some value must be present. */
    NestedBytes(Workspace work, ColumnView values) {
        this.values = values;
        this.data = requireNonNull(values.getData());
        checkSize(data.getLength());
        this.words = work.own(viewAs(DType.INT32));
    }

    /** Where each row's bytes start. */
    Numbers starts(Frame frame) {
        ColumnView offsets =
                frame.work()
                        .own(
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

    /** Sixteen bytes, the highest first. A NULL position gives some number. */
    Value bigEndian128At(Numbers position) {
        Frame frame = position.frame();
        Workspace work = frame.work();
        int width = Workspace.INT128.getSizeInBytes();
        checkSize((long) frame.rowCount() * width);
        ColumnVector positions =
                work.own(
                        ColumnVector.sequence(
                                work.replaceNulls(position.plus(width - 1).column(), width - 1),
                                work.repeat(DType.INT32, width, frame.rowCount()),
                                work.repeat(DType.INT32, -1, frame.rowCount())));
        ColumnView reversed = bytesAt(frame, work.own(positions.getChildColumnView(0)));
        return Value.of(
                work.own(
                        ColumnView.fromDeviceBuffer(
                                reversed.getData(), 0, Workspace.INT128, frame.rowCount())));
    }

    /** The length is NULL where the position is. */
    Value stringAt(Numbers position, Numbers length) {
        Frame frame = position.frame();
        Workspace work = frame.work();
        ColumnVector positions =
                work.own(
                        ColumnVector.sequence(
                                work.replaceNulls(position.column(), 0),
                                work.replaceNulls(length.column(), 0)));
        ColumnView all = work.own(positions.getChildColumnView(0));
        Value text =
                all.getRowCount() == 0
                        ? Value.constant("")
                        : strings(frame, bytesAt(frame, all), positions.getOffsets());
        return frame.onlyIf(frame.isPresent(position.value()), text, DType.STRING);
    }

    /** Makes each run of words one row's bytes, and gives NULL where the position is NULL. */
    static Value ofWords(Numbers words, Runs runs, Numbers position) {
        Frame frame = position.frame();
        checkSize((long) runs.frame().rowCount() * Integer.BYTES);
        ColumnView offsets = frame.work().apply(BinaryOp.MUL, runs.offsets(), Integer.BYTES);
        return frame.onlyIf(
                frame.isPresent(position.value()),
                strings(frame, words.column(), offsets.getData()),
                DType.STRING);
    }

    private ColumnView bytesAt(Frame frame, ColumnView positions) {
        return frame.lookUp(viewAs(DType.INT8), Value.of(positions)).column();
    }

    private static Value strings(Frame frame, ColumnView content, BaseDeviceMemoryBuffer offsets) {
        return Value.of(
                frame.work()
                        .own(
                                new ColumnView(
                                        DType.STRING,
                                        frame.rowCount(),
                                        Optional.of(0L),
                                        content.getData(),
                                        null,
                                        offsets)));
    }

    private static void checkSize(long bytes) {
        if (bytes > Integer.MAX_VALUE) {
            throw new Declined("a nested column has too many bytes");
        }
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

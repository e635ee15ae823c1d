package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OutOfBoundsPolicy;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.DeclinedException;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/**
 * Examines the raw bytes of a string column, for example to find invalid UTF-8. cuDF's own
 * functions on characters assume valid UTF-8, and read past the end of a string that is not.
 */
@Internal
public final class Utf8 {
    public static final int FIRST_NOT_ASCII = 0x80;
    public static final int FIRST_LEAD_OF_FOUR = 0xF0;

    private static final int FIRST_LEAD = 0xC0;
    private static final int FIRST_LEAD_OF_THREE = 0xE0;

    /** The first of each range of bytes that UTF-8 treats alike. */
    private static final int[] RANGES = {
        0, 0x80, 0x90, 0xA0, 0xC0, 0xC2, 0xE0, 0xE1, 0xED, 0xEE, 0xF0, 0xF1, 0xF4, 0xF5, 0xF6, 0xF7
    };

    private static final LookupTable RANGE =
            LookupTable.ofBytes(
                    code -> (int) IntStream.of(RANGES).filter(at -> at <= code).count() - 1);

    /** Takes the ranges of four bytes in a row, and judges the last. */
    private static final LookupTable FLAW =
            LookupTable.test(
                    LookupTable.SHORT_VALUES,
                    four ->
                            isFlaw(
                                    RANGES[four >> 12],
                                    RANGES[(four >> 8) & 15],
                                    RANGES[(four >> 4) & 15],
                                    RANGES[four & 15]));

    private final ColumnView text;
    private final Workspace work;
    private final int size;

    /** The column has at least one row. */
    public Utf8(Workspace work, ColumnView text) {
        BaseDeviceMemoryBuffer data = text.getData();
        this.work = work;
        this.text = text;
        this.size = data == null ? 0 : requireRoom(data.getLength() + text.getRowCount()) - rows();
    }

    /** A count of bytes, if a column can hold as many. */
    public static int requireRoom(long bytes) {
        if (bytes >= Integer.MAX_VALUE) {
            throw new DeclinedException("a column has too much text");
        }
        return (int) bytes;
    }

    private int rows() {
        return (int) text.getRowCount();
    }

    public int size() {
        return size;
    }

    /** Unsigned. There must be some text. */
    public IntSequence bytes() {
        return IntSequence.in(work, requireNonNull(text.getData()), DType.UINT8, size);
    }

    /** Where each row starts, and where the last one ends. There must be some text. */
    public IntSequence offsets() {
        return IntSequence.in(work, text.getOffsets(), DType.INT32, rows() + 1);
    }

    /** Unsigned. Waits for the device. */
    public int greatestByte() {
        return size == 0 ? 0 : Byte.toUnsignedInt(work.own(bytes().column().max()).getByte());
    }

    /** The signed byte at which each row starts. It means nothing for an empty row. */
    public ColumnView firstBytes() {
        if (size == 0) {
            return work.repeat(DType.INT8, 0, rows());
        }
        return work.own(
                        work.table(List.of(bytes().reinterpret(DType.INT8).column()))
                                .gather(
                                        offsets().slice(0, rows()).column(),
                                        OutOfBoundsPolicy.NULLIFY))
                .getColumn(0);
    }

    /** Appends a byte to each row, so that no pattern of bytes spans two. NULL counts as empty. */
    public Utf8 terminated(int terminator) {
        ColumnView[] parts = {
            text, work.repeat(DType.STRING, new byte[] {(byte) terminator}, rows())
        };
        return new Utf8(
                work,
                work.own(
                        ColumnVector.stringConcatenate(
                                work.scalar(DType.STRING, ""),
                                work.scalar(DType.STRING, ""),
                                parts)));
    }

    /** Whether each row has such a byte; never NULL. */
    Value has(IntPredicate wanted) {
        return size == 0
                ? Value.constant(false)
                : bytes().map(LookupTable.test(LookupTable.BYTE_VALUES, wanted))
                        .anyInRows(offsets());
    }

    /** Whether each row is anything but well formed; never NULL. */
    Value isInvalid() {
        Utf8 rows = terminated(0);
        IntSequence pairs =
                rows.bytes()
                        .scoped(
                                bytes -> {
                                    IntSequence ranges = bytes.map(RANGE);
                                    return ranges.shifted(1)
                                            .appendDigit(ranges, RANGES.length, DType.UINT8);
                                });
        return pairs.shifted(2)
                .appendDigit(pairs, LookupTable.BYTE_VALUES, DType.UINT16)
                .map(FLAW)
                .anyInRows(rows.offsets());
    }

    private static boolean isFlaw(int first, int second, int third, int last) {
        boolean due =
                third >= FIRST_LEAD
                        || (second >= FIRST_LEAD_OF_THREE && continues(third))
                        || (first >= FIRST_LEAD_OF_FOUR && continues(second) && continues(third));
        // Overlong forms, surrogates, and characters past U+10FFFF show in their first two bytes.
        return due != continues(last)
                || switch (third) {
                    case 0xC0 -> true;
                    case 0xE0 -> last < 0xA0;
                    case 0xED -> last >= 0xA0;
                    case 0xF0 -> last < 0x90;
                    case 0xF4 -> last >= 0x90;
                    default -> third > 0xF4;
                };
    }

    private static boolean continues(int code) {
        return code >= FIRST_NOT_ASCII && code < FIRST_LEAD;
    }
}

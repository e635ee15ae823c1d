package io.flinkgpu.runtime.engine.cudf.kernel.text;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * Encodes and decodes Base64 on the GPU, as {@link java.util.Base64} does: without line breaks, and
 * with padding when it encodes.
 */
@Internal
public final class Base64Codec {
    private static final String ALPHABET =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    private static final int DIGIT_BITS = 6;
    private static final int GROUP_DIGITS = 4;

    /** So that the bits of a row can be counted in an int. */
    private static final int MAX_BYTES = 1 << 27;

    private static final LookupTable DIGITS =
            LookupTable.ofBytes(value -> ALPHABET.charAt(value % ALPHABET.length()));
    private static final LookupTable VALUES =
            LookupTable.ofBytes(digit -> Math.max(ALPHABET.indexOf(digit), 0));

    private Base64Codec() {}

    /** Takes any bytes. */
    public static Text encode(Text bytes) {
        Text text = ofModestLength(bytes);
        Utf8 rows = text.utf8().terminated(0);
        Numbers digits =
                text.byteCount().times(Byte.SIZE).plus(DIGIT_BITS - 1).dividedBy(DIGIT_BITS);
        Utf8.requireRoom(2L * rows.size() + 2L * text.frame().rowCount());
        Value padding =
                text.frame()
                        .lookUp(
                                ColumnVector.fromStrings("", "", "==", "="),
                                digits.remainder(GROUP_DIGITS).value());
        return regroup(rows, rows.bytes(), Byte.SIZE, DIGIT_BITS, digits, out -> out.map(DIGITS))
                .append(padding);
    }

    /** Declines the rows on which Flink fails. */
    static Text decode(CallFrame frame) {
        Text padded = ofModestLength(Text.ascii(frame, frame.argument(0)));
        Text digits = padded.map(column -> column.rstrip(padded.scalar("=")));
        Numbers rest = digits.byteCount().remainder(GROUP_DIGITS);
        Numbers padding = padded.byteCount().minus(digits.byteCount());
        Value badPadding =
                frame.and(
                        padding.isAbove(0),
                        frame.or(rest.is(0), frame.not(rest.plus(padding).is(GROUP_DIGITS))));
        frame.declineIf(
                frame.or(
                        frame.or(rest.is(1), badPadding),
                        digits.hasByte(code -> ALPHABET.indexOf(code) < 0)),
                "a text is not Base64");
        Utf8 rows = digits.utf8().terminated(0);
        Numbers sizes = digits.byteCount().times(DIGIT_BITS).dividedBy(Byte.SIZE);
        return regroup(rows, rows.bytes().map(VALUES), DIGIT_BITS, Byte.SIZE, sizes, out -> out)
                .wherePresent(digits.value());
    }

    private static Text ofModestLength(Text text) {
        return text.declining(text.byteCount().isAbove(MAX_BYTES), "a text is too long");
    }

    /**
     * Cuts each row's bits into pieces of another width. A piece lies within two neighbouring
     * values, of which the second may be the 0 that ends the row.
     *
     * @param sizes how many pieces each row gives
     * @param finish takes the pieces, with any higher bits of a byte still set
     */
    private static Text regroup(
            Utf8 rows,
            IntSequence values,
            int from,
            int to,
            Numbers sizes,
            UnaryOperator<IntSequence> finish) {
        CallFrame frame = sizes.frame();
        Workspace work = frame.work();
        ListColumn pieces =
                ListColumn.ranges(
                        work,
                        work.repeat(DType.INT32, 0, frame.rowCount()),
                        work.replaceNulls(sizes.column(), 0));
        if (pieces.elementCount() == 0) {
            return Text.raw(frame, Value.constant(""));
        }
        IntSequence bits = new IntSequence(work, pieces.elements()).apply(BinaryOp.MUL, to);
        IntSequence starts =
                new IntSequence(
                        work, pieces.spread(rows.offsets().slice(0, frame.rowCount()).column()));
        IntSequence sources = bits.scoped(all -> all.apply(BinaryOp.DIV, from).plus(starts));
        IntSequence bytes =
                values.scoped(
                        all ->
                                all.appendDigit(all.shifted(-1), 1 << from, DType.UINT16)
                                        .gather(sources)
                                        .apply(
                                                BinaryOp.SHIFT_LEFT,
                                                bits.in(all.work())
                                                        .apply(BinaryOp.MOD, from, DType.UINT8),
                                                DType.INT32)
                                        .apply(BinaryOp.SHIFT_RIGHT, 2 * from - to, DType.UINT8));
        return new Text(
                frame, finish.apply(bytes).asStrings(new IntSequence(work, pieces.offsets())));
    }
}

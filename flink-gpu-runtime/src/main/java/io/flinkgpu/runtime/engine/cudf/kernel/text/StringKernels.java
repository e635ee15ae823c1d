package io.flinkgpu.runtime.engine.cudf.kernel.text;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.StringSignature;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/** The GPU kernels for string functions. */
@Internal
public final class StringKernels {
    private static final int MAX_REPEATS = 65_535;
    private static final int MAX_OVERLAID = 1 << 30;

    /** Flink's words are runs of ASCII letters and digits. */
    private static final LookupTable IN_WORD =
            LookupTable.ofBytes(
                    code -> code < Utf8.FIRST_NOT_ASCII && Character.isLetterOrDigit(code) ? 1 : 0);

    /** Takes whether a word has begun as the higher byte, and a byte of text as the lower. */
    private static final LookupTable CAPITALIZED =
            new LookupTable(
                    2 * LookupTable.BYTE_VALUES,
                    DType.UINT8,
                    pair -> {
                        int code = pair % LookupTable.BYTE_VALUES;
                        if (code >= Utf8.FIRST_NOT_ASCII) {
                            return code;
                        }
                        return pair == code
                                ? Character.toUpperCase(code)
                                : Character.toLowerCase(code);
                    });

    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    text(StringSignature.SUBSTRING, StringKernels::substring),
                    text(
                            StringSignature.LEFT,
                            frame -> Text.firstArgument(frame).head(integer(frame, 1))),
                    text(
                            StringSignature.RIGHT,
                            frame -> last(Text.firstArgument(frame), integer(frame, 1).atLeast(0))),
                    Kernel.strict(
                            StringSignature.LENGTH,
                            frame -> Text.firstArgument(frame).length().value()),
                    text(
                            StringSignature.APPEND,
                            frame ->
                                    Text.firstArgument(frame)
                                            .append(
                                                    Text.validUtf8(frame, frame.argument(1))
                                                            .value())),
                    text(
                            StringSignature.CONCATENATE,
                            frame -> Text.concatenate(frame, frame.arguments())),
                    Map.entry(StringSignature.JOIN, StringKernels::join),
                    text(StringSignature.UPPER, CaseMapping.UPPER::apply),
                    text(StringSignature.LOWER, CaseMapping.LOWER::apply),
                    text(StringSignature.CAPITALIZE, StringKernels::capitalize),
                    text(
                            StringSignature.TRIM,
                            frame ->
                                    trim(
                                            Text.validUtf8(frame, frame.argument(2)),
                                            frame.literal(0),
                                            frame.literal(1))),
                    text(StringSignature.TRIM_LEFT, frame -> trim(frame, "LEADING")),
                    text(StringSignature.TRIM_RIGHT, frame -> trim(frame, "TRAILING")),
                    text(StringSignature.TRIM_BOTH, frame -> trim(frame, "BOTH")),
                    text(StringSignature.PAD_LEFT, frame -> pad(frame, true)),
                    text(StringSignature.PAD_RIGHT, frame -> pad(frame, false)),
                    Kernel.strict(StringSignature.POSITION, frame -> position(frame, 1, 0)),
                    Kernel.strict(StringSignature.INDEX, frame -> position(frame, 0, 1)),
                    Kernel.strict(StringSignature.STARTS_WITH, frame -> hasAtEdge(frame, true)),
                    Kernel.strict(StringSignature.ENDS_WITH, frame -> hasAtEdge(frame, false)),
                    text(
                            StringSignature.REPLACE,
                            frame ->
                                    Text.firstArgument(frame)
                                            .replace(frame.literal(1), frame.literal(2))),
                    text(StringSignature.TRANSLATE, StringKernels::translate),
                    text(StringSignature.OVERLAY, StringKernels::overlay),
                    text(StringSignature.REPEAT, StringKernels::repeat),
                    text(
                            StringSignature.REVERSE,
                            frame ->
                                    Text.firstArgument(frame)
                                            .map(ColumnView::reverseStringsOrLists)),
                    text(StringSignature.SPLIT_INDEX, StringKernels::splitIndex));

    private StringKernels() {}

    /** A function that gives text, and NULL if an argument is NULL. */
    public static Map.Entry<Signature, Kernel> text(
            Signature signature, Function<CallFrame, Text> body) {
        return Kernel.strict(signature, frame -> body.apply(frame).value());
    }

    private static Numbers integer(CallFrame frame, int argument) {
        return Numbers.ints(frame, frame.argument(argument));
    }

    private static Text last(Text text, Numbers count) {
        return text.tail(text.length().minus(count));
    }

    private static Text capitalize(CallFrame frame) {
        Text text = Text.firstArgument(frame);
        Utf8 rows = text.utf8().terminated(' ');
        IntSequence bytes = rows.bytes();
        IntSequence capitalized =
                bytes.map(IN_WORD)
                        .shifted(1)
                        .appendDigit(bytes, LookupTable.BYTE_VALUES, DType.UINT16)
                        .map(CAPITALIZED);
        return new Text(frame, capitalized.asStrings(rows.offsets())).head(text.length());
    }

    private static Value join(CallFrame frame) {
        List<Value> parts = frame.arguments().subList(1, frame.argumentCount());
        return Text.join(frame, frame.literal(0), parts).value();
    }

    /**
     * Positions count from 1, and 0 means 1. A negative one counts from the end, and one outside
     * the text gives an empty one. A negative length gives NULL.
     */
    private static Text substring(CallFrame frame) {
        Text text = Text.firstArgument(frame);
        Numbers position = integer(frame, 1);
        Numbers length =
                frame.argumentCount() == 3
                        ? integer(frame, 2)
                        : position.constant(Integer.MAX_VALUE);
        if (position.value().isConstant()
                && length.value().isConstant()
                && position.value().integer().signum() >= 0
                && length.value().integer().signum() > 0) {
            int start = Math.max(position.value().integer().intValue() - 1, 0);
            return text.slice(
                    start,
                    (int)
                            Math.min(
                                    start + length.value().integer().longValue(),
                                    Integer.MAX_VALUE));
        }
        Numbers size = text.length();
        Numbers asked =
                position.replaceWhere(position.isAbove(0), position.minus(1))
                        .replaceWhere(position.isBelow(0), size.plus(position));
        Numbers start = asked.replaceWhere(frame.or(asked.isBelow(0), asked.isAbove(size)), size);
        Numbers end = size.replaceWhere(length.isBelow(size.minus(start)), start.plus(length));
        return text.slice(start, end).onlyIf(length.isAbove(-1));
    }

    private static Text trim(CallFrame frame, String side) {
        return trim(
                Text.firstArgument(frame),
                side,
                frame.argumentCount() > 1 ? frame.literal(1) : " ");
    }

    private static Text trim(Text text, String side, String characters) {
        Scalar set = text.scalar(characters);
        return text.map(
                column ->
                        switch (side) {
                            case "LEADING" -> column.lstrip(set);
                            case "TRAILING" -> column.rstrip(set);
                            default -> column.strip(set);
                        });
    }

    /** A length or count that is not negative. The rows with a huge one are declined. */
    private static Numbers modest(Numbers counts) {
        Value huge = counts.isAbove(MAX_REPEATS);
        counts.frame().declineIf(huge, "the result might be too long");
        return counts.replaceWhere(huge, 0).atLeast(0);
    }

    /** The greatest count, which limits what every row is given room for. */
    private static int greatest(Numbers counts, long bytesEach) {
        long most = counts.magnitude();
        Utf8.requireRoom(most * bytesEach);
        return (int) most;
    }

    /** A longer text is cut, and a negative length gives NULL. */
    private static Text pad(CallFrame frame, boolean left) {
        Text text = Text.withoutSurrogates(frame, frame.argument(0));
        Numbers length = modest(integer(frame, 1));
        String unit = frame.literal(2);
        int most = greatest(length, 3L * frame.rowCount());
        Text filler =
                Text.raw(
                                frame,
                                Value.constant(
                                        unit.repeat(most / unit.length() + 1).substring(0, most)))
                        .head(length.minus(text.length()));
        Text kept = text.head(length);
        return (left ? filler.append(kept.value()) : kept.append(filler.value()))
                .onlyIf(integer(frame, 1).isAbove(-1));
    }

    /** The empty text is found at 1, wherever the search starts. */
    private static Value position(CallFrame frame, int haystack, int needle) {
        Text text = Text.validUtf8(frame, frame.argument(haystack));
        if (frame.literal(needle).isEmpty()) {
            return frame.onlyIf(frame.isPresent(text.value()), Value.constant(1), DType.INT32);
        }
        return text.indexOf(frame.literal(needle), Math.max(frame.integerLiteral(2, 1) - 1, 0))
                .plus(1)
                .value();
    }

    private static Value hasAtEdge(CallFrame frame, boolean start) {
        if (frame.argument(1).constantOrNull() instanceof String part && !part.isEmpty()) {
            Text text = Text.raw(frame, frame.argument(0));
            return start ? text.startsWith(part) : text.endsWith(part);
        }
        Text text = Text.firstArgument(frame);
        Text part = Text.validUtf8(frame, frame.argument(1));
        return (start ? text.head(part.length()) : last(text, part.length())).is(part.value());
    }

    private static Text translate(CallFrame frame) {
        int[] from = frame.literal(1).codePoints().toArray();
        int[] to = frame.literal(2).codePoints().toArray();
        Map<String, String> replacements = new HashMap<>();
        for (int i = 0; i < from.length; i++) {
            replacements.putIfAbsent(
                    Character.toString(from[i]), i < to.length ? Character.toString(to[i]) : "");
        }
        return from.length == 0
                ? Text.firstArgument(frame)
                : Text.firstArgument(frame).replace(replacements);
    }

    /**
     * Flink keeps the rest of the text only if it has more than one character, and some are
     * replaced.
     */
    private static Text overlay(CallFrame frame) {
        Text text = Text.withoutSurrogates(frame, frame.argument(0));
        Text inserted = Text.withoutSurrogates(frame, frame.argument(1));
        Numbers start = integer(frame, 2);
        Numbers length = frame.argumentCount() > 3 ? integer(frame, 3) : inserted.length();
        Numbers size = text.length();
        frame.declineIf(
                frame.or(length.isAbove(MAX_OVERLAID), size.isAbove(MAX_OVERLAID - 1)),
                "a length might overflow");
        Numbers end = start.plus(length);
        Numbers rest =
                end.minus(1).replaceWhere(frame.or(end.isAbove(size), length.isBelow(1)), size);
        return text.head(start.minus(1))
                .append(inserted.value())
                .append(text.tail(rest).value())
                .replaceWhere(frame.or(start.isBelow(1), start.isAbove(size)), text.value())
                .wherePresent(inserted.value())
                .wherePresent(length.value());
    }

    private static Text repeat(CallFrame frame) {
        Text text = Text.firstArgument(frame);
        Numbers count = modest(integer(frame, 1));
        return greatest(count, text.utf8().size()) == 0
                ? text.head(count)
                : text.map(column -> column.repeatStrings(count.column()));
    }

    /** The empty text has no parts. */
    private static Text splitIndex(CallFrame frame) {
        Text text = Text.firstArgument(frame);
        Numbers index = integer(frame, 2);
        Workspace work = frame.work();
        ColumnView parts = work.own(text.column().stringSplitRecord(frame.literal(1), -1));
        Text part =
                new Text(
                        frame,
                        work.own(
                                parts.extractListElement(
                                        work.replaceNulls(index.atLeast(0).column(), 0))));
        return part.onlyIf(frame.and(index.isAbove(-1), frame.not(text.isEmpty())));
    }
}

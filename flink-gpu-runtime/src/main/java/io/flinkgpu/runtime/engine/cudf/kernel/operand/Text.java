package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.CaptureGroups;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.PadSide;
import ai.rapids.cudf.RegexFlag;
import ai.rapids.cudf.RegexProgram;
import ai.rapids.cudf.Scalar;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.flink.annotation.Internal;

/**
 * A kernel's column of strings, with the operations that text functions are built from. Positions
 * count characters from 0. The factory methods decline the rows whose encoding a kernel cannot
 * take. If such a row lies in a branch that Flink skips, they make it empty instead.
 */
@Internal
public record Text(CallFrame frame, ColumnView column) {
    /** For work on bytes, whatever they are. */
    public static Text raw(CallFrame frame, Value value) {
        return new Text(frame, frame.column(value, DType.STRING));
    }

    /** Declines the rows that are not UTF-8. */
    public static Text validUtf8(CallFrame frame, Value value) {
        Text text = raw(frame, value);
        return text.isAllAscii()
                ? text
                : text.declining(text.test(Utf8::isInvalid), "a text is not valid UTF-8");
    }

    /** For where Flink counts UTF-16 units. */
    public static Text withoutSurrogates(CallFrame frame, Value value) {
        return validUtf8(frame, value)
                .withBytesBelow(Utf8.FIRST_LEAD_OF_FOUR, "a text has characters past U+FFFF");
    }

    /** Declines the rows that are not ASCII. */
    public static Text ascii(CallFrame frame, Value value) {
        return raw(frame, value).withBytesBelow(Utf8.FIRST_NOT_ASCII, "a text is not ASCII");
    }

    /** The first argument, which must be UTF-8. */
    public static Text firstArgument(CallFrame frame) {
        return validUtf8(frame, frame.argument(0));
    }

    private Text withBytesBelow(int limit, String reason) {
        return utf8().greatestByte() < limit
                ? this
                : declining(hasByte(code -> code >= limit), reason);
    }

    /** Declines some rows, and empties those among them that Flink skips. */
    public Text declining(Value rows, String reason) {
        frame.declineIf(rows, reason);
        return frame.any(rows) ? replaceWhere(rows, Value.constant("")) : this;
    }

    /** The same text, for work whose temporaries belong to another frame. */
    public Text in(CallFrame other) {
        return new Text(other, column);
    }

    public Utf8 utf8() {
        return new Utf8(frame.work(), column);
    }

    private Value test(Function<Utf8, Value> test) {
        return frame.scoped(inner -> test.apply(in(inner).utf8()));
    }

    /** Never NULL. */
    public Value hasByte(IntPredicate wanted) {
        return test(bytes -> bytes.has(wanted));
    }

    /** Whether a row has a character past U+FFFF. Never NULL. */
    public Value hasSurrogates() {
        return hasByte(code -> code >= Utf8.FIRST_LEAD_OF_FOUR);
    }

    /** Whether a row has a character from U+E000 to U+FFFF. Never NULL. */
    public Value hasUnitAboveSurrogates() {
        return hasByte(code -> code == 0xEE || code == 0xEF);
    }

    /** Waits for the device. */
    public boolean isAllAscii() {
        return utf8().greatestByte() < Utf8.FIRST_NOT_ASCII;
    }

    /** NULL if a part is. */
    public static Text concatenate(CallFrame frame, List<Value> parts) {
        ColumnView[] columns = columns(frame, parts);
        return new Text(
                frame,
                columns.length == 1
                        ? columns[0]
                        : frame.work().own(ColumnVector.stringConcatenate(columns)));
    }

    /** Skips NULLs. */
    public static Text join(CallFrame frame, String separator, List<Value> parts) {
        if (parts.size() < 2) {
            return raw(frame, parts.isEmpty() ? Value.NULL : parts.get(0)).orElse("");
        }
        Workspace work = frame.work();
        return raw(
                frame,
                frame.own(
                        ColumnVector.stringConcatenate(
                                work.scalar(DType.STRING, separator),
                                work.scalar(DType.STRING, ""),
                                columns(frame, parts),
                                false)));
    }

    private static ColumnView[] columns(CallFrame frame, List<Value> parts) {
        return parts.stream()
                .map(part -> frame.column(part, DType.STRING))
                .toArray(ColumnView[]::new);
    }

    public Value value() {
        return Value.of(column);
    }

    /** Takes over the result of a cuDF function. */
    public Text map(Function<ColumnView, ColumnVector> function) {
        return new Text(frame, frame.work().own(function.apply(column)));
    }

    public Scalar scalar(String text) {
        return frame.work().scalar(DType.STRING, text);
    }

    public Numbers length() {
        return Numbers.ints(frame, frame.own(column.getCharLengths()));
    }

    public Numbers byteCount() {
        return Numbers.ints(frame, frame.own(column.getByteCount()));
    }

    public Value isEmpty() {
        return byteCount().is(0);
    }

    public Value isBeyondAscii() {
        return length().isBelow(byteCount());
    }

    public Value is(Value other) {
        return frame.compare(BinaryOp.EQUAL, value(), other, DType.STRING);
    }

    public Value is(String other) {
        return is(Value.constant(other));
    }

    /** The part is not empty. */
    public Value contains(String part) {
        return frame.own(column.stringContains(scalar(part)));
    }

    /** The part is not empty. */
    public Value startsWith(String part) {
        return frame.own(column.startsWith(scalar(part)));
    }

    /** The part is not empty. */
    public Value endsWith(String part) {
        return frame.own(column.endsWith(scalar(part)));
    }

    /** Where a part that is not empty first occurs from a position on, or -1. */
    public Numbers indexOf(String part, int from) {
        if (column.getNullCount() == column.getRowCount()) {
            return Numbers.ints(frame, Value.NULL);
        }
        return Numbers.ints(frame, frame.own(column.stringLocate(scalar(part), from, -1)));
    }

    /** For {@code 0 <= start < end}. */
    public Text slice(int start, int end) {
        return map(text -> text.substring(start, end));
    }

    /** Positions outside the text are moved to its ends. NULL if a position is. */
    public Text slice(Numbers start, Numbers end) {
        Workspace work = frame.work();
        Text cut =
                map(
                        text ->
                                text.substring(
                                        work.replaceNulls(start.atLeast(0).column(), 0),
                                        work.replaceNulls(end.atLeast(0).column(), 0)));
        return cut.wherePresent(start.value()).wherePresent(end.value());
    }

    public Text head(Numbers end) {
        return slice(end.constant(0), end);
    }

    public Text tail(Numbers start) {
        return slice(start, start.constant(Integer.MAX_VALUE));
    }

    public Text append(Value more) {
        return concatenate(frame, List.of(value(), more));
    }

    public Text enclosedIn(String before, String after) {
        return concatenate(frame, List.of(Value.constant(before), value(), Value.constant(after)));
    }

    /** Without its first and last character. */
    public Text withoutEnds() {
        return map(text -> text.substring(1, -1));
    }

    /** Pads on the left with zeros. */
    public Text zeroFilled(int width) {
        return map(text -> text.pad(width, PadSide.LEFT, "0"));
    }

    /** The target is not empty. */
    public Text replace(String target, String replacement) {
        return map(text -> text.stringReplace(scalar(target), scalar(replacement)));
    }

    /** Replaces in one pass. No target is empty or begins another. */
    public Text replace(Map<String, String> replacements) {
        List<String> targets = List.copyOf(replacements.keySet());
        ColumnView from =
                frame.work().own(ColumnVector.fromStrings(targets.toArray(String[]::new)));
        ColumnView to =
                frame.work()
                        .own(
                                ColumnVector.fromStrings(
                                        targets.stream()
                                                .map(replacements::get)
                                                .toArray(String[]::new)));
        return map(text -> text.stringReplace(from, to));
    }

    /** Whether the pattern matches somewhere. */
    public Value contains(Regex regex) {
        return frame.own(column.containsRe(program(regex)));
    }

    /**
     * The pattern does not match the empty text. If a character can continue it in two ways, it has
     * to come from {@link Regex#preferringAsJava}.
     */
    public Text replace(Regex regex, String replacement) {
        return map(text -> text.replaceRegex(program(regex), scalar(replacement)));
    }

    /** The capturing group of the first match, or NULL. */
    public Text extract(Regex regex) {
        Text group =
                new Text(frame, frame.work().own(column.extractRe(program(regex))).getColumn(0));
        // cuDF cannot tell an empty group from none in a column without a byte.
        return regex.matchesEmpty() && !regex.groupIsOptional()
                ? group.orElse("").onlyIf(contains(regex))
                : group;
    }

    public static RegexProgram program(Regex regex) {
        return new RegexProgram(
                regex.toCompile(), EnumSet.of(RegexFlag.DOTALL), CaptureGroups.EXTRACT);
    }

    public Text orElse(String replacement) {
        return new Text(frame, frame.work().replaceNulls(column, replacement));
    }

    /** This text, but the other where the condition is TRUE. */
    public Text replaceWhere(Value condition, Value other) {
        return raw(frame, frame.ifElse(condition, other, value(), DType.STRING));
    }

    public Text onlyIf(Value condition) {
        return raw(frame, frame.onlyIf(condition, value(), DType.STRING));
    }

    public Text wherePresent(Value other) {
        return onlyIf(frame.isPresent(other));
    }

    /** Declines the rows that lack a shape, and makes NULL of those among them that Flink skips. */
    public Text requireShape(Regex shape, String reason) {
        Value fits = contains(shape);
        Value misfits = frame.not(fits);
        frame.declineIf(misfits, reason);
        return frame.any(misfits) ? onlyIf(fits) : this;
    }

    /** Reads digits, perhaps after a sign. */
    public Numbers parse(DType type) {
        return Numbers.of(frame, Value.of(frame.work().cast(column, type)), type);
    }
}

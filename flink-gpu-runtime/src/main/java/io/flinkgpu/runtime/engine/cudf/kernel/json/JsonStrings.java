package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Escapes and unescapes JSON strings on the GPU. */
final class JsonStrings {
    /** The characters that have an escape of one letter, with it. The slash needs none. */
    static final Map<String, String> SHORT_ESCAPES =
            Map.of(
                    "\"", "\\\"", "\\", "\\\\", "/", "\\/", "\b", "\\b", "\f", "\\f", "\n", "\\n",
                    "\r", "\\r", "\t", "\\t");

    private static final int DIGITS = 4;
    private static final int HEXADECIMAL = 16;

    /** Stands for the start of a Unicode escape. A valid string has no control character. */
    private static final char MARK = 1;

    /** Stands for no byte. Valid UTF-8 does not have it. */
    private static final int GAP = 0xFF;

    private static final Map<String, String> UNESCAPED =
            Stream.concat(
                            SHORT_ESCAPES.entrySet().stream(),
                            Stream.of(Map.entry(Character.toString(MARK), "\\u")))
                    .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));

    private static final Map<String, String> ESCAPED =
            IntStream.concat(IntStream.range(0, ' '), IntStream.of('"', '\\'))
                    .mapToObj(Character::toString)
                    .collect(
                            Collectors.toMap(
                                    character -> character,
                                    character ->
                                            SHORT_ESCAPES.getOrDefault(
                                                    character,
                                                    "\\u%04X"
                                                            .formatted(character.codePointAt(0)))));

    /** Anything but a digit makes the number that it is part of negative. */
    private static final LookupTable DIGIT =
            new LookupTable(
                    LookupTable.BYTE_VALUES,
                    DType.INT32,
                    code ->
                            HexFormat.isHexDigit(code)
                                    ? HexFormat.fromHexDigit(code)
                                    : -LookupTable.SHORT_VALUES);

    private static final LookupTable UNKNOWN_ESCAPE =
            LookupTable.test(LookupTable.BYTE_VALUES, code -> "/bfnrtu".indexOf(code) < 0);
    private static final LookupTable MARK_TO_GAP =
            LookupTable.ofBytes(code -> code == MARK ? GAP : code);

    /** Made when the first Unicode escape is met. */
    private static final class Units {
        static final LookupTable IN_UTF8 =
                new LookupTable(LookupTable.SHORT_VALUES, DType.INT32, JsonStrings::encode);
    }

    private JsonStrings() {}

    /** As Flink's JSON_OBJECT writes valid text. */
    static Text quoted(Text text) {
        CallFrame frame = text.frame();
        Map<String, String> needed = new HashMap<>(ESCAPED);
        if (!frame.any(text.hasByte(code -> code < ' '))) {
            needed.keySet().retainAll(List.of("\"", "\\"));
        }
        return text.replace(needed).enclosedIn("\"", "\"");
    }

    static String quoted(String text) {
        return text.codePoints()
                .mapToObj(Character::toString)
                .map(character -> ESCAPED.getOrDefault(character, character))
                .collect(Collectors.joining("", "\"", "\""));
    }

    /** For the lexer: escaped quotes and backslashes become other escapes of the same length. */
    static Utf8 withoutEscapedQuotes(Workspace work, Text text) {
        ColumnView plain = text.column();
        for (String escape : List.of("\\\\", "\\\"")) {
            plain =
                    work.own(
                            plain.stringReplace(
                                    work.scalar(DType.STRING, escape),
                                    work.scalar(DType.STRING, "\\/")));
        }
        return new Utf8(work, plain).terminated(JsonLexer.TERMINATOR);
    }

    /** For each row of {@link #withoutEscapedQuotes}. */
    static Value hasBadEscape(Utf8 rows) {
        IntSequence bytes = rows.bytes();
        IntSequence backslashes = bytes.is('\\').indexesOfTrue();
        IntSequence letters = bytes.gather(backslashes.plus(1));
        IntSequence badNumber =
                numberAfter(bytes, backslashes.plus(1)).apply(BinaryOp.LESS, 0, DType.BOOL8);
        return backslashes
                .filter(
                        letters.is('u')
                                .apply(BinaryOp.LOGICAL_AND, badNumber)
                                .apply(BinaryOp.LOGICAL_OR, letters.map(UNKNOWN_ESCAPE)))
                .rowsContaining(rows.offsets());
    }

    /** The four hexadecimal digits after some places. */
    private static IntSequence numberAfter(IntSequence bytes, IntSequence places) {
        return bytes.scoped(
                all ->
                        IntStream.rangeClosed(1, DIGITS)
                                .mapToObj(ahead -> all.shifted(-ahead).gather(places).map(DIGIT))
                                .reduce(
                                        (high, low) ->
                                                high.appendDigit(low, HEXADECIMAL, DType.INT32))
                                .orElseThrow());
    }

    /**
     * Resolves the escapes of valid strings, of which there is one, and keeps their quotes.
     *
     * @param decline is told the rows that have half a surrogate pair
     */
    static Text unescaped(Text strings, Consumer<Value> decline) {
        Text marked = strings.replace(UNESCAPED);
        Utf8 rows = marked.utf8();
        IntSequence bytes = rows.bytes();
        IntSequence marks = bytes.is(MARK).indexesOfTrue();
        if (marks.size() == 0) {
            return marked;
        }
        IntSequence units = numberAfter(bytes, marks);
        IntSequence high = isSurrogate(units, Character.MIN_HIGH_SURROGATE);
        IntSequence low = isSurrogate(units, Character.MIN_LOW_SURROGATE);
        IntSequence paired =
                marks.apply(BinaryOp.SUB, marks.shifted(1))
                        .is(DIGITS + 1)
                        .apply(BinaryOp.LOGICAL_AND, high.shifted(1))
                        .apply(BinaryOp.LOGICAL_AND, low);
        Value halves =
                marks.filter(
                                low.apply(BinaryOp.NOT_EQUAL, paired)
                                        .apply(
                                                BinaryOp.LOGICAL_OR,
                                                high.apply(BinaryOp.NOT_EQUAL, paired.shifted(-1))))
                        .rowsContaining(rows.offsets());
        decline.accept(halves);
        IntSequence carried =
                units.shifted(1)
                        .apply(BinaryOp.BITWISE_AND, 0b11)
                        .apply(BinaryOp.SHIFT_LEFT, 4)
                        .apply(BinaryOp.MUL, paired);
        IntSequence digits =
                IntSequence.interleave(
                        IntStream.rangeClosed(1, DIGITS).mapToObj(marks::plus).toList());
        IntSequence decoded =
                bytes.map(MARK_TO_GAP)
                        .scatter(
                                digits,
                                units.map(Units.IN_UTF8).plus(carried).reinterpret(DType.UINT8));
        IntSequence kept = decoded.apply(BinaryOp.NOT_EQUAL, GAP, DType.BOOL8).indexesOfTrue();
        return new Text(
                        strings.frame(),
                        decoded.gather(kept).asStrings(kept.countBelow(rows.offsets())))
                .replaceWhere(halves, Value.constant(""))
                .wherePresent(strings.value());
    }

    private static IntSequence isSurrogate(IntSequence units, char first) {
        return units.apply(BinaryOp.BITWISE_AND, 0xFC00).is(first);
    }

    /**
     * Four bytes, the first lowest. Each half of a surrogate pair gives two, and the third byte of
     * the pair still lacks the last two bits of the first half.
     */
    private static int encode(int unit) {
        char character = (char) unit;
        byte[] bytes;
        if (Character.isHighSurrogate(character)) {
            bytes = Arrays.copyOf(utf8(character, Character.MIN_LOW_SURROGATE), 2);
        } else if (Character.isLowSurrogate(character)) {
            bytes = Arrays.copyOfRange(utf8(Character.MIN_HIGH_SURROGATE, character), 2, DIGITS);
        } else {
            bytes = utf8(character);
        }
        return ByteBuffer.allocate(DIGITS)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0, -1)
                .put(bytes)
                .getInt(0);
    }

    private static byte[] utf8(char... units) {
        return new String(units).getBytes(StandardCharsets.UTF_8);
    }
}

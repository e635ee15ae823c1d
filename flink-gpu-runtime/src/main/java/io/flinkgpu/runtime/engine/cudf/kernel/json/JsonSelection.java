package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.ConversionKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import io.flinkgpu.runtime.signature.pattern.JsonPath;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The JSON value that a path has selected in each row, or NULL, with its conversions to SQL types.
 *
 * @param first each value's first token
 * @param depth 1 for the roots, 2 for their members and elements, and so on
 * @param decline takes a condition for each row of this frame, which need not be the batch's
 */
record JsonSelection(JsonDocuments documents, Numbers first, int depth, Consumer<Value> decline) {
    /** The numbers that Flink writes as it read them. */
    private static final Regex VERBATIM =
            Regex.of("^(-?([1-9]\\d*(\\.\\d+)?|0\\.0{0,5}[1-9]\\d*)|0(\\.0{1,6})?)\\z");

    private static final LookupTable NUMBERS =
            JsonToken.test((kind, depth) -> kind == JsonToken.NUMBER);

    /** Those at a path in the first argument. */
    static JsonSelection at(CallFrame frame, JsonPath path) {
        JsonDocuments documents = JsonDocuments.of(frame);
        return new JsonSelection(
                documents,
                documents.find(frame, path),
                path.steps().size() + 1,
                rows -> frame.declineIf(rows, "Flink rewrites or refuses a JSON value"));
    }

    CallFrame frame() {
        return first.frame();
    }

    /** Never NULL. */
    Value is(JsonToken... kinds) {
        return documents.is(first, kinds);
    }

    /** Whether there is a value, and not JSON's null. */
    Value exists() {
        return frame().and(frame().isPresent(first.value()), frame().not(is(JsonToken.NULL)));
    }

    Value isScalar() {
        return is(JsonToken.STRING, JsonToken.NUMBER, JsonToken.BOOLEAN);
    }

    JsonSelection onlyIf(Value condition) {
        return new JsonSelection(documents, first.onlyIf(condition), depth, decline);
    }

    /** Reads the tokens of one kind, and gives NULL for the other rows. */
    private Value read(JsonToken kind, Function<Text, Value> reader) {
        Value rows = is(kind);
        return frame().any(rows) ? reader.apply(documents.text(first.onlyIf(rows))) : Value.NULL;
    }

    /** The scalars as Java prints them. */
    Value asText() {
        Value strings =
                read(
                        JsonToken.STRING,
                        quoted ->
                                (documents.hasEscapes()
                                                ? JsonStrings.unescaped(quoted, decline)
                                                : quoted)
                                        .withoutEnds()
                                        .value());
        Value numbers =
                read(
                        JsonToken.NUMBER,
                        number -> {
                            decline.accept(frame().not(number.contains(VERBATIM)));
                            return number.value();
                        });
        return either(either(strings, numbers), read(JsonToken.BOOLEAN, Text::value));
    }

    private Value either(Value one, Value other) {
        if (one.isNull() || other.isNull()) {
            return one.isNull() ? other : one;
        }
        return frame().ifElse(frame().isPresent(one), one, other, DType.STRING);
    }

    /** Flink casts the scalar that its parser made, and fails on one of another class. */
    Value asBoolean() {
        decline.accept(is(JsonToken.STRING, JsonToken.NUMBER));
        return read(JsonToken.BOOLEAN, word -> word.is("true"));
    }

    Value asInteger() {
        return number(
                number -> frame().own(number.column().isInteger(DType.INT32)),
                number -> number.parse(DType.INT32).value());
    }

    /** Flink fails on a number without a fraction or an exponent, and has no negative zero. */
    Value asDouble() {
        return number(
                number -> number.contains("."),
                number ->
                        Numbers.doubles(frame(), ConversionKernels.textToDouble(number))
                                .plus(0)
                                .value());
    }

    private Value number(Function<Text, Value> fits, Function<Text, Value> parser) {
        decline.accept(is(JsonToken.STRING, JsonToken.BOOLEAN));
        return read(
                JsonToken.NUMBER,
                number -> {
                    Value misfits = frame().not(fits.apply(number));
                    decline.accept(misfits);
                    return parser.apply(
                            frame().any(misfits)
                                    ? number.replaceWhere(misfits, Value.constant("0"))
                                    : number);
                });
    }

    /** As Flink writes them again: without white space, and with the members in order of name. */
    Value asJson() {
        Workspace work = frame().work();
        ListColumn spans = ranges(first, documents.end(first, depth).minus(first).plus(1));
        if (spans.elementCount() == 0) {
            return Value.NULL;
        }
        IntSequence indexes = new IntSequence(work, spans.elements());
        IntSequence offsets = new IntSequence(work, spans.offsets());
        IntSequence tokens = documents.tokens().in(work).gather(indexes);
        Text texts =
                withFewestEscapes(
                        JsonDocuments.trimmed(documents.texts(frame(), indexes)), offsets);
        JsonMembers members = new JsonMembers(tokens, texts);
        Text numbers = texts.onlyIf(Value.of(tokens.map(NUMBERS).column()));
        declineParts(texts.frame(), offsets).accept(texts.frame().not(numbers.contains(VERBATIM)));
        decline.accept(members.ambiguous().rowsContaining(offsets));
        Utf8 sorted = new Utf8(work, work.gather(texts.column(), members.order().column()));
        return new Text(frame(), sorted.bytes().asStrings(sorted.offsets().gather(offsets)))
                .wherePresent(first.value())
                .value();
    }

    private Text withFewestEscapes(Text tokens, IntSequence offsets) {
        if (!documents.hasEscapes()) {
            return tokens;
        }
        CallFrame each = tokens.frame();
        Value needless = each.or(tokens.contains("\\/"), tokens.contains("\\u"));
        if (!each.any(needless)) {
            return tokens;
        }
        Text plain = JsonStrings.unescaped(tokens.onlyIf(needless), declineParts(each, offsets));
        return tokens.replaceWhere(needless, JsonStrings.quoted(plain.withoutEnds()).value());
    }

    /** Declines a row for a condition of any of its parts, which are the rows of another frame. */
    private Consumer<Value> declineParts(CallFrame parts, IntSequence offsets) {
        return condition -> decline.accept(IntSequence.mask(parts, condition).anyInRows(offsets));
    }

    /**
     * The elements of these arrays: scalars as text, and the others as JSON.
     *
     * @param otherwise the size for the rows without an array, 0 or NULL
     */
    Value asArray(Value otherwise) {
        Workspace work = frame().work();
        IntSequence separators = documents.separators(frame(), depth);
        Numbers end = documents.end(first, depth);
        Numbers start = separators.countBelow(first);
        Numbers sizes =
                separators
                        .countBelow(end)
                        .minus(start)
                        .replaceWhere(end.is(first.plus(1)), 0)
                        .replaceWhere(
                                frame().not(frame().isPresent(first.value())),
                                end.withValue(otherwise));
        ListColumn lists = ranges(start, sizes);
        ColumnView elements = work.repeat(DType.STRING, "", 0);
        if (lists.elementCount() > 0) {
            CallFrame each = frame().withRows(lists.elementCount());
            IntSequence offsets = new IntSequence(work, lists.offsets());
            IntSequence starts = separators.gather(new IntSequence(work, lists.elements())).plus(1);
            JsonSelection all =
                    new JsonSelection(
                            documents,
                            Numbers.ints(each, Value.of(starts.column())),
                            depth + 1,
                            declineParts(each, offsets));
            Value containers = all.onlyIf(documents.isContainer(all.first)).asJson();
            elements = each.column(all.either(all.asText(), containers), DType.STRING);
        }
        return Value.of(ListColumn.ofSizes(work, sizes.column(), elements).column());
    }

    private ListColumn ranges(Numbers starts, Numbers sizes) {
        Workspace work = frame().work();
        return ListColumn.ranges(
                work, work.replaceNulls(starts.column(), 0), work.replaceNulls(sizes.column(), 0));
    }
}

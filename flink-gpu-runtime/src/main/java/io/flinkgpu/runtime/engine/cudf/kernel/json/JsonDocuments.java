package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import io.flinkgpu.runtime.signature.pattern.JsonPath;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A column of JSON texts, validated and split into tokens on the GPU once for all the calls that
 * read it. cuDF's own parser does not validate, and takes the first of two members with one name
 * where Flink takes the last. A value is known by the index of its first token.
 */
final class JsonDocuments {
    /** Within the limits of Flink's parser on the length of a number, and of a name. */
    private static final int MAX_WORD_BYTES = 500;

    private static final int MAX_TOKEN_BYTES = 40_000;

    private static final String SPACE = "[ \t\n\r]*";
    private static final Regex STARTS_LIKE_JSON =
            Regex.of("^" + SPACE + "([{\\[\"0-9-]|true|false|null)");
    private static final Regex WORD =
            Regex.of(
                    "^(-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d{1,3})?|true|false|null)"
                            + SPACE
                            + "\\z");
    private static final LookupTable WORDS = JsonToken.test((kind, depth) -> kind.isWord());
    private static final LookupTable KEYS = JsonToken.test((kind, depth) -> kind == JsonToken.KEY);

    private final CallFrame lasting;
    private final boolean hasEscapes;
    private final IntSequence tokens;

    /** The text of each token, with the white space that follows it. */
    private final ColumnView texts;

    /** Each row's first token, and then the number of tokens. */
    private final IntSequence offsets;

    private final Value roots;
    private @Nullable Keys keys;

    /**
     * @param texts each begins with a key, and runs on to the next
     * @param escaped whether each row has a key that may spell a name in another way
     */
    private record Keys(IntSequence indexes, IntSequence tokens, ColumnView texts, Value escaped) {}

    /** The first argument. */
    static JsonDocuments of(CallFrame frame) {
        return frame.deriveOnce(0, JsonDocuments.class, JsonDocuments::new);
    }

    private JsonDocuments(CallFrame lasting, Value value) {
        this.lasting = lasting;
        Text text = Text.validUtf8(lasting, value);
        Value flawed;
        try (Workspace work = new Workspace()) {
            Utf8 rows = new Utf8(work, text.column()).terminated(JsonLexer.TERMINATOR);
            hasEscapes = rows.bytes().is('\\').any();
            Utf8 plain = hasEscapes ? JsonStrings.withoutEscapedQuotes(work, text) : rows;
            JsonLexer lexer = new JsonLexer(plain);
            offsets = lexer.starts().countBelow(rows.offsets()).retainIn(lasting.work());
            JsonGrammar grammar = new JsonGrammar(lexer.kinds(), offsets);
            tokens = grammar.tokens().retainIn(lasting.work());
            texts =
                    lasting.work()
                            .own(
                                    rows.bytes()
                                            .asStrings(lexer.starts().append(rows.size()))
                                            .copyToColumnVector());
            flawed = grammar.misplaced().anyInRows(offsets).retainIn(lasting.work());
            if (hasEscapes) {
                flawed = lasting.or(flawed, JsonStrings.hasBadEscape(plain));
            }
        }
        roots = findRoots(text, flawed);
    }

    /**
     * Flink's parser ignores what follows the first value and has wider limits, so only text that
     * does not even begin like JSON is known to be none.
     */
    private Value findRoots(Text text, Value malformed) {
        return lasting.scoped(
                frame -> {
                    Value flawed =
                            frame.or(
                                    frame.or(malformed, frame.scoped(this::hasBadWord)),
                                    hasHugeToken(text.in(frame)));
                    if (frame.any(flawed)) {
                        frame.declineIf(
                                text.in(frame).onlyIf(flawed).contains(STARTS_LIKE_JSON),
                                "a text is not plain JSON");
                    }
                    Numbers first = rowStarts(frame, 0);
                    return first.onlyIf(frame.not(frame.or(flawed, is(first, JsonToken.END))))
                            .value();
                });
    }

    private Value hasBadWord(CallFrame frame) {
        IntSequence indexes = tokens.in(frame.work()).map(WORDS).indexesOfTrue();
        if (indexes.size() == 0) {
            return Value.constant(false);
        }
        Text words = texts(frame, indexes);
        CallFrame each = words.frame();
        Value bad =
                each.or(each.not(words.contains(WORD)), words.byteCount().isAbove(MAX_WORD_BYTES));
        return indexes.filter(IntSequence.mask(each, bad)).rowsContaining(offsets);
    }

    private Value hasHugeToken(Text text) {
        CallFrame frame = text.frame();
        if (!frame.any(text.byteCount().isAbove(MAX_TOKEN_BYTES))) {
            return Value.constant(false);
        }
        CallFrame each = frame.withRows(tokens.size());
        return IntSequence.mask(each, new Text(each, texts).byteCount().isAbove(MAX_TOKEN_BYTES))
                .anyInRows(offsets);
    }

    private Numbers rowStarts(CallFrame frame, int ahead) {
        return Numbers.ints(
                frame, Value.of(offsets.in(frame.work()).slice(ahead, frame.rowCount()).column()));
    }

    /** NULL for a row that is not JSON. */
    Numbers roots(CallFrame frame) {
        return Numbers.ints(frame, roots);
    }

    /** The value at a path in each row, or NULL. */
    Numbers find(CallFrame frame, JsonPath path) {
        Numbers value = roots(frame);
        int depth = 0;
        for (JsonPath.Step step : path.steps()) {
            int inside = ++depth;
            value =
                    value.scoped(
                            container ->
                                    step instanceof JsonPath.Member member
                                            ? member(container, inside, member.name())
                                            : element(
                                                    container,
                                                    inside,
                                                    ((JsonPath.Element) step).index()));
        }
        return value;
    }

    private Numbers member(Numbers object, int depth, String name) {
        CallFrame frame = object.frame();
        Workspace work = frame.work();
        Keys all = keys();
        frame.declineIf(all.escaped(), "a name has a Unicode escape");
        if (all.indexes().size() == 0) {
            return object.withValue(Value.NULL);
        }
        CallFrame each = frame.withRows(all.indexes().size());
        IntSequence named =
                all.tokens()
                        .in(work)
                        .is(depth * JsonToken.RADIX + JsonToken.KEY.code())
                        .apply(
                                BinaryOp.LOGICAL_AND,
                                IntSequence.mask(
                                        each,
                                        new Text(each, all.texts()).startsWith('"' + name + '"')));
        IntSequence candidates = all.indexes().in(work).filter(named);
        Numbers end = end(object, depth);
        Numbers last = candidates.gather(candidates.countBelow(end).minus(1));
        return last.onlyIf(frame.and(last.isAbove(object), last.isBelow(end))).plus(2);
    }

    private Numbers element(Numbers array, int depth, int index) {
        CallFrame frame = array.frame();
        IntSequence separators = separators(frame, depth);
        Numbers before = separators.gather(separators.countBelow(array).plus(index));
        Numbers element = before.plus(1);
        return element.onlyIf(
                frame.and(is(array, JsonToken.OPEN_ARRAY), element.isBelow(end(array, depth))));
    }

    /** The tokens that an element of an array may follow, where so many containers are open. */
    IntSequence separators(CallFrame frame, int depth) {
        return places(
                frame,
                (kind, after) ->
                        after == depth
                                && (kind == JsonToken.OPEN_ARRAY || kind == JsonToken.COMMA));
    }

    /**
     * The last token of each value.
     *
     * @param depth 1 for the roots, 2 for their members and elements, and so on
     */
    Numbers end(Numbers value, int depth) {
        CallFrame frame = value.frame();
        if (depth == 1) {
            return rowStarts(frame, 1).minus(2);
        }
        IntSequence closers = places(frame, (kind, after) -> kind.closes() && after == depth - 1);
        return value.replaceWhere(isContainer(value), closers.gather(closers.countBelow(value)));
    }

    private IntSequence places(CallFrame frame, BiPredicate<JsonToken, Integer> wanted) {
        return tokens.in(frame.work())
                .scoped(all -> all.map(JsonToken.test(wanted)).indexesOfTrue());
    }

    /** Never NULL. */
    Value is(Numbers value, JsonToken... kinds) {
        CallFrame frame = value.frame();
        Value found = tokens.gather(value).value();
        if (found.isNull()) {
            return Value.constant(false);
        }
        LookupTable test = JsonToken.test((kind, depth) -> List.of(kinds).contains(kind));
        return frame.is(frame.lookUp(test.upload(), found), true, true);
    }

    Value isContainer(Numbers value) {
        return is(value, JsonToken.OPEN_OBJECT, JsonToken.OPEN_ARRAY);
    }

    boolean hasEscapes() {
        return hasEscapes;
    }

    IntSequence tokens() {
        return tokens;
    }

    /** The first token of each value, as it is written. */
    Text text(Numbers value) {
        CallFrame frame = value.frame();
        return trimmed(Text.raw(frame, frame.lookUp(texts.copyToColumnVector(), value.value())));
    }

    /** Some tokens, as the rows of another frame, with the white space that follows them. */
    Text texts(CallFrame frame, IntSequence indexes) {
        return new Text(
                frame.withRows(indexes.size()),
                new IntSequence(frame.work(), texts).gather(indexes).column());
    }

    static Text trimmed(Text tokens) {
        return tokens.map(column -> column.rstrip(tokens.scalar(" \t\n\r")));
    }

    private Keys keys() {
        if (keys == null) {
            IntSequence indexes = tokens.scoped(all -> all.map(KEYS).indexesOfTrue());
            Utf8 all = new Utf8(lasting.work(), texts);
            IntSequence starts =
                    all.offsets()
                            .scoped(
                                    each ->
                                            each.gather(
                                                    indexes.in(each.work()).append(tokens.size())));
            keys =
                    new Keys(
                            indexes,
                            tokens.gather(indexes),
                            all.bytes().asStrings(starts),
                            hasEscapes && indexes.size() > 0
                                    ? lasting.scoped(frame -> hasUnicodeEscape(frame, indexes))
                                    : Value.constant(false));
        }
        return keys;
    }

    private Value hasUnicodeEscape(CallFrame frame, IntSequence indexes) {
        Text names = texts(frame, indexes);
        return indexes.in(frame.work())
                .filter(IntSequence.mask(names.frame(), names.contains("\\u")))
                .rowsContaining(offsets);
    }
}

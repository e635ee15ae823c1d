package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;

/**
 * Cuts all the rows of a column into JSON tokens at once. A byte is in a string if an odd number of
 * quotes precede it, so a running sum and a few lookups tell where each token starts.
 */
final class JsonLexer {
    /** Ends each row. Valid UTF-8 does not have it. */
    static final int TERMINATOR = 0xFF;

    private static final int AFTER_WORD = JsonToken.RADIX;
    private static final int CONTROL = 2 * JsonToken.RADIX;

    /** Two of them add up to 0 in a byte. */
    private static final int QUOTED = 128;

    private static final LookupTable QUOTES = LookupTable.ofBytes(code -> code == '"' ? QUOTED : 0);
    private static final LookupTable WORDS =
            LookupTable.ofBytes(code -> outside(code).isWord() ? AFTER_WORD : 0);
    private static final LookupTable CLASSES =
            LookupTable.ofBytes(code -> outside(code).code() + (code < ' ' ? CONTROL : 0));
    private static final LookupTable STARTS = LookupTable.ofBytes(sum -> start(sum).code());

    /** Takes a token's kind and that of the next. */
    private static final LookupTable KEYS =
            LookupTable.ofBytes(
                    pair -> {
                        JsonToken kind = JsonToken.of(pair / JsonToken.RADIX);
                        return kind == JsonToken.STRING && JsonToken.of(pair) == JsonToken.COLON
                                ? JsonToken.KEY.code()
                                : kind.code();
                    });

    private final IntSequence starts;
    private final IntSequence kinds;

    /** Each row ends in the terminator, and has no quote that a backslash escapes. */
    JsonLexer(Utf8 rows) {
        IntSequence offsets = rows.offsets();
        IntSequence atBytes =
                rows.bytes()
                        .scoped(
                                bytes ->
                                        bytes.scoped(all -> all.map(QUOTES).runningSums(offsets))
                                                .plus(bytes.map(CLASSES))
                                                .plus(bytes.map(WORDS).shifted(1))
                                                .map(STARTS));
        starts =
                atBytes.scoped(
                        all ->
                                all.apply(BinaryOp.NOT_EQUAL, JsonToken.NONE.code(), DType.BOOL8)
                                        .indexesOfTrue());
        kinds =
                atBytes.gather(starts)
                        .scoped(
                                all ->
                                        all.appendDigit(
                                                        all.shifted(-1),
                                                        JsonToken.RADIX,
                                                        DType.UINT8)
                                                .map(KEYS));
    }

    /** The first byte of each token. */
    IntSequence starts() {
        return starts;
    }

    IntSequence kinds() {
        return kinds;
    }

    /** What a byte may start outside a string. Words are checked later. */
    private static JsonToken outside(int code) {
        return switch (code) {
            case TERMINATOR -> JsonToken.END;
            case '{' -> JsonToken.OPEN_OBJECT;
            case '[' -> JsonToken.OPEN_ARRAY;
            case '}' -> JsonToken.CLOSE_OBJECT;
            case ']' -> JsonToken.CLOSE_ARRAY;
            case ':' -> JsonToken.COLON;
            case ',' -> JsonToken.COMMA;
            case '"' -> JsonToken.STRING;
            case ' ', '\t', '\n', '\r' -> JsonToken.NONE;
            case 't', 'f' -> JsonToken.BOOLEAN;
            case 'n' -> JsonToken.NULL;
            default -> code < ' ' ? JsonToken.BROKEN : JsonToken.NUMBER;
        };
    }

    /** An opening quote counts as quoted, and a closing one does not. */
    private static JsonToken start(int sum) {
        JsonToken kind = JsonToken.of(sum);
        if ((sum & QUOTED) == 0) {
            boolean continues = kind.isWord() && (sum & AFTER_WORD) != 0;
            return continues || kind == JsonToken.STRING ? JsonToken.NONE : kind;
        }
        if ((sum & CONTROL) != 0) {
            return JsonToken.BROKEN;
        }
        return switch (kind) {
            case STRING -> JsonToken.STRING;
            case END -> JsonToken.BROKEN_END;
            default -> JsonToken.NONE;
        };
    }
}

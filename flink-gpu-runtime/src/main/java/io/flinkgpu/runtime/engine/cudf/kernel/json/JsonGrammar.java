package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.signature.pattern.JsonPath;
import java.util.List;

/**
 * Checks on the GPU that the tokens of JSON texts come in a valid order, for all rows at once.
 * Whether a token is in its place follows from the one before it and the innermost open container.
 * The open containers are a running sum, with one bit for each depth that is set by an object.
 */
final class JsonGrammar {
    private enum Container {
        NONE,
        ARRAY,
        OBJECT,
        TOO_DEEP
    }

    private static final List<Container> CONTAINERS = List.of(Container.values());

    private static final LookupTable DEPTH_STEPS =
            LookupTable.ofBytes(
                    code -> {
                        JsonToken kind = JsonToken.of(code);
                        return (kind.opens() ? 1 : 0) - (kind.closes() ? 1 : 0);
                    });

    private static final LookupTable OBJECT_STEPS =
            new LookupTable(
                    JsonToken.CODES,
                    DType.INT32,
                    token -> {
                        int depth = Math.min(token / JsonToken.RADIX, JsonPath.MAX_DEPTH);
                        return switch (JsonToken.of(token)) {
                            case OPEN_OBJECT -> 1 << depth;
                            case CLOSE_OBJECT -> -(2 << depth);
                            default -> 0;
                        };
                    });

    /** Takes whether the bit of a token's depth is set, and the token. Gives container and kind. */
    private static final LookupTable STATES =
            new LookupTable(
                    2 * JsonToken.CODES,
                    DType.UINT8,
                    code ->
                            CONTAINERS.indexOf(container(code)) * JsonToken.RADIX
                                    + code % JsonToken.RADIX);

    /** Takes the state after one token, and the kind of the next. */
    private static final LookupTable MISPLACED =
            LookupTable.test(
                    CONTAINERS.size() * JsonToken.RADIX * JsonToken.RADIX,
                    pair ->
                            !mayFollow(
                                    CONTAINERS.get(pair / JsonToken.RADIX / JsonToken.RADIX),
                                    JsonToken.of(pair / JsonToken.RADIX),
                                    JsonToken.of(pair)));

    private final IntSequence tokens;
    private final IntSequence misplaced;

    /**
     * @param offsets each row's first token, and then the number of tokens
     */
    JsonGrammar(IntSequence kinds, IntSequence offsets) {
        IntSequence depths = kinds.scoped(all -> all.map(DEPTH_STEPS).runningSums(offsets));
        tokens = depths.appendDigit(kinds, JsonToken.RADIX, DType.UINT16);
        IntSequence inObject =
                tokens.scoped(
                        all ->
                                all.map(OBJECT_STEPS)
                                        .runningSums(offsets)
                                        .apply(BinaryOp.SHIFT_RIGHT, depths, DType.BOOL8));
        misplaced =
                inObject.scoped(
                        all ->
                                all.appendDigit(tokens, JsonToken.CODES, DType.UINT16)
                                        .map(STATES)
                                        .shifted(1)
                                        .appendDigit(kinds, JsonToken.RADIX, DType.UINT16)
                                        .map(MISPLACED));
    }

    /** Kinds with depths, which mean nothing after a row's first misplaced token. */
    IntSequence tokens() {
        return tokens;
    }

    /** TRUE for some token of each row that is neither blank nor one value. */
    IntSequence misplaced() {
        return misplaced;
    }

    private static Container container(int code) {
        int depth = code % JsonToken.CODES / JsonToken.RADIX;
        if (depth == 0) {
            return Container.NONE;
        }
        if (depth > JsonPath.MAX_DEPTH) {
            return Container.TOO_DEEP;
        }
        return code >= JsonToken.CODES ? Container.OBJECT : Container.ARRAY;
    }

    private static boolean mayFollow(Container container, JsonToken last, JsonToken next) {
        boolean first = last == JsonToken.END || last == JsonToken.BROKEN_END;
        Container open = first ? Container.NONE : container;
        return open != Container.TOO_DEEP
                && switch (next) {
                    case END -> open == Container.NONE && (first || last.endsValue());
                    case KEY ->
                            open == Container.OBJECT
                                    && (last == JsonToken.OPEN_OBJECT || last == JsonToken.COMMA);
                    case COLON -> last == JsonToken.KEY;
                    case COMMA -> open != Container.NONE && last.endsValue();
                    case CLOSE_OBJECT ->
                            open == Container.OBJECT && (last.opens() || last.endsValue());
                    case CLOSE_ARRAY ->
                            open == Container.ARRAY && (last.opens() || last.endsValue());
                    case OPEN_OBJECT, OPEN_ARRAY, STRING, NUMBER, BOOLEAN, NULL ->
                            first
                                    || last == JsonToken.COLON
                                    || (open == Container.ARRAY
                                            && (last.opens() || last == JsonToken.COMMA));
                    case BROKEN, BROKEN_END, NONE -> false;
                };
    }
}

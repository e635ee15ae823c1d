package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;

/**
 * Sorts the members of all the objects in a run of JSON tokens by name. A member is its key, its
 * value and the comma or brace after it. Sorting moves each member some distance within its object,
 * and a token moves by the sum of the distances of the members that it is in.
 */
final class JsonMembers {
    private static final LookupTable KEYS = JsonToken.test((kind, depth) -> kind == JsonToken.KEY);
    private static final LookupTable BOUNDS =
            JsonToken.test(
                    (kind, depth) -> kind == JsonToken.KEY || kind == JsonToken.CLOSE_OBJECT);

    /** The depth inside the object that a key or a closing brace belongs to. */
    private static final LookupTable LEVELS =
            new LookupTable(
                    JsonToken.CODES,
                    DType.INT32,
                    token -> token / JsonToken.RADIX + (JsonToken.of(token).closes() ? 1 : 0));

    /** From here on, bytes may sort in another order than Java's characters. */
    private static final int FIRST_LEAD_PAST_SURROGATES = 0xEE;

    private final IntSequence order;
    private final IntSequence ambiguous;

    /** The tokens make up whole values. */
    JsonMembers(IntSequence tokens, Text texts) {
        Workspace work = tokens.work();
        IntSequence unmoved = new IntSequence(work, work.rowNumbers(tokens.size()));
        if (!tokens.map(KEYS).any()) {
            order = unmoved;
            ambiguous = unmoved.slice(0, 0);
            return;
        }
        // By level and then by place, each object's keys are followed by its closing brace.
        IntSequence places = tokens.map(BOUNDS).indexesOfTrue();
        IntSequence bounds =
                places.gather(tokens.gather(places).map(LEVELS).sortOrder(places.column()));
        IntSequence isKey = tokens.gather(bounds).map(KEYS);
        IntSequence keys = bounds.filter(isKey);
        IntSequence ends = bounds.apply(BinaryOp.SUB, isKey).shifted(-1).filter(isKey);
        IntSequence objects = isKey.is(0).as(DType.INT32).runningSum().plus(1).filter(isKey);
        CallFrame each = texts.frame().withRows(keys.size());
        Text names = new Text(each, work.gather(texts.column(), keys.column())).withoutEnds();
        IntSequence sorted = objects.sortOrder(names.column());

        IntSequence sizes = ends.apply(BinaryOp.SUB, keys).plus(1);
        IntSequence distances =
                sizes.gather(sorted)
                        .runningSum()
                        .apply(BinaryOp.SUB, sizes.runningSum().gather(sorted));
        IntSequence zeros = new IntSequence(work, work.repeat(DType.INT32, 0, tokens.size()));
        IntSequence moves =
                zeros.scatter(keys.gather(sorted), distances)
                        .apply(
                                BinaryOp.SUB,
                                zeros.scatter(ends.gather(sorted), distances).shifted(1))
                        .runningSum();
        // Whichever member comes last now ends in the brace.
        order = zeros.scatter(unmoved.plus(moves), unmoved.scatter(ends.gather(sorted), ends));

        Text inOrder = new Text(each, work.gather(names.column(), sorted.column()));
        Value repeated =
                each.and(
                        Value.of(
                                objects.apply(BinaryOp.EQUAL, objects.shifted(1), DType.BOOL8)
                                        .column()),
                        inOrder.is(
                                Value.of(work.gather(names.column(), sorted.shifted(1).column()))));
        Value odd = inOrder.hasByte(code -> code == '\\' || code >= FIRST_LEAD_PAST_SURROGATES);
        IntSequence found =
                keys.gather(sorted).filter(IntSequence.mask(each, each.or(repeated, odd)));
        ambiguous = found.size() == 0 ? found : found.gather(found.sortOrder(found.column()));
    }

    /** For each place, the token that belongs there. */
    IntSequence order() {
        return order;
    }

    /** In ascending order, the keys that are repeated or whose bytes do not tell their place. */
    IntSequence ambiguous() {
        return ambiguous;
    }
}

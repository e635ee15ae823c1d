package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.literalBetween;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofRoot;
import static io.flinkgpu.runtime.signature.DeclineReasons.AMBIGUOUS_EQUALITY;
import static io.flinkgpu.runtime.signature.DeclineReasons.DENIED_NULL;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.ARRAY;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.INTEGER;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.MAP;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.ROW;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Lists the calls with a GPU kernel that build rows, arrays and maps, look into them, or compare
 * them.
 */
@Internal
public enum NestedSignature implements Signature {
    /** The planner's name for {@code row.field}, with the field's index. */
    FIELD(reading("FIELD", "a row", are(ofRoot(ROW), literalBetween(0, Integer.MAX_VALUE)))),
    ARRAY_ITEM(reading("ITEM", "an array and an INT", are(ofRoot(ARRAY), ofRoot(INTEGER)))),
    MAP_ITEM(
            reading(
                            "ITEM",
                            "a map and a key that is flat, but no float or binary string",
                            NestedSignature::isLookup)
                    .declining(DENIED_NULL, DeclineReasons.NULL_KEY)),
    ONLY_ELEMENT(
            reading("ELEMENT", "an array", are(ofRoot(ARRAY)))
                    .declining(DENIED_NULL, "an array with several elements")
                    .failing()),
    CARDINALITY(Form.of("CARDINALITY", "an array or a map", are(ofRoot(ARRAY, MAP)))),
    NEW_ROW(Form.of("ROW", "its fields", builds(ROW))),
    NEW_ARRAY(Form.of("ARRAY", "elements of one type", builds(ARRAY))),
    NEW_MAP(
            Form.of(
                    "MAP",
                    "keys and values of one type each, with no key written twice",
                    builds(MAP).and(NestedSignature::keysDiffer))),
    EQUAL(equality("=")),
    NOT_EQUAL(equality("<>"));

    private final Form form;

    NestedSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    @Override
    public boolean takesNested() {
        return true;
    }

    private static Form reading(String function, String takes, Predicate<Expression.Call> test) {
        return Form.of(function, takes, test)
                .declining(DENIED_NULL)
                // What follows may not expect the NULL of a missing value.
                .failingUnless(
                        call ->
                                call.type().isNullable()
                                        || (function.equals("FIELD")
                                                && !Types.ofArgument(call, 0).isNullable()));
    }

    /** Flink looks a key up with {@code =} in some maps, and in a hash table in others. */
    private static boolean isLookup(Expression.Call call) {
        if (call.arguments().size() != 2 || !Types.ofArgument(call, 0).is(MAP)) {
            return false;
        }
        LogicalType key = NestedTypes.element(Types.ofArgument(call, 0));
        return NestedTypes.hashesByValue(key) && NestedTypes.fits(Types.ofArgument(call, 1), key);
    }

    /** The arguments stand for the parts of the type in turn. */
    private static Predicate<Expression.Call> builds(LogicalTypeRoot root) {
        return call -> {
            List<LogicalType> parts = call.type().getChildren();
            return call.type().is(root)
                    && !call.arguments().isEmpty()
                    && IntStream.range(0, call.arguments().size())
                            .allMatch(
                                    i ->
                                            NestedTypes.fits(
                                                    Types.ofArgument(call, i),
                                                    parts.get(i % parts.size())));
        };
    }

    /**
     * Flink drops an entry if it generates the same code for a later key. Keys that are only equal
     * in value all stay.
     */
    private static boolean keysDiffer(Expression.Call call) {
        int entries = call.arguments().size() / 2;
        return IntStream.range(0, entries)
                        .mapToObj(i -> call.arguments().get(2 * i))
                        .distinct()
                        .count()
                == entries;
    }

    private static Form equality(String function) {
        return Form.of(
                        function,
                        "two arrays or rows of one type that hold no maps",
                        call ->
                                Types.takes(call, 2, PhysicalType::isNested)
                                        && NestedTypes.hasEquality(Types.ofArgument(call, 0))
                                        && NestedTypes.areAlike(
                                                Types.ofArgument(call, 0),
                                                Types.ofArgument(call, 1)))
                .declining(AMBIGUOUS_EQUALITY);
    }
}

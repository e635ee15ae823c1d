package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofRoot;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.ARRAY;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.MAP;

import io.flinkgpu.runtime.expression.Expression;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Lists the map functions that have a GPU kernel. */
@Internal
public enum MapSignature implements Signature {
    KEYS(Form.of("MAP_KEYS", "a map", are(ofRoot(MAP)))),
    VALUES(Form.of("MAP_VALUES", "a map", are(ofRoot(MAP)))),
    ENTRIES(Form.of("MAP_ENTRIES", "a map", are(ofRoot(MAP)))),
    FROM_ARRAYS(
            Form.of("MAP_FROM_ARRAYS", "two arrays", are(ofRoot(ARRAY), ofRoot(ARRAY)))
                    .declining("arrays of different sizes")
                    .failing()),
    UNION(
            Form.of(
                            "MAP_UNION",
                            "maps of one type whose keys hold no maps",
                            call ->
                                    ArraySignature.takesItsResultType(call)
                                            && NestedTypes.hasEquality(
                                                    NestedTypes.element(call.type())))
                    .declining(DeclineReasons.NULL_KEY, DeclineReasons.AMBIGUOUS_EQUALITY)),
    EQUAL(equality("=")),
    NOT_EQUAL(equality("<>"));

    private final Form form;

    MapSignature(Form form) {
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

    private static Form equality(String function) {
        return Form.of(
                        function,
                        "two maps of one type with text, decimals or timestamps as values",
                        MapSignature::isComparison)
                .declining("a map that has a key twice");
    }

    /** Flink compares other numbers in maps by the identity of their boxes. */
    private static boolean isComparison(Expression.Call call) {
        if (!Types.takes(call, 2, type -> type.is(MAP))) {
            return false;
        }
        LogicalType map = Types.ofArgument(call, 0);
        LogicalType value = map.getChildren().get(1);
        return NestedTypes.areAlike(map, Types.ofArgument(call, 1))
                && NestedTypes.hashesByValue(NestedTypes.element(map))
                && (Types.isText(value) || Types.isDecimal(value) || Types.isTimestamp(value));
    }
}

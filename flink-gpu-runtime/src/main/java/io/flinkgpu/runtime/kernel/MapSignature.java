package io.flinkgpu.runtime.kernel;

import static io.flinkgpu.runtime.kernel.Arguments.are;
import static io.flinkgpu.runtime.kernel.Arguments.ofRoot;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.ARRAY;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.MAP;

import org.apache.flink.annotation.Internal;

/** The functions of maps. */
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
                    .declining(Declines.NULL_KEY, Declines.AMBIGUOUS_EQUALITY));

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
}

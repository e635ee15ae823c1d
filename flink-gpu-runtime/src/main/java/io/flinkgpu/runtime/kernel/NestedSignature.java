package io.flinkgpu.runtime.kernel;

import static io.flinkgpu.runtime.kernel.Arguments.are;
import static io.flinkgpu.runtime.kernel.Arguments.gives;
import static io.flinkgpu.runtime.kernel.Arguments.literalBetween;
import static io.flinkgpu.runtime.kernel.Arguments.ofRoot;
import static io.flinkgpu.runtime.kernel.Declines.DENIED_NULL;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.ARRAY;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.INTEGER;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.MAP;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.MULTISET;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.ROW;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Looks into arrays, maps and rows. A nested result can be looked into in turn, or become a column.
 */
@Internal
public enum NestedSignature implements Signature {
    /** The planner's name for {@code row.field}, with the field's index. */
    FIELD(reading("FIELD", "a row", are(ofRoot(ROW), literalBetween(0, Integer.MAX_VALUE)))),
    ARRAY_ITEM(reading("ITEM", "an array and an INT", are(ofRoot(ARRAY), ofRoot(INTEGER)))),
    MAP_ITEM(
            reading("ITEM", "a map and a key that is text or an integer", searches(MAP))
                    .declining(DENIED_NULL, "a NULL key in a map")),
    ONLY_ELEMENT(
            reading("ELEMENT", "an array", are(ofRoot(ARRAY)))
                    .declining(DENIED_NULL, "an array with several elements")
                    .failing()),
    CARDINALITY(Form.of("CARDINALITY", "an array or a map", are(ofRoot(ARRAY, MAP)))),
    CONTAINS(Form.of("ARRAY_CONTAINS", "an array of text or integers", searches(ARRAY))),
    POSITION(Form.of("ARRAY_POSITION", "an array of text or integers", searches(ARRAY)));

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
        return Form.of(function, takes, test.and(gives(PhysicalType::canHold)))
                .declining(DENIED_NULL)
                // What follows may not expect the NULL of a missing value.
                .failingUnless(
                        call ->
                                call.type().isNullable()
                                        || function.equals("FIELD")
                                                && !Types.ofArgument(call, 0).isNullable());
    }

    /** Whether a field or an element of this type can become a column. */
    public static boolean canCopyOut(LogicalType type) {
        return PhysicalType.supports(type) || type.isAnyOf(ARRAY, MAP, MULTISET, ROW);
    }

    /** Flink narrows a wider integer for some maps, and compares it as it is for others. */
    private static Predicate<Expression.Call> searches(LogicalTypeRoot root) {
        return call -> {
            if (call.arguments().size() != 2 || !Types.ofArgument(call, 0).is(root)) {
                return false;
            }
            LogicalType held = Types.ofArgument(call, 0).getChildren().get(0);
            LogicalType wanted = Types.ofArgument(call, 1);
            return Types.isText(held)
                    ? Types.isText(wanted)
                    : Types.isInteger(held)
                            && Types.isInteger(wanted)
                            && PhysicalType.of(wanted).width() <= PhysicalType.of(held).width();
        };
    }
}

package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.TEXT;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofRoot;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofType;
import static io.flinkgpu.runtime.signature.DeclineReasons.AMBIGUOUS_ELEMENT_ORDER;
import static io.flinkgpu.runtime.signature.DeclineReasons.AMBIGUOUS_EQUALITY;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.ARRAY;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.BOOLEAN;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.INTEGER;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Lists the array functions that have a GPU kernel. */
@Internal
public enum ArraySignature implements Signature {
    CONTAINS(searching("ARRAY_CONTAINS")),
    POSITION(searching("ARRAY_POSITION")),
    REMOVE(searching("ARRAY_REMOVE")),
    DISTINCT(ofSets("ARRAY_DISTINCT", "an array that holds no maps")),
    UNION(ofSets("ARRAY_UNION", "arrays of one type that hold no maps")),
    EXCEPT(ofSets("ARRAY_EXCEPT", "arrays of one type that hold no maps")),
    INTERSECT(ofSets("ARRAY_INTERSECT", "arrays of one type that hold no maps")),
    CONCAT(Form.of("ARRAY_CONCAT", "arrays of one type", ArraySignature::takesItsResultType)),
    APPEND(Form.of("ARRAY_APPEND", "an array and an element", ArraySignature::takesAnElement)),
    PREPEND(Form.of("ARRAY_PREPEND", "an array and an element", ArraySignature::takesAnElement)),
    REVERSE(Form.of("ARRAY_REVERSE", "an array", are(ofRoot(ARRAY)))),
    SLICE(
            Form.of(
                    "ARRAY_SLICE",
                    "an array and INTs",
                    atLeast(2, ofRoot(ARRAY), ofRoot(INTEGER), ofRoot(INTEGER)))),
    SORT(
            Form.of(
                            "ARRAY_SORT",
                            "an array of flat values but binary strings, and literals",
                            atLeast(1, ordered(), flag(), flag()))
                    .declining(
                            AMBIGUOUS_ELEMENT_ORDER, "32 elements or more, of which two are equal")
                    .failing()),
    MAX(extreme("ARRAY_MAX")),
    MIN(extreme("ARRAY_MIN")),
    JOIN(
            Form.of(
                    "ARRAY_JOIN",
                    "an array of text, and texts",
                    atLeast(2, arrayOf(Types::isText), TEXT, TEXT)));

    private final Form form;

    ArraySignature(Form form) {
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

    private static Predicate<Expression> arrayOf(Predicate<LogicalType> elements) {
        return ofType(type -> type.is(ARRAY) && elements.test(NestedTypes.element(type)));
    }

    private static Predicate<Expression> ordered() {
        return arrayOf(type -> PhysicalType.supports(type) && !Types.isBinary(type));
    }

    private static Predicate<Expression> flag() {
        return ofRoot(BOOLEAN).and(Expression.Literal.class::isInstance);
    }

    private static Form extreme(String function) {
        return Form.of(function, "an array of flat values but binary strings", are(ordered()))
                .declining(AMBIGUOUS_ELEMENT_ORDER);
    }

    private static Form searching(String function) {
        return Form.of(
                        function,
                        "an array that holds no maps, and an element",
                        call -> takesAnElement(call) && hasEquality(call))
                .declining(AMBIGUOUS_EQUALITY);
    }

    private static Form ofSets(String function, String takes) {
        return Form.of(function, takes, call -> takesItsResultType(call) && hasEquality(call))
                .declining(AMBIGUOUS_EQUALITY);
    }

    private static boolean hasEquality(Expression.Call call) {
        return NestedTypes.hasEquality(Types.ofArgument(call, 0));
    }

    private static boolean takesAnElement(Expression.Call call) {
        return call.arguments().size() == 2
                && Types.ofArgument(call, 0).is(ARRAY)
                && NestedTypes.fits(
                        Types.ofArgument(call, 1), NestedTypes.element(Types.ofArgument(call, 0)));
    }

    static boolean takesItsResultType(Expression.Call call) {
        return !call.arguments().isEmpty()
                && Types.takesOnly(call, type -> NestedTypes.areAlike(type, call.type()));
    }
}

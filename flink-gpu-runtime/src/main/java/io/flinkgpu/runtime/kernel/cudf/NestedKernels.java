package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.kernel.NestedSignature;
import io.flinkgpu.runtime.kernel.Signature;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Fields, subscripts and searches. */
final class NestedKernels {
    static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    reading(
                            NestedSignature.FIELD,
                            frame -> Nested.first(frame).field(frame.integerLiteral(1, 0))),
                    reading(NestedSignature.ARRAY_ITEM, NestedKernels::arrayItem),
                    reading(NestedSignature.MAP_ITEM, NestedKernels::mapItem),
                    reading(NestedSignature.ONLY_ELEMENT, NestedKernels::onlyElement),
                    Kernel.strict(NestedSignature.CARDINALITY, NestedKernels::cardinality),
                    Map.entry(NestedSignature.CONTAINS, NestedKernels::contains),
                    Kernel.strict(NestedSignature.POSITION, NestedKernels::position));

    private NestedKernels() {}

    /** A NULL that a type denies is a NULL to some of Flink's code, and -1 to the rest. */
    private static Map.Entry<Signature, Kernel> reading(Signature signature, Kernel body) {
        return Map.entry(
                signature,
                frame -> {
                    Value result = Kernel.strict(body).apply(frame);
                    if (!frame.resultType().isNullable() || !heldType(frame).isNullable()) {
                        frame.declineIf(
                                frame.not(frame.isPresent(result)), "a NOT NULL value is missing");
                    }
                    return result;
                });
    }

    /** Flink's code goes by this, though the planner takes every subscript to be nullable. */
    private static LogicalType heldType(Frame frame) {
        List<LogicalType> parts = frame.type(0).getChildren();
        return parts.get(
                frame.type(0).is(LogicalTypeRoot.ROW)
                        ? frame.integerLiteral(1, 0)
                        : parts.size() - 1);
    }

    private static Value arrayItem(Frame frame) {
        Nested array = Nested.first(frame);
        Numbers number = Numbers.ints(frame, frame.argument(1));
        Value within = frame.and(number.isAbove(0), frame.not(number.isAbove(array.size())));
        return array.element(number.minus(1).onlyIf(within));
    }

    private static Value onlyElement(Frame frame) {
        Nested array = Nested.first(frame);
        Numbers size = array.size();
        frame.declineIf(size.isAbove(1), "an array has several elements");
        return array.element(size.constant(0).onlyIf(size.is(1)));
    }

    /** Flink takes a NULL key for zero or the empty text in some maps, and not in others. */
    private static Value mapItem(Frame frame) {
        Nested map = Nested.first(frame);
        Elements keys = new Elements(map.keys());
        if (keys.hasNulls()) {
            throw new Declined("a map has a NULL key");
        }
        return map.values().element(keys.firstIndexOf(frame.argument(1)));
    }

    private static Value cardinality(Frame frame) {
        Nested nested = Nested.first(frame);
        return (nested.type().is(LogicalTypeRoot.MAP) ? nested.keys() : nested).size().value();
    }

    /** NULL is sought like any other value. */
    private static Value contains(Frame frame) {
        if (frame.argument(0).isNull()) {
            return Value.NULL;
        }
        Numbers index = new Elements(Nested.first(frame)).firstIndexOf(frame.argument(1));
        return frame.onlyIf(
                frame.isPresent(frame.argument(0)), frame.isPresent(index.value()), DType.BOOL8);
    }

    private static Value position(Frame frame) {
        Numbers index = new Elements(Nested.first(frame)).firstIndexOf(frame.argument(1));
        return index.plus(1)
                .except(frame.not(frame.isPresent(index.value())), 0)
                .onlyIf(
                        frame.and(
                                frame.isPresent(frame.argument(0)),
                                frame.isPresent(frame.argument(1))))
                .value();
    }
}

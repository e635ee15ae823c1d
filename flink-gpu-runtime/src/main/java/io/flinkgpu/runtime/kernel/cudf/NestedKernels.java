package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.kernel.NestedSignature;
import io.flinkgpu.runtime.kernel.Signature;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Fields, subscripts and searches. */
final class NestedKernels {
    private static final Map<Signature, Function<Frame, SerializedField>> SLOTS =
            Map.of(
                    NestedSignature.FIELD,
                    frame -> Nested.first(frame).field(frame.integerLiteral(1, 0)),
                    NestedSignature.ARRAY_ITEM,
                    NestedKernels::arrayItem,
                    NestedSignature.MAP_ITEM,
                    NestedKernels::mapItem,
                    NestedSignature.ONLY_ELEMENT,
                    NestedKernels::onlyElement);

    static final Map<Signature, Kernel> KERNELS =
            toMap(
                    Stream.concat(
                            taking(SerializedField::read),
                            Stream.of(
                                    Kernel.strict(
                                            NestedSignature.CARDINALITY,
                                            frame -> Nested.first(frame).cardinality().value()),
                                    Map.entry(NestedSignature.CONTAINS, NestedKernels::contains),
                                    Kernel.strict(
                                            NestedSignature.POSITION, NestedKernels::position))));

    /** The kernels for a nested result that becomes a column. */
    static final Map<Signature, Kernel> COPYING = toMap(taking(SerializedField::copyOut));

    private NestedKernels() {}

    private static Map<Signature, Kernel> toMap(Stream<Map.Entry<Signature, Kernel>> kernels) {
        return kernels.collect(
                Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Stream<Map.Entry<Signature, Kernel>> taking(
            Function<SerializedField, Value> content) {
        return SLOTS.entrySet().stream()
                .map(slot -> Map.entry(slot.getKey(), reading(slot.getValue().andThen(content))));
    }

    /** A NULL that a type denies is a NULL to some of Flink's code, and -1 to the rest. */
    private static Kernel reading(Function<Frame, Value> body) {
        return frame -> {
            Value result = Kernel.strict(body::apply).apply(frame);
            if (!frame.resultType().isNullable() || !heldType(frame).isNullable()) {
                frame.declineIf(frame.not(frame.isPresent(result)), "a NOT NULL value is missing");
            }
            return result;
        };
    }

    /** Flink's code goes by this, though the planner takes every subscript to be nullable. */
    private static LogicalType heldType(Frame frame) {
        List<LogicalType> parts = frame.type(0).getChildren();
        return parts.get(
                frame.type(0).is(LogicalTypeRoot.ROW)
                        ? frame.integerLiteral(1, 0)
                        : parts.size() - 1);
    }

    private static SerializedField arrayItem(Frame frame) {
        Nested array = Nested.first(frame);
        Numbers number = Numbers.ints(frame, frame.argument(1));
        Value within = frame.and(number.isAbove(0), frame.not(number.isAbove(array.size())));
        return array.element(number.minus(1).onlyIf(within));
    }

    private static SerializedField onlyElement(Frame frame) {
        Nested array = Nested.first(frame);
        Numbers size = array.size();
        frame.declineIf(size.isAbove(1), "an array has several elements");
        return array.element(size.constant(0).onlyIf(size.is(1)));
    }

    /** Flink takes a NULL key for zero or the empty text in some maps, and not in others. */
    private static SerializedField mapItem(Frame frame) {
        Nested map = Nested.first(frame);
        Elements keys = new Elements(map.keys());
        if (keys.hasNulls()) {
            throw new Declined("a map has a NULL key");
        }
        return map.values().element(keys.firstIndexOf(frame.argument(1)));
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

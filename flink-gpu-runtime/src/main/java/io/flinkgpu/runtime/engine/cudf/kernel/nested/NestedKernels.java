package io.flinkgpu.runtime.engine.cudf.kernel.nested;

import static io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts.lists;
import static io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts.sizes;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.signature.NestedSignature;
import io.flinkgpu.runtime.signature.Signature;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * The GPU kernels that construct rows, arrays and maps, read their fields and elements, and test
 * them for equality.
 */
@Internal
public final class NestedKernels {
    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    reading(NestedSignature.FIELD, Kernel.strict(NestedKernels::field)),
                    reading(
                            NestedSignature.ARRAY_ITEM,
                            ConstantCollections.orElse(
                                    ConstantCollections::arrayItem,
                                    Kernel.strict(NestedKernels::arrayItem))),
                    reading(
                            NestedSignature.MAP_ITEM,
                            ConstantCollections.orElse(
                                    ConstantCollections::mapItem,
                                    Kernel.strict(NestedKernels::mapItem))),
                    reading(
                            NestedSignature.ONLY_ELEMENT,
                            Kernel.strict(NestedKernels::onlyElement)),
                    Kernel.strict(
                            NestedSignature.CARDINALITY,
                            frame -> Value.of(lists(frame, 0).sizes())),
                    Map.entry(
                            NestedSignature.NEW_ROW,
                            frame -> Value.of(frame.work().struct(parts(frame)))),
                    Map.entry(NestedSignature.NEW_ARRAY, frame -> listOf(frame, parts(frame))),
                    Map.entry(NestedSignature.NEW_MAP, NestedKernels::newMap),
                    Kernel.strict(NestedSignature.EQUAL, NestedKernels::equal),
                    Kernel.strict(NestedSignature.NOT_EQUAL, frame -> frame.not(equal(frame))));

    private NestedKernels() {}

    /** A NULL that a type denies is a NULL to some of Flink's code, and -1 to the rest. */
    private static Map.Entry<Signature, Kernel> reading(Signature signature, Kernel body) {
        return Map.entry(
                signature,
                frame -> {
                    Value result = body.apply(frame);
                    if (!frame.resultType().isNullable() || !heldType(frame).isNullable()) {
                        frame.declineIf(
                                frame.not(frame.isPresent(result)), "a NOT NULL value is missing");
                    }
                    return result;
                });
    }

    /** Flink's code goes by this, though the planner takes every subscript to be nullable. */
    private static LogicalType heldType(CallFrame frame) {
        List<LogicalType> parts = frame.type(0).getChildren();
        return parts.get(
                frame.type(0).is(LogicalTypeRoot.ROW)
                        ? frame.integerLiteral(1, 0)
                        : parts.size() - 1);
    }

    private static Value field(CallFrame frame) {
        Workspace work = frame.work();
        ColumnView field = work.child(frame.argument(0).column(), frame.integerLiteral(1, 0));
        return NestedParts.read(work, field, frame.resultType());
    }

    private static Value arrayItem(CallFrame frame) {
        Numbers number = Numbers.ints(frame, frame.argument(1));
        return at(frame, lists(frame, 0), number.minus(1).onlyIf(number.isAbove(0)));
    }

    private static Value onlyElement(CallFrame frame) {
        ListColumn arrays = lists(frame, 0);
        frame.declineIf(sizes(frame, arrays).isAbove(1), "an array has several elements");
        return at(frame, arrays, Numbers.ints(frame, Value.constant(0)));
    }

    private static Value mapItem(CallFrame frame) {
        ListColumn maps = lists(frame, 0);
        ListColumn keys = MapKernels.keysWithoutNulls(frame, maps);
        Numbers position = ArrayKernels.indexOfSecondArgument(frame, keys);
        return at(frame, maps.field(1), position.onlyIf(position.isAbove(-1)));
    }

    /**
     * @param position from 0. cuDF would count a negative one from the end
     */
    private static Value at(CallFrame frame, ListColumn lists, Numbers position) {
        if (lists.elementCount() == 0) {
            return Value.NULL;
        }
        Workspace work = frame.work();
        ColumnView known = work.replaceNulls(position.column(), Integer.MAX_VALUE);
        return NestedParts.read(
                work, work.own(lists.column().extractListElement(known)), frame.resultType());
    }

    /** The arguments of a constructor, which stand for the parts of its type in turn. */
    private static List<ColumnView> parts(CallFrame frame) {
        List<LogicalType> types = frame.resultType().getChildren();
        return IntStream.range(0, frame.argumentCount())
                .mapToObj(
                        i ->
                                NestedParts.written(
                                        frame, frame.argument(i), types.get(i % types.size())))
                .toList();
    }

    private static Value listOf(CallFrame frame, List<ColumnView> elements) {
        return Value.of(ListColumn.ofColumns(frame.work(), elements).column());
    }

    private static Value newMap(CallFrame frame) {
        List<ColumnView> parts = parts(frame);
        return listOf(
                frame,
                IntStream.range(0, parts.size() / 2)
                        .mapToObj(i -> frame.work().struct(parts.subList(2 * i, 2 * i + 2)))
                        .toList());
    }

    private static Value equal(CallFrame frame) {
        Value left = frame.argument(0);
        Value right = frame.argument(1);
        NestedEquality.declineValues(frame, left.column(), frame.type(0));
        NestedEquality.declineValues(frame, right.column(), frame.type(1));
        return frame.onlyIf(
                frame.and(frame.isPresent(left), frame.isPresent(right)),
                Value.of(NestedEquality.same(frame.work(), left.column(), right.column())),
                DType.BOOL8);
    }
}

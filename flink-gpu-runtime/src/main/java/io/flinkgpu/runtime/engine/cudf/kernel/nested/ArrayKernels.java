package io.flinkgpu.runtime.engine.cudf.kernel.nested;

import static io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts.elementType;
import static io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts.lists;
import static io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts.sizes;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.SegmentedReductionAggregation;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import io.flinkgpu.runtime.signature.ArraySignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** The GPU kernels for array functions. Each keeps the order of elements that Flink's gives. */
@Internal
public final class ArrayKernels {
    /** From this size on, Java's sort merges runs. */
    private static final int FEWEST_MERGED = 32;

    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Map.entry(
                            ArraySignature.CONTAINS,
                            ConstantCollections.orElse(
                                    ConstantCollections::contains, ArrayKernels::contains)),
                    Kernel.strict(ArraySignature.POSITION, frame -> search(frame).plus(1).value()),
                    takingNull(ArraySignature.REMOVE, frame -> value(remove(frame))),
                    strict(ArraySignature.DISTINCT, frame -> compared(frame, 0).distinct()),
                    strict(
                            ArraySignature.UNION,
                            frame ->
                                    joined(frame, compared(frame, 0), compared(frame, 1))
                                            .distinct()),
                    strict(ArraySignature.EXCEPT, ArrayKernels::except),
                    strict(ArraySignature.INTERSECT, ArrayKernels::intersect),
                    strict(
                            ArraySignature.CONCAT,
                            frame ->
                                    ListColumn.concatenate(
                                            frame.work(), NestedParts.allLists(frame))),
                    takingNull(
                            ArraySignature.APPEND,
                            frame -> value(joined(frame, lists(frame, 0), added(frame)))),
                    takingNull(
                            ArraySignature.PREPEND,
                            frame -> value(joined(frame, added(frame), lists(frame, 0)))),
                    Kernel.strict(
                            ArraySignature.REVERSE,
                            frame -> frame.own(frame.argument(0).column().reverseStringsOrLists())),
                    strict(ArraySignature.SLICE, ArrayKernels::slice),
                    Kernel.strict(ArraySignature.SORT, ArrayKernels::sort),
                    Kernel.strict(
                            ArraySignature.MAX,
                            frame -> extreme(frame, SegmentedReductionAggregation.max())),
                    Kernel.strict(
                            ArraySignature.MIN,
                            frame -> extreme(frame, SegmentedReductionAggregation.min())),
                    Kernel.strict(ArraySignature.JOIN, ArrayKernels::join));

    private ArrayKernels() {}

    /** For a function that gives an array or a map, and NULL if an argument is. */
    static Map.Entry<Signature, Kernel> strict(
            Signature signature, Function<CallFrame, ListColumn> body) {
        return Kernel.strict(signature, frame -> value(body.apply(frame)));
    }

    /** For a function to which a NULL after the array is an element like any other. */
    private static Map.Entry<Signature, Kernel> takingNull(Signature signature, Kernel body) {
        return Map.entry(
                signature, frame -> frame.argument(0).isNull() ? Value.NULL : body.apply(frame));
    }

    private static Value value(ListColumn lists) {
        return Value.of(lists.column());
    }

    /** An argument whose elements are compared. */
    private static ListColumn compared(CallFrame frame, int argument) {
        ListColumn arrays = lists(frame, argument);
        NestedEquality.declineElements(frame, arrays, elementType(frame));
        return arrays;
    }

    private static ColumnView secondArgument(CallFrame frame) {
        return NestedParts.stored(frame, 1, elementType(frame));
    }

    private static void declineSecondArgument(CallFrame frame) {
        LogicalType type = elementType(frame);
        if (Types.isFloat(type) || PhysicalType.isNested(type)) {
            NestedEquality.declineValues(frame, secondArgument(frame), type);
        }
    }

    /** From 0, or -1 if a list lacks the value. NULL where the list or the value is. */
    static Numbers indexOfSecondArgument(CallFrame frame, ListColumn lists) {
        Value wanted = frame.argument(1);
        if (lists.elementCount() == 0 || wanted.isNull()) {
            return Numbers.ints(frame, Value.constant(-1))
                    .onlyIf(frame.and(frame.isPresent(value(lists)), frame.isPresent(wanted)));
        }
        ColumnView found =
                wanted.isConstant()
                        ? lists.indexOf(
                                frame.work().scalar(lists.elements().getType(), wanted.constant()))
                        : lists.indexOf(secondArgument(frame));
        return Numbers.ints(frame, Value.of(found));
    }

    private static Numbers search(CallFrame frame) {
        declineSecondArgument(frame);
        return indexOfSecondArgument(frame, compared(frame, 0));
    }

    private static Value contains(CallFrame frame) {
        if (frame.argument(0).isNull()) {
            return Value.NULL;
        }
        Value found = search(frame).isAbove(-1);
        if (!frame.argument(1).hasNulls()) {
            return found;
        }
        Value hasNull = frame.own(frame.argument(0).column().listContainsNulls());
        return frame.ifElse(frame.isPresent(frame.argument(1)), found, hasNull, DType.BOOL8);
    }

    private static ListColumn remove(CallFrame frame) {
        declineSecondArgument(frame);
        ListColumn arrays = compared(frame, 0);
        if (arrays.elementCount() == 0) {
            return arrays;
        }
        Workspace work = frame.work();
        ColumnView removed =
                NestedEquality.same(work, arrays.elements(), arrays.spread(secondArgument(frame)));
        return arrays.filter(work.own(removed.not()));
    }

    static ListColumn joined(CallFrame frame, ListColumn first, ListColumn second) {
        return ListColumn.concatenate(frame.work(), List.of(first, second));
    }

    private static ListColumn added(CallFrame frame) {
        return ListColumn.ofColumns(frame.work(), List.of(secondArgument(frame)));
    }

    /** Behind the unwanted elements, the wanted ones are those that come for the first time. */
    private static ListColumn except(CallFrame frame) {
        ListColumn unwanted = compared(frame, 1);
        ListColumn both = joined(frame, unwanted, compared(frame, 0));
        if (both.elementCount() == 0) {
            return both;
        }
        ColumnView isUnwanted = NestedParts.isAmongFirst(frame, both, sizes(frame, unwanted));
        return both.filter(butNot(frame, both.isFirst(), isUnwanted));
    }

    /** Before the second array, the distinct elements that it shares are those that come again. */
    private static ListColumn intersect(CallFrame frame) {
        ListColumn candidates = compared(frame, 0).distinct();
        ListColumn both = joined(frame, candidates, compared(frame, 1));
        if (both.elementCount() == 0) {
            return both;
        }
        ColumnView isCandidate = NestedParts.isAmongFirst(frame, both, sizes(frame, candidates));
        return both.filter(butNot(frame, isCandidate, both.isLast()));
    }

    private static ColumnView butNot(CallFrame frame, ColumnView mask, ColumnView other) {
        Workspace work = frame.work();
        return work.binary(BinaryOp.LOGICAL_AND, mask, work.own(other.not()), DType.BOOL8);
    }

    private static ListColumn slice(CallFrame frame) {
        ListColumn arrays = lists(frame, 0);
        Numbers size = sizes(frame, arrays);
        Numbers first = fromTheStart(frame, 1, size).atLeast(1);
        Numbers last = frame.argumentCount() > 2 ? fromTheStart(frame, 2, size) : size;
        last = last.replaceWhere(last.is(0), 1);
        last = last.replaceWhere(last.isAbove(size), size);
        Numbers count = last.minus(first).plus(1).replaceWhere(last.isBelow(first), 0);
        return arrays.slice(
                first.minus(1).column(), count.onlyIf(frame.isPresent(size.value())).column());
    }

    /** A negative position counts from the end. */
    private static Numbers fromTheStart(CallFrame frame, int argument, Numbers size) {
        Numbers position = Numbers.ints(frame, frame.argument(argument));
        return position.replaceWhere(position.isBelow(0), position.plus(size).plus(1));
    }

    /**
     * The array argument of a function that orders elements. NaN has no place in Flink's order,
     * -0.0 ties with 0.0, and text past U+FFFF sorts according to how Flink holds it.
     */
    private static ListColumn ordered(CallFrame frame) {
        ListColumn arrays = compared(frame, 0);
        ColumnView elements = arrays.elements();
        if (Types.isText(elementType(frame))
                && new Utf8(frame.work(), elements).greatestByte() >= Utf8.FIRST_LEAD_OF_FOUR) {
            Text all = new Text(frame.withRows(arrays.elementCount()), elements);
            frame.declineIf(
                    frame.and(
                            any(arrays, all, all.hasSurrogates()),
                            any(arrays, all, all.hasUnitAboveSurrogates())),
                    "the order of texts depends on their encoding");
        }
        return arrays;
    }

    private static Value any(ListColumn arrays, Text elements, Value condition) {
        return Value.of(arrays.any(elements.frame().column(condition, DType.BOOL8)));
    }

    /** Flink's comparator never says "equal", at which Java's sort may throw once it merges. */
    private static Value sort(CallFrame frame) {
        ListColumn arrays = ordered(frame);
        if (arrays.elementCount() == 0) {
            return value(arrays);
        }
        Value isLong = sizes(frame, arrays).isAbove(FEWEST_MERGED - 1);
        if (frame.any(isLong)) {
            ColumnView repeats =
                    butNot(
                            frame,
                            frame.work().own(arrays.elements().isNotNull()),
                            arrays.isFirst());
            frame.declineIf(
                    frame.and(isLong, Value.of(arrays.any(repeats))), "a long array has ties");
        }
        boolean ascending = frame.argumentCount() < 2 || (Boolean) frame.argument(1).constant();
        boolean nullsFirst =
                frame.argumentCount() < 3 ? ascending : (Boolean) frame.argument(2).constant();
        return frame.own(arrays.column().listSortRows(!ascending, nullsFirst == ascending));
    }

    private static Value extreme(CallFrame frame, SegmentedReductionAggregation choice) {
        ListColumn arrays = ordered(frame);
        ColumnView elements = arrays.elements();
        if (elements.getNullCount() == elements.getRowCount()) {
            return Value.NULL;
        }
        Workspace work = frame.work();
        return NestedParts.read(
                work,
                work.own(elements.segmentedReduce(arrays.offsets(), choice)),
                frame.resultType());
    }

    /** NULL elements are left out, unless a text stands for them. */
    private static Value join(CallFrame frame) {
        Workspace work = frame.work();
        ListColumn texts = lists(frame, 0);
        ColumnView elements = texts.elements();
        Value present = frame.isPresent(frame.argument(0));
        if (frame.argumentCount() > 2) {
            present = frame.and(present, frame.isPresent(frame.argument(2)));
            if (elements.getNullCount() > 0) {
                ColumnView standIns =
                        work.replaceNulls(frame.column(frame.argument(2), DType.STRING), "");
                ColumnView isNull = work.own(elements.isNull());
                texts =
                        texts.withElements(
                                work.own(isNull.ifElse(texts.spread(standIns), elements)));
            }
        } else if (elements.getNullCount() > 0) {
            texts = texts.filter(work.own(elements.isNotNull()));
        }
        if (texts.elementCount() == 0) {
            present = frame.and(present, frame.isPresent(frame.argument(1)));
            return frame.onlyIf(present, Value.constant(""), DType.STRING);
        }
        Scalar none = work.scalar(DType.STRING, null);
        ColumnView separators = frame.column(frame.argument(1), DType.STRING);
        Value joined =
                frame.own(
                        texts.column()
                                .stringConcatenateListElements(separators, none, none, true, true));
        return frame.argumentCount() > 2 ? frame.onlyIf(present, joined, DType.STRING) : joined;
    }
}

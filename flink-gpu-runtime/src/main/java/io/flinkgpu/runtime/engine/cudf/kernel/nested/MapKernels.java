package io.flinkgpu.runtime.engine.cudf.kernel.nested;

import static io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts.lists;
import static io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts.sizes;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.NestedParts;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.signature.MapSignature;
import io.flinkgpu.runtime.signature.Signature;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * The GPU kernels for map functions. A map is held as a list of entries. Like Flink's, a map may
 * have a key twice.
 */
@Internal
public final class MapKernels {
    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    ArrayKernels.strict(MapSignature.KEYS, frame -> lists(frame, 0).field(0)),
                    ArrayKernels.strict(MapSignature.VALUES, frame -> lists(frame, 0).field(1)),
                    Kernel.strict(MapSignature.ENTRIES, frame -> frame.argument(0)),
                    ArrayKernels.strict(MapSignature.FROM_ARRAYS, MapKernels::fromArrays),
                    ArrayKernels.strict(MapSignature.UNION, MapKernels::union),
                    Kernel.strict(MapSignature.EQUAL, MapKernels::equal),
                    Kernel.strict(MapSignature.NOT_EQUAL, frame -> frame.not(equal(frame))));

    private MapKernels() {}

    /** Declines a NULL key, which Flink takes for zero or the empty text in some maps. */
    static ListColumn keysWithoutNulls(CallFrame frame, ListColumn maps) {
        ListColumn keys = maps.field(0);
        if (keys.elements().getNullCount() > 0) {
            frame.declineIf(frame.own(keys.column().listContainsNulls()), "a map has a NULL key");
        }
        return keys;
    }

    private static ListColumn fromArrays(CallFrame frame) {
        ListColumn keys = lists(frame, 0);
        ListColumn values = lists(frame, 1);
        Numbers size = sizes(frame, keys);
        Value agree = size.is(sizes(frame, values));
        frame.declineIf(frame.not(agree), "the keys and the values differ in number");
        if (frame.any(frame.is(agree, true, false))) {
            // Without the other rows' elements, the keys and the values line up.
            ColumnView kept = size.onlyIf(agree).column();
            ColumnView start = size.constant(0).column();
            keys = keys.slice(start, kept);
            values = values.slice(start, kept);
        }
        return keys.withElements(frame.work().struct(List.of(keys.elements(), values.elements())));
    }

    /** The order of entries does not count, and a NULL value equals nothing. */
    private static Value equal(CallFrame frame) {
        ListColumn left = lists(frame, 0);
        ListColumn right = lists(frame, 1);
        for (ListColumn maps : List.of(left, right)) {
            Numbers keys = sizes(frame, maps.field(0).distinct());
            frame.declineIf(keys.isBelow(sizes(frame, maps)), "a map has a key twice");
        }
        Numbers size = sizes(frame, left);
        Numbers entries = sizes(frame, ArrayKernels.joined(frame, left, right).distinct());
        Value hasNull = frame.own(left.field(1).column().listContainsNulls());
        Value equal =
                frame.and(
                        frame.and(size.is(sizes(frame, right)), size.is(entries)),
                        frame.not(hasNull));
        return frame.onlyIf(frame.isPresent(entries.value()), equal, DType.BOOL8);
    }

    private static ListColumn union(CallFrame frame) {
        List<ListColumn> maps = NestedParts.allLists(frame);
        for (ListColumn map : maps) {
            NestedEquality.declineElements(
                    frame, keysWithoutNulls(frame, map), NestedParts.elementType(frame));
        }
        return maps.stream().reduce((earlier, later) -> union(frame, earlier, later)).orElseThrow();
    }

    /**
     * All the entries of the later map, and then those of the earlier whose key is new. An empty
     * later map leaves the earlier as it is.
     */
    private static ListColumn union(CallFrame frame, ListColumn earlier, ListColumn later) {
        ListColumn both = ArrayKernels.joined(frame, later, earlier);
        if (both.elementCount() == 0) {
            return both;
        }
        Numbers size = sizes(frame, later);
        ColumnView isKept =
                NestedParts.isAmongFirst(
                        frame, both, size.replaceWhere(size.is(0), Integer.MAX_VALUE));
        return both.filter(NestedEquality.either(frame.work(), isKept, both.field(0).isFirst()));
    }
}

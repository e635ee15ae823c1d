package io.flinkgpu.planner.plan.property;

import io.flinkgpu.runtime.engine.SortKey;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** How a node's rows are spread over tasks, and their order within each task. */
@Internal
public record Layout(Distribution distribution, List<SortKey> order) {
    public static Layout unordered(Distribution distribution) {
        return new Layout(distribution, List.of());
    }

    public boolean isSingle() {
        return distribution.kind() == Distribution.Kind.SINGLE;
    }

    public boolean isSortedBy(List<SortKey> keys) {
        return order.size() >= keys.size() && order.subList(0, keys.size()).equals(keys);
    }

    /** An exchange keeps the order only from one task to one task. */
    public Layout afterExchange(Distribution target) {
        return isSingle() && target.kind() == Distribution.Kind.SINGLE ? this : unordered(target);
    }

    /** The layout after a projection; see {@link Distribution#project}. */
    public Layout project(int[] sources) {
        List<Integer> inputs = Arrays.stream(sources).boxed().toList();
        List<SortKey> projected =
                order.stream()
                        .map(
                                key ->
                                        new SortKey(
                                                inputs.indexOf(key.column()),
                                                key.ascending(),
                                                key.nullsFirst()))
                        .takeWhile(key -> key.column() >= 0)
                        .toList();
        return new Layout(distribution.project(sources), projected);
    }
}

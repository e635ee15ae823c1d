package io.flinkgpu.planner.plan;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** How a node shows in EXPLAIN: a name, and terms such as {@code select=[a, b]} in their order. */
@Internal
public record NodeLabel(String name, Map<String, Object> terms) {
    public static NodeLabel of(String name) {
        return new NodeLabel(name, Map.of());
    }

    /** Adds a term at the end, or replaces the value of one that is there. */
    public NodeLabel with(String term, Object value) {
        Map<String, Object> all = new LinkedHashMap<>(terms);
        all.put(term, value);
        return new NodeLabel(name, all);
    }

    /** As {@link #with}, for a list of names. */
    public NodeLabel withNames(String term, List<String> names) {
        return with(term, String.join(", ", names));
    }

    /** Keeps the given terms only. */
    public NodeLabel only(String... kept) {
        Map<String, Object> some = new LinkedHashMap<>(terms);
        some.keySet().retainAll(List.of(kept));
        return new NodeLabel(name, some);
    }

    /** The node's line in EXPLAIN. */
    public String text() {
        return terms.isEmpty()
                ? name
                : terms.entrySet().stream()
                        .map(term -> term.getKey() + "=[" + term.getValue() + "]")
                        .collect(Collectors.joining(", ", name + "(", ")"));
    }
}

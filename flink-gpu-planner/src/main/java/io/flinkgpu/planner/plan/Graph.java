package io.flinkgpu.planner.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/**
 * The nodes that can be reached from some roots, and the consumers of each. A plan is a graph and
 * not a tree where Flink reuses a part of it. Nodes are told apart by identity.
 */
@Internal
public final class Graph<T> {
    private final List<T> nodes = new ArrayList<>();
    private final Map<T, List<T>> consumers = new IdentityHashMap<>();

    public Graph(List<T> roots, Function<T, List<T>> inputs) {
        roots.forEach(root -> visit(root, inputs));
    }

    private void visit(T node, Function<T, List<T>> inputs) {
        if (consumers.putIfAbsent(node, new ArrayList<>()) == null) {
            nodes.add(node);
            for (T input : inputs.apply(node)) {
                visit(input, inputs);
                consumers(input).add(node);
            }
        }
    }

    /** Every node once, depth first, in the order in which EXPLAIN lists them. */
    public List<T> nodes() {
        return nodes;
    }

    /** The nodes that take a node's rows, once for each of their inputs that it feeds. */
    public List<T> consumers(T node) {
        return requireNonNull(consumers.get(node), "The node is not in the graph");
    }

    /** Whether a node feeds more than one input. A node that is not in the graph does not. */
    public boolean isShared(T node) {
        return consumers.getOrDefault(node, List.of()).size() > 1;
    }
}

package io.flinkgpu.planner.ordering.search;

import static io.flinkgpu.planner.ordering.search.JoinGraph.covers;

import io.flinkgpu.planner.ordering.search.JoinGraph.Input;
import io.flinkgpu.planner.ordering.search.JoinGraph.KeyClass;
import io.flinkgpu.planner.ordering.search.JoinGraph.Residual;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/**
 * Estimates the size of the join of any set of inputs. That size does not depend on the order in
 * which they are joined.
 */
@Internal
public final class JoinSizes {
    /** What a row costs besides its output columns: keys, and positions while it is joined. */
    private static final double ROW_OVERHEAD_BYTES = 16;

    private static final double MOST_ROWS = 1e100;

    /** Two inputs and all the key classes that they share, by position in the graph. */
    private record Edge(int first, int second, List<Integer> classes, double selectivity) {
        long inputs() {
            return (1L << first) | (1L << second);
        }
    }

    /** An equality between a field of the left side of a join and one of the right. */
    public record Key(int leftField, int rightField) {}

    private final JoinGraph graph;
    private final List<Edge> edges = new ArrayList<>();

    public JoinSizes(JoinGraph graph) {
        this.graph = graph;
        for (int second = 1; second < graph.size(); second++) {
            for (int first = 0; first < second; first++) {
                addEdge(first, second);
            }
        }
        // Earlier edges are used first: those that prune partitions, then composite keys as a
        // whole, then keys with few values.
        edges.sort(
                Comparator.comparing(this::prunesPartitions)
                        .thenComparingInt(edge -> edge.classes.size())
                        .thenComparingDouble(Edge::selectivity)
                        .reversed());
    }

    private boolean prunesPartitions(Edge edge) {
        return graph.prunings().stream()
                .anyMatch(pruning -> edge.inputs() == (pruning.fact() | pruning.dimension()));
    }

    private void addEdge(int first, int second) {
        long both = (1L << first) | (1L << second);
        List<Integer> classes =
                IntStream.range(0, graph.keyClasses().size())
                        .filter(index -> covers(graph.keyClasses().get(index).inputs(), both))
                        .boxed()
                        .toList();
        if (!classes.isEmpty()) {
            edges.add(new Edge(first, second, classes, selectivity(first, second, classes)));
        }
    }

    private double selectivity(int first, int second, List<Integer> classes) {
        return graph.keySelectivity()
                .between(first, second, classes.stream().map(graph.keyClasses()::get).toList());
    }

    /** The rows of the set's join. Each key class counts once for each edge of a spanning tree. */
    double rows(long set) {
        double logarithm = 0;
        for (long rest = set; rest != 0; rest &= rest - 1) {
            Input input = graph.inputs().get(Long.numberOfTrailingZeros(rest));
            logarithm +=
                    Math.log(
                            input.semiJoin() == null ? input.rows() : input.semiJoin().keptShare());
        }
        for (Residual residual : graph.residuals()) {
            if (covers(set, residual.inputs())) {
                logarithm += Math.log(residual.selectivity());
            }
        }
        long[][] connected = new long[graph.keyClasses().size()][graph.size()];
        for (Edge edge : edges) {
            if (covers(set, edge.inputs())) {
                List<Integer> open = new ArrayList<>();
                for (int index : edge.classes) {
                    if (connect(connected[index], edge)) {
                        open.add(index);
                    }
                }
                if (!open.isEmpty()) {
                    logarithm +=
                            Math.log(
                                    open.equals(edge.classes)
                                            ? edge.selectivity
                                            : selectivity(edge.first, edge.second, open));
                }
            }
        }
        return Math.max(1, Math.min(MOST_ROWS, Math.exp(logarithm)));
    }

    /** Records that the edge's inputs are connected, and returns whether that is new. */
    private static boolean connect(long[] connected, Edge edge) {
        if (covers(connected[edge.first], edge.inputs())) {
            return false;
        }
        long component = connected[edge.first] | connected[edge.second] | edge.inputs();
        for (long rest = component; rest != 0; rest &= rest - 1) {
            connected[Long.numberOfTrailingZeros(rest)] = component;
        }
        return true;
    }

    double rowBytes(long set) {
        double bytes = ROW_OVERHEAD_BYTES;
        for (long rest = set; rest != 0; rest &= rest - 1) {
            bytes += graph.inputs().get(Long.numberOfTrailingZeros(rest)).outputBytes();
        }
        return bytes;
    }

    /** One equality for each key class on both sides, between the fields that the estimate used. */
    public List<Key> keysBetween(long left, long right) {
        Map<Integer, Key> keys = new TreeMap<>();
        for (Edge edge : edges) {
            if ((edge.inputs() & left) != 0 && (edge.inputs() & right) != 0) {
                int leftInput = Long.numberOfTrailingZeros(edge.inputs() & left);
                int rightInput = Long.numberOfTrailingZeros(edge.inputs() & right);
                for (int index : edge.classes) {
                    KeyClass keyClass = graph.keyClasses().get(index);
                    keys.computeIfAbsent(
                            index,
                            absent ->
                                    new Key(keyClass.field(leftInput), keyClass.field(rightInput)));
                }
            }
        }
        return List.copyOf(keys.values());
    }
}

package io.flinkgpu.planner.ordering;

import static io.flinkgpu.planner.ordering.JoinGraph.covers;

import io.flinkgpu.planner.estimate.JoinKey;
import io.flinkgpu.planner.estimate.Profile;
import io.flinkgpu.planner.ordering.JoinGraph.KeyClass;
import io.flinkgpu.planner.ordering.JoinRegion.Input;
import io.flinkgpu.planner.statistics.Estimates;
import io.flinkgpu.planner.statistics.JoinEstimate;
import io.flinkgpu.planner.statistics.Selectivity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The size of the join of any set of inputs, which does not depend on the order they are joined in.
 */
final class JoinSizes {
    /** What a row costs besides its output columns: keys, and positions while it is joined. */
    private static final double ROW_OVERHEAD_BYTES = 16;

    private static final double MOST_ROWS = 1e100;

    /** Two inputs and all the key classes that they share, by position in the graph. */
    private record Edge(int first, int second, ImmutableBitSet classes, double selectivity) {
        long inputs() {
            return (1L << first) | (1L << second);
        }
    }

    private final JoinGraph graph;
    private final Profile all;
    private final List<Edge> edges = new ArrayList<>();
    private final double[] rowFactors;
    private final double[] outputBytes;
    private final double[] residualShares;

    /** Estimates the graph, of whose root only the given fields are read afterwards. */
    JoinSizes(
            JoinGraph graph,
            Estimates estimates,
            ImmutableBitSet usedFields,
            List<PartitionPruning> prunings) {
        this.graph = graph;
        JoinRegion region = graph.region();
        List<Profile> profiles = graph.nodes().stream().map(estimates::profile).toList();
        all = Profile.product(profiles);
        rowFactors = new double[graph.size()];
        for (int input = 0; input < graph.size(); input++) {
            rowFactors[input] = rowFactor(region.inputs().get(input), profiles.get(input));
        }
        outputBytes = new double[graph.size()];
        List<RexNode> used = usedFields.asList().stream().map(region.outputs()::get).toList();
        for (int field : RelOptUtil.InputFinder.bits(used, null)) {
            outputBytes[region.inputOf(field)] += all.column(field).bytes();
        }
        Selectivity selectivity = new Selectivity(region.rexBuilder());
        residualShares =
                graph.residuals().stream()
                        .mapToDouble(residual -> selectivity.of(all, residual.expression()))
                        .toArray();
        for (int second = 1; second < graph.size(); second++) {
            for (int first = 0; first < second; first++) {
                addEdge(first, second);
            }
        }
        // The edges that come first are used first: composite keys whole, then keys with few
        // values.
        edges.sort(
                Comparator.comparing(
                                (Edge edge) ->
                                        prunings.stream()
                                                .anyMatch(
                                                        pruning ->
                                                                edge.inputs()
                                                                        == (pruning.fact()
                                                                                | pruning
                                                                                        .dimension())))
                        .thenComparingInt(edge -> edge.classes.cardinality())
                        .thenComparingDouble(Edge::selectivity)
                        .reversed());
    }

    /** A joined input multiplies by its rows; a semi or anti join by the share that it keeps. */
    private double rowFactor(Input input, Profile profile) {
        if (input.type() == JoinRelType.INNER) {
            return profile.rows();
        }
        JoinRegion region = graph.region();
        RexNode condition =
                RexUtil.shift(
                        input.condition(), input.offset(), region.fieldCount() - input.offset());
        return new JoinEstimate(all, profile, condition, region.rexBuilder())
                .keptShare(input.type());
    }

    private void addEdge(int first, int second) {
        ImmutableBitSet.Builder shared = ImmutableBitSet.builder();
        for (int index = 0; index < graph.keyClasses().size(); index++) {
            if (covers(graph.keyClasses().get(index).inputs(), (1L << first) | (1L << second))) {
                shared.set(index);
            }
        }
        if (!shared.isEmpty()) {
            ImmutableBitSet classes = shared.build();
            edges.add(new Edge(first, second, classes, selectivity(first, second, classes)));
        }
    }

    private double selectivity(int first, int second, ImmutableBitSet classes) {
        List<KeyClass> parts = classes.asList().stream().map(graph.keyClasses()::get).toList();
        return new JoinKey(
                        parts.stream().map(part -> all.column(part.field(first))).toList(),
                        parts.stream().map(part -> all.column(part.field(second))).toList())
                .selectivity();
    }

    /** The rows of the set's join. Each key class counts once for each edge of a spanning tree. */
    double rows(long set) {
        double logarithm = 0;
        for (long rest = set; rest != 0; rest &= rest - 1) {
            logarithm += Math.log(rowFactors[Long.numberOfTrailingZeros(rest)]);
        }
        for (int index = 0; index < residualShares.length; index++) {
            if (covers(set, graph.residuals().get(index).inputs())) {
                logarithm += Math.log(residualShares[index]);
            }
        }
        long[][] connected = new long[graph.keyClasses().size()][graph.size()];
        for (Edge edge : edges) {
            if (covers(set, edge.inputs())) {
                ImmutableBitSet open = edge.classes;
                for (int index : edge.classes) {
                    if (!connect(connected[index], edge)) {
                        open = open.clear(index);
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
            bytes += outputBytes[Long.numberOfTrailingZeros(rest)];
        }
        return bytes;
    }

    /** One equality for each key class on both sides, between the fields that the estimate used. */
    List<RexNode> keysBetween(long left, long right) {
        Map<Integer, RexNode> keys = new TreeMap<>();
        for (Edge edge : edges) {
            if ((edge.inputs() & left) != 0 && (edge.inputs() & right) != 0) {
                int leftInput = Long.numberOfTrailingZeros(edge.inputs() & left);
                int rightInput = Long.numberOfTrailingZeros(edge.inputs() & right);
                for (int index : edge.classes) {
                    KeyClass keyClass = graph.keyClasses().get(index);
                    keys.computeIfAbsent(
                            index,
                            absent ->
                                    graph.equality(
                                            keyClass.field(leftInput), keyClass.field(rightInput)));
                }
            }
        }
        return List.copyOf(keys.values());
    }
}

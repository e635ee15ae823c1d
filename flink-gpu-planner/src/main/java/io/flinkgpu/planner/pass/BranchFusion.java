package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.BranchesNode;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.TruncateTimestampsNode;
import io.flinkgpu.planner.plan.UnionNode;
import io.flinkgpu.planner.plan.spec.Projection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Runs the inputs of a union that only filter and project one source as one node in that source's
 * stage. Each would otherwise be a stage of its own, and Flink plans a list of VALUES with
 * expressions as an input for each row. The inputs of a union within the union count too.
 *
 * <p>As in Flink's chain, an input that is listed several times runs once.
 */
final class BranchFusion implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Graph<PlanNode> graph = plan.graph();
        return plan.transformDown(
                node -> node instanceof UnionNode union ? fuse(union, graph) : node);
    }

    /**
     * An input of the union.
     *
     * @param calc the node itself, if it is a calc that can be taken into the fused node
     */
    private record Input(PlanNode node, int copies, @Nullable CalcNode calc) {
        /** The rows that the fused node would take. */
        PlanNode rows() {
            return calc == null ? node : calc.input();
        }

        /** Each calc has its own copy of a sort that {@link PromisedOrder} has added. */
        PlanNode source() {
            return rows() instanceof SortNode sort && sort.header().origin() == null
                    ? sort.input()
                    : rows();
        }
    }

    private static PlanNode fuse(UnionNode union, Graph<PlanNode> graph) {
        Set<PlanNode> unions = Collections.newSetFromMap(new IdentityHashMap<>());
        List<PlanNode> leaves = new ArrayList<>();
        flatten(union, graph, unions, leaves);
        List<Input> inputs =
                groups(leaves.stream().filter(leaf -> canFuse(leaf, union)).toList(), leaf -> leaf)
                        .stream()
                        .map(
                                same ->
                                        new Input(
                                                same.get(0),
                                                same.size(),
                                                fusibleCalc(same.get(0), graph, unions)))
                        .toList();
        List<PlanNode> parts =
                Stream.concat(
                                groups(inputs, Input::source).stream()
                                        .map(group -> fuse(group, union)),
                                leaves.stream().filter(leaf -> !canFuse(leaf, union)))
                        .toList();
        return parts.size() == 1 ? parts.get(0) : union.withInputs(parts);
    }

    private static void flatten(
            PlanNode union, Graph<PlanNode> graph, Set<PlanNode> unions, List<PlanNode> leaves) {
        unions.add(union);
        for (PlanNode input : union.inputs()) {
            if (input instanceof UnionNode && !graph.isShared(input)) {
                flatten(input, graph, unions, leaves);
            } else {
                leaves.add(input);
            }
        }
    }

    /** Groups items by the identity of a node, in the order in which they first come. */
    private static <T> List<List<T>> groups(List<T> items, Function<T, PlanNode> key) {
        Map<PlanNode, List<T>> byKey = new IdentityHashMap<>();
        List<List<T>> groups = new ArrayList<>();
        for (T item : items) {
            List<T> group = byKey.computeIfAbsent(key.apply(item), unused -> new ArrayList<>());
            if (group.isEmpty()) {
                groups.add(group);
            }
            group.add(item);
        }
        return groups;
    }

    /**
     * An exchange gives its columns the reader's types, but within a stage they keep their own. So
     * a fused input has to have the union's types, apart from the declared length of text, on which
     * nothing depends.
     */
    private static boolean canFuse(PlanNode input, UnionNode union) {
        List<LogicalType> given = input.types();
        List<LogicalType> wanted = union.types();
        return !(input instanceof TruncateTimestampsNode)
                && IntStream.range(0, wanted.size())
                        .allMatch(
                                i ->
                                        wanted.get(i).is(LogicalTypeFamily.CHARACTER_STRING)
                                                || given.get(i)
                                                        .copy(true)
                                                        .equals(wanted.get(i).copy(true)));
    }

    /** A calc that filters files keeps a scan of its own, which may skip most of them. */
    private static @Nullable CalcNode fusibleCalc(
            PlanNode input, Graph<PlanNode> graph, Set<PlanNode> unions) {
        return input instanceof CalcNode calc
                        && !(calc.input() instanceof TruncateTimestampsNode)
                        && unions.containsAll(graph.consumers(calc))
                        && (calc.projection().condition() == null
                                || !(calc.input() instanceof ScanNode))
                ? calc
                : null;
    }

    private static PlanNode fuse(List<Input> ofOneSource, UnionNode union) {
        Input first = ofOneSource.get(0);
        if (ofOneSource.size() > 1) {
            return branches(ofOneSource, union);
        }
        return first.copies() == 1
                ? first.node()
                : branches(List.of(new Input(first.node(), first.copies(), null)), union);
    }

    private static PlanNode branches(List<Input> inputs, UnionNode union) {
        Map<String, Object> terms = new LinkedHashMap<>();
        List<BranchesNode.Branch> branches = new ArrayList<>();
        for (Input input : inputs) {
            CalcNode calc = input.calc();
            String number = "#" + branches.size();
            NodeLabel own =
                    calc == null
                            ? NodeLabel.of("").withNames("select", input.node().names())
                            : calc.header().label();
            (input.copies() > 1 ? own.with("copies", input.copies()) : own)
                    .terms()
                    .forEach((term, value) -> terms.put(term + number, value));
            branches.add(
                    new BranchesNode.Branch(
                            calc == null
                                    ? Projection.identity(input.node().types())
                                    : calc.projection(),
                            input.copies()));
        }
        double rows =
                inputs.stream()
                        .mapToDouble(input -> input.copies() * input.node().size().rows())
                        .sum();
        return new BranchesNode(
                union.header().withLabel(new NodeLabel("GpuBranches", terms)).withRows(rows),
                inputs.get(0).rows(),
                branches);
    }
}

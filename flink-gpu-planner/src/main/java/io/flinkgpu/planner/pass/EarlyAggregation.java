package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Adds up rows before the joins or the grouping sets below an aggregate, where that leaves them far
 * fewer rows. Sales that are grouped by their customer's name and address are thus first grouped by
 * the customer's number. The aggregate then merges those subtotals, so no key has to be unique.
 *
 * <p>It adds no stage: a task adds up only the rows that it has anyway.
 */
final class EarlyAggregation implements Pass {
    /** What grouping a byte costs, where copying one costs 1. */
    private static final double GROUP_COST = 3;

    /** What looking up a row's key costs. */
    private static final double PROBE_COST = 16;

    /** The least gain that is worth a rewrite, as a share of the limit on broadcasts. */
    private static final double LEAST_GAIN = 0.25;

    /** The tasks among which rows with one key are taken to be spread. */
    private static final double TASKS = 4;

    /** About how many rows a task groups at once. */
    private static final double BATCH_ROWS = 8e6;

    /**
     * A node that gives subtotals.
     *
     * @param share of the rows that the node gave before
     * @param gain the work that is saved, less that of the early aggregate
     */
    private record Rewrite(PlanNode node, double share, double gain) {}

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Graph<PlanNode> graph = plan.graph();
        return plan.transformDown(
                node ->
                        node instanceof AggregateNode aggregate && aggregate.size().isKnown()
                                ? Subtotals.neededBy(aggregate)
                                        .flatMap(
                                                needed ->
                                                        rewrite(aggregate, needed, graph, options))
                                        .orElse(node)
                                : node);
    }

    private static Optional<PlanNode> rewrite(
            AggregateNode aggregate, Subtotals needed, Graph<PlanNode> graph, PlanOptions options) {
        return below(
                        aggregate.input(),
                        needed,
                        GROUP_COST * aggregate.input().size().bytes(),
                        graph)
                .max(Comparator.comparingDouble(Rewrite::gain))
                .filter(best -> best.gain() > Math.max(0, LEAST_GAIN * options.broadcastBytes()))
                .map(best -> needed.mergedBy(aggregate, best.node()));
    }

    /**
     * Each way to get subtotals from a node by an aggregate somewhere below it.
     *
     * @param workAbove what the node's rows cost from there up to the aggregate
     */
    private static Stream<Rewrite> below(
            PlanNode node, Subtotals wanted, double workAbove, Graph<PlanNode> graph) {
        if (graph.isShared(node)) {
            return Stream.empty();
        }
        return SubtotalPassage.through(node, wanted)
                .flatMap(
                        passage -> {
                            PlanNode input = node.inputs().get(passage.input());
                            double work = workAbove + work(node, input);
                            return Stream.concat(
                                            before(node, passage, work).stream(),
                                            below(input, passage.needed(), work, graph))
                                    .map(
                                            lower ->
                                                    new Rewrite(
                                                            passage.rebuilt()
                                                                    .apply(
                                                                            wanted.header(
                                                                                    node,
                                                                                    lower.share()),
                                                                            lower.node()),
                                                            lower.share(),
                                                            lower.gain()));
                        });
    }

    private static double work(PlanNode node, PlanNode input) {
        return node instanceof JoinNode
                ? PROBE_COST * input.size().rows() + node.size().bytes()
                : 0;
    }

    /** An aggregate right before a join or an expand. */
    private static Optional<Rewrite> before(PlanNode node, SubtotalPassage passage, double work) {
        PlanNode rows = node.inputs().get(passage.input());
        int[] keys = passage.needed().columns();
        if (node instanceof CalcNode
                || keys.length == 0
                || ColumnNumbers.pick(rows.types(), keys).stream()
                        .anyMatch(
                                type ->
                                        PhysicalType.isNested(type)
                                                || PhysicalType.isOpaque(type))) {
            return Optional.empty();
        }
        double count = rows.size().rows();
        double distinct = rows.size().estimate().distinct(Arrays.stream(keys).boxed().toList());
        boolean partitioned =
                node instanceof JoinNode join && isPartitionedBy(join, passage.input(), keys);
        double groups = partitioned ? distinct : groupsInBatches(count, distinct);
        double share = groups / count;
        return Optional.of(
                new Rewrite(
                        passage.needed()
                                .computedFrom(
                                        rows,
                                        partitioned
                                                ? AggregateStep.Phase.COMPLETE
                                                : AggregateStep.Phase.PARTIAL,
                                        groups),
                        share,
                        work * (1 - share) - GROUP_COST * rows.size().bytes()));
    }

    /**
     * Whether the join partitions its streamed side by exactly these keys. The early aggregate can
     * then come after that exchange, where it has all the rows of each group.
     */
    private static boolean isPartitionedBy(JoinNode join, int side, int[] keys) {
        return !join.strategy().broadcast()
                && side == join.streamedInput()
                && Arrays.equals(
                        keys,
                        Arrays.stream(join.condition().keys(side)).distinct().sorted().toArray());
    }

    /** How many groups there are in all batches together, if the keys come in a random order. */
    private static double groupsInBatches(double rows, double distinct) {
        double batchRows = Math.min(BATCH_ROWS, rows / TASKS);
        return rows / batchRows * distinct * -Math.expm1(-batchRows / distinct);
    }
}

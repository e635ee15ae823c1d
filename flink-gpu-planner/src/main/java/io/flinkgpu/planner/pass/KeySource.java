package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A node that has all the keys of one side of a join, and perhaps more. It can fill a key filter
 * for the other side.
 *
 * @param keys for each of the join's keys, the node's column that holds it, or -1
 */
record KeySource(PlanNode node, int[] keys) {
    /**
     * This source and those that it draws its keys from, with each before those that read it.
     *
     * @param isShared the search stops at such a node, whose inputs may have been rewritten for
     *     another of its readers
     */
    Stream<KeySource> andEarlier(Predicate<PlanNode> isShared) {
        return Stream.concat(earlier(isShared), Stream.of(this));
    }

    /** Only a node that ends its stage can have a second reader at no cost. */
    private Stream<KeySource> earlier(Predicate<PlanNode> isShared) {
        if (isShared.test(node)) {
            return Stream.empty();
        }
        return IntStream.range(0, node.inputs().size())
                .boxed()
                .flatMap(
                        input ->
                                inInput(input).stream()
                                        .flatMap(
                                                source ->
                                                        node.exchanges(input)
                                                                ? source.andEarlier(isShared)
                                                                : source.earlier(isShared)));
    }

    private Optional<KeySource> inInput(int input) {
        IntUnaryOperator source;
        if (node instanceof CalcNode calc) {
            source = column -> calc.projection().sources()[column];
        } else if (node instanceof JoinNode join && join.order() == JoinOutputOrder.ANY) {
            source = column -> equalColumn(join, column, input);
        } else {
            return Optional.empty();
        }
        int[] columns = ColumnNumbers.follow(keys, source);
        return Arrays.stream(columns).anyMatch(column -> column >= 0)
                ? Optional.of(new KeySource(node.inputs().get(input), columns))
                : Optional.empty();
    }

    /** The column of a side in which every value of an output occurs, or -1. */
    private static int equalColumn(JoinNode join, int output, int side) {
        int own = join.copiedFrom(side, output);
        if (own >= 0 || join.type() != JoinType.INNER && join.type() != JoinType.SEMI) {
            return own;
        }
        int key =
                Arrays.stream(join.condition().keys(1 - side))
                        .boxed()
                        .toList()
                        .indexOf(join.copiedFrom(1 - side, output));
        return key < 0 ? -1 : join.condition().keys(side)[key];
    }
}

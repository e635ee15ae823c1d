package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.TruncateTimestampsNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Drops a timestamp's digits below a millisecond wherever Flink would. A file may give a
 * TIMESTAMP(3) microseconds, which Flink keeps until it stores the row: in an exchange, a sort or a
 * hash table.
 */
final class TimestampTruncation implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformUp(
                node -> {
                    if (node instanceof FlinkOperator) {
                        return node;
                    }
                    PlanNode truncated = Plan.mapInputs(node, input -> truncatedInput(node, input));
                    return truncated instanceof JoinNode join && join.flinkChoice().hashes()
                            ? withTruncatedKeys(withTruncatedKeys(join, 0), 1)
                            : truncated;
                });
    }

    private static PlanNode truncatedInput(PlanNode node, int index) {
        PlanNode input = node.inputs().get(index);
        Set<Integer> dropped = new HashSet<>(input.origin().fineColumns().output());
        dropped.removeAll(node.origin().fineColumns().inputs().get(index));
        return dropped.isEmpty()
                ? input
                : new TruncateTimestampsNode(input, ColumnNumbers.all(input.width()), dropped);
    }

    /**
     * Flink's hash join matches keys without their finer digits, and yet passes those on. So we
     * match copies.
     */
    private static JoinNode withTruncatedKeys(JoinNode join, int side) {
        JoinCondition condition = join.condition();
        List<Integer> fine =
                Arrays.stream(condition.keys(side))
                        .boxed()
                        .filter(join.origin().fineColumns().inputs().get(side)::contains)
                        .distinct()
                        .toList();
        if (fine.isEmpty()) {
            return join;
        }
        PlanNode input = join.inputs().get(side);
        int width = input.width();
        int[] sources =
                IntStream.concat(IntStream.range(0, width), fine.stream().mapToInt(key -> key))
                        .toArray();
        PlanNode widened =
                new TruncateTimestampsNode(
                        input,
                        sources,
                        IntStream.range(width, sources.length).boxed().collect(Collectors.toSet()));
        int[] keys =
                Arrays.stream(condition.keys(side))
                        .map(key -> fine.contains(key) ? width + fine.indexOf(key) : key)
                        .toArray();
        IntUnaryOperator shifted =
                column -> side == 0 && column >= width ? column + fine.size() : column;
        Scalar rest = condition.rest();
        return new JoinNode(
                join.header(),
                side == 0 ? widened : join.left(),
                side == 0 ? join.right() : widened,
                join.type(),
                new JoinCondition(
                        side == 0 ? keys : condition.leftKeys(),
                        side == 0 ? condition.rightKeys() : keys,
                        condition.nullsEqual(),
                        condition.nullAware(),
                        rest == null ? null : rest.mapColumns(shifted)),
                Arrays.stream(join.output()).map(shifted).toArray(),
                join.strategy(),
                join.order(),
                join.flinkChoice());
    }
}

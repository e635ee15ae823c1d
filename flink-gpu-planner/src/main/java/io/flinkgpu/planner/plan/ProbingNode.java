package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.CopiedColumns;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/**
 * A join or a key filter: a node that holds one input in memory and streams the other past it. Its
 * properties are those of the join that it runs as.
 */
@Internal
public sealed interface ProbingNode extends PlanNode permits JoinNode, KeyFilterNode {
    JoinNode asJoin();

    @Override
    default int streamedInput() {
        return asJoin().strategy().probe();
    }

    @Override
    default Requirement requirement(int input) {
        JoinNode join = asJoin();
        JoinStrategy strategy = join.strategy();
        int[] keys = join.condition().keys(input);
        if (input == strategy.probe()) {
            return strategy.broadcast() ? Requirement.NONE : Requirement.groupedBy(keys);
        }
        return Requirement.exchangedTo(
                strategy.broadcast()
                        ? Distribution.BROADCAST
                        : inputLayout(strategy.probe())
                                .distribution()
                                .matching(join.condition().keys(strategy.probe()), keys));
    }

    @Override
    default Layout layout() {
        JoinNode join = asJoin();
        Distribution probed = inputLayout(streamedInput()).distribution();
        return Layout.unordered(
                join.distributionOfPairs(probed).project(join.probeFirst(join.output())));
    }

    @Override
    default boolean canFail() {
        Scalar rest = asJoin().condition().rest();
        return rest != null && rest.canFail();
    }

    @Override
    default CopiedColumns copiedColumns() {
        JoinNode join = asJoin();
        int probeWidth = join.probe().width();
        return canFail() || join.kind().tracksBuildRows()
                ? CopiedColumns.NONE
                : new CopiedColumns(
                        Arrays.stream(join.probeFirst(join.output()))
                                .map(column -> column < probeWidth ? column : -1)
                                .toArray());
    }

    @Override
    default Usage inputUsage(int input, Usage output) {
        JoinNode join = asJoin();
        Scalar rest = join.condition().rest();
        Usage pairs =
                output.beforeCopying(join.output())
                        .and(rest == null ? Usage.SHAPE : rest.usage(Usage.WHOLE));
        return pairs.columns(input * join.left().width(), inputs().get(input).width())
                .and(Usage.ofColumns(join.condition().keys(input)));
    }
}

package io.flinkgpu.planner.logical;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.tools.RelBuilder;

/** Asks the data whether any sort, limit or window of a plan gets two rows with the same keys. */
final class TieSearch {
    private TieSearch() {}

    static boolean findsAny(RelNode root, Predicate<RelNode> hasRows) {
        for (RelNode node : Trees.nodes(root)) {
            for (List<RexNode> keys : keys(node)) {
                RelNode input = node.getInput(0);
                // The input of a correlated subquery cannot run alone.
                if (!RelOptUtil.getVariablesUsed(input).isEmpty()
                        || hasRows.test(firstDuplicate(input, keys))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static List<List<RexNode>> keys(RelNode node) {
        List<List<RexNode>> keys = new ArrayList<>();
        if (node instanceof Sort sort) {
            keys.add(sort.getSortExps());
        } else if (node instanceof Project) {
            node.accept(
                    new RexShuttle() {
                        @Override
                        public RexNode visitOver(RexOver call) {
                            if (AggregateKinds.seesTies(call)) {
                                List<RexNode> own = new ArrayList<>(call.getWindow().partitionKeys);
                                call.getWindow().orderKeys.forEach(key -> own.add(key.getKey()));
                                keys.add(own);
                            }
                            return call;
                        }
                    });
        }
        return keys.stream().distinct().toList();
    }

    private static RelNode firstDuplicate(RelNode input, List<RexNode> keys) {
        RelBuilder builder = RelFactories.LOGICAL_BUILDER.create(input.getCluster(), null);
        builder.push(input).aggregate(builder.groupKey(keys), builder.countStar("count"));
        RexNode count = builder.field(builder.peek().getRowType().getFieldCount() - 1);
        return builder.filter(builder.greaterThan(count, builder.literal(1)))
                .project(count)
                .limit(0, 1)
                .build();
    }
}

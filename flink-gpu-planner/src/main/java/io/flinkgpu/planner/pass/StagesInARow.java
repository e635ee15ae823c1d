package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.PlanNode;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Counts the stages that have to run one after another for a node's rows, once the exchanges are
 * in. Flink takes some milliseconds to start each, however few its rows are.
 */
final class StagesInARow {
    private final Map<PlanNode, Integer> known = new IdentityHashMap<>();

    /** Includes the node's own stage. */
    int upTo(PlanNode node) {
        Integer count = known.get(node);
        if (count == null) {
            count = 1;
            for (int input = 0; input < node.inputs().size(); input++) {
                boolean waits = node instanceof ExchangeNode || node.exchanges(input);
                count = Math.max(count, upTo(node.inputs().get(input)) + (waits ? 1 : 0));
            }
            known.put(node, count);
        }
        return count;
    }
}

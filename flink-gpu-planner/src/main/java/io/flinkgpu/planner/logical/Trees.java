package io.flinkgpu.planner.logical;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.flink.annotation.Internal;

/** Walks a logical plan, including the subqueries that are still inside its expressions. */
@Internal
public final class Trees {
    private Trees() {}

    /** Replaces each node, after its inputs and subqueries. */
    static RelNode transformUp(RelNode node, UnaryOperator<RelNode> change) {
        List<RelNode> inputs =
                node.getInputs().stream().map(input -> transformUp(input, change)).toList();
        RelNode rebuilt =
                inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
        return change.apply(
                rebuilt.accept(
                        new RexShuttle() {
                            @Override
                            public RexNode visitSubQuery(RexSubQuery call) {
                                RexSubQuery visited = (RexSubQuery) super.visitSubQuery(call);
                                RelNode query = transformUp(visited.rel, change);
                                return query == visited.rel ? visited : visited.clone(query);
                            }
                        }));
    }

    /** Every node, after its inputs and subqueries. */
    public static List<RelNode> nodes(RelNode root) {
        List<RelNode> nodes = new ArrayList<>();
        transformUp(
                root,
                node -> {
                    nodes.add(node);
                    return node;
                });
        return nodes;
    }
}

package io.flinkgpu.planner.plan;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** The plan of a statement, or of a set of statements, each of which has one root. */
@Internal
public record Plan(List<PlanNode> roots) {
    public Graph<PlanNode> graph() {
        return new Graph<>(roots, PlanNode::inputs);
    }

    /**
     * Rewrites each node after its inputs. A shared node is rewritten once and stays shared.
     *
     * @param rewrite gets a node over its rewritten inputs, and gives its replacement or the node
     *     itself
     */
    public Plan transformUp(UnaryOperator<PlanNode> rewrite) {
        return rebuild((node, inputs) -> rewrite.apply(over(node, inputs)));
    }

    /**
     * As {@link #transformUp}, for a rewrite that has to look nodes up in this plan's {@link
     * #graph}.
     *
     * @param rewrite gets a node of this plan and its rewritten inputs
     */
    public Plan rebuild(BiFunction<PlanNode, List<PlanNode>, PlanNode> rewrite) {
        return transform(UnaryOperator.identity(), rewrite);
    }

    /**
     * Rewrites each node before its inputs, and then goes on to the inputs of its replacement. The
     * rewrite thus sees the nodes that it has added itself.
     */
    public Plan transformDown(UnaryOperator<PlanNode> rewrite) {
        return transform(rewrite, Plan::over);
    }

    private Plan transform(
            UnaryOperator<PlanNode> before, BiFunction<PlanNode, List<PlanNode>, PlanNode> after) {
        Map<PlanNode, PlanNode> done = new IdentityHashMap<>();
        return new Plan(roots.stream().map(root -> transform(root, before, after, done)).toList());
    }

    private static PlanNode transform(
            PlanNode node,
            UnaryOperator<PlanNode> before,
            BiFunction<PlanNode, List<PlanNode>, PlanNode> after,
            Map<PlanNode, PlanNode> done) {
        PlanNode result = done.get(node);
        if (result == null) {
            PlanNode replaced = before.apply(node);
            List<PlanNode> inputs = new ArrayList<>();
            for (PlanNode input : replaced.inputs()) {
                inputs.add(transform(input, before, after, done));
            }
            result = after.apply(replaced, List.copyOf(inputs));
            done.put(node, result);
        }
        return result;
    }

    /** The node over these inputs: the node itself, if it has them already. */
    public static PlanNode over(PlanNode node, List<PlanNode> inputs) {
        List<PlanNode> own = node.inputs();
        return IntStream.range(0, own.size()).allMatch(i -> own.get(i) == inputs.get(i))
                ? node
                : node.withInputs(inputs);
    }

    /** The node with each input replaced by what a function gives for its number. */
    public static PlanNode mapInputs(PlanNode node, IntFunction<PlanNode> newInput) {
        return over(node, IntStream.range(0, node.inputs().size()).mapToObj(newInput).toList());
    }
}

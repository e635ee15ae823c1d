package io.flinkgpu.planner.logical;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;

/** Finds the columns of a result that show the order of its final {@code ORDER BY}. */
final class FinalOrder {
    private FinalOrder() {}

    static List<Integer> columns(RelNode root) {
        List<Integer> keys = keys(root);
        return keys.contains(-1)
                ? IntStream.range(0, root.getRowType().getFieldCount()).boxed().toList()
                : keys;
    }

    /** The position of each sort key in the node's output, or -1. */
    private static List<Integer> keys(RelNode node) {
        if (node instanceof Sort sort) {
            return sort.getCollation().getKeys();
        } else if (node instanceof Project project && !project.containsOver()) {
            RelNode input = project.getInput();
            return keys(input).stream()
                    .map(
                            key ->
                                    key < 0
                                            ? key
                                            : project.getProjects()
                                                    .indexOf(
                                                            RexInputRef.of(
                                                                    key, input.getRowType())))
                    .toList();
        }
        return List.of();
    }
}

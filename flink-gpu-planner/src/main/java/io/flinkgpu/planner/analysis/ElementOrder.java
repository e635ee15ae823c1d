package io.flinkgpu.planner.analysis;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.rule.CorrelateRule;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Says whether the order of the elements that an aggregate collects can show in a statement. */
final class ElementOrder {
    /** These give the same for any order of their first argument. */
    private static final Set<String> BLIND =
            Set.of("CARDINALITY", "IS NULL", "IS NOT NULL", "ARRAY_CONTAINS");

    /** So do these, unless floats tie, as 0.0 and -0.0 may. */
    private static final Set<String> COMPARING = Set.of("ARRAY_SORT", "ARRAY_MIN", "ARRAY_MAX");

    /** Another order of their arguments only changes the order of their results. */
    private static final Set<String> REORDERED =
            Set.of(
                    "ARRAY_DISTINCT",
                    "ARRAY_REMOVE",
                    "ARRAY_REVERSE",
                    "ARRAY_APPEND",
                    "ARRAY_PREPEND",
                    "ARRAY_CONCAT",
                    "ARRAY_UNION",
                    "ARRAY_EXCEPT",
                    "ARRAY_INTERSECT",
                    "CASE",
                    "COALESCE");

    /** How a value depends on the order. */
    private enum Use {
        NONE,
        IN_ITS_ORDER,
        SHOWS
    }

    private final Graph<RelNode> graph;

    ElementOrder(Graph<RelNode> graph) {
        this.graph = graph;
    }

    /** For the ARRAY_AGG at this index among the calls of either phase. */
    boolean shows(BatchPhysicalGroupAggregateBase aggregate, int call) {
        RelNode last = aggregate;
        while (!(last instanceof BatchPhysicalGroupAggregateBase phase && phase.isFinal())) {
            List<RelNode> next = graph.consumers(last);
            if (next.size() != 1) {
                return true;
            }
            last = next.get(0);
        }
        return showsAfter(
                last, aggregate.grouping().length + aggregate.auxGrouping().length + call);
    }

    /**
     * Why an aggregate has to stay: Flink's multiset has the order of a HashMap, which its text and
     * its UNNEST can show.
     *
     * @param ordered which nodes have to give their rows in Flink's order
     */
    Optional<Reason> fallbackReason(RelNode node, Predicate<RelNode> ordered) {
        boolean shown =
                OrderSensitiveNodes.calls(node)
                                .anyMatch(
                                        call -> call.getAggregation().getKind() == SqlKind.COLLECT)
                        && new Graph<>(List.of(node), graph::consumers)
                                .nodes().stream()
                                        .anyMatch(
                                                later ->
                                                        printsMultiset(later)
                                                                || numbersMultiset(later, ordered));
        return shown
                ? Optional.of(
                        Reason.of(
                                "the statement shows the order in which Flink's COLLECT keeps its values",
                                "do not cast the multiset to text, or unnest it where order counts"))
                : Optional.empty();
    }

    private static boolean printsMultiset(RelNode node) {
        return node instanceof Calc calc
                && calc.getProgram().getExprList().stream()
                        .filter(
                                value ->
                                        value instanceof RexCall call
                                                && call.getOperator().getName().endsWith("CAST"))
                        .anyMatch(
                                cast ->
                                        !hasMultiset(cast)
                                                && hasMultiset(
                                                        ((RexCall) cast).getOperands().get(0)));
    }

    private static boolean numbersMultiset(RelNode node, Predicate<RelNode> ordered) {
        if (!(node instanceof BatchPhysicalCorrelate correlate)) {
            return false;
        }
        CorrelateRule.Invocation invocation = CorrelateRule.Invocation.of(correlate);
        return invocation.call().getOperands().stream().anyMatch(ElementOrder::hasMultiset)
                && (ordered.test(node) || invocation.withOrdinality());
    }

    private static boolean hasMultiset(RexNode value) {
        return LogicalTypeChecks.hasNested(
                FlinkTypeFactory.toLogicalType(value.getType()),
                type -> type.is(LogicalTypeRoot.MULTISET));
    }

    private boolean showsAfter(RelNode node, int column) {
        return graph.consumers(node).isEmpty()
                || graph.consumers(node).stream()
                        .anyMatch(consumer -> showsIn(consumer, node, column));
    }

    private boolean showsIn(RelNode node, RelNode input, int column) {
        if (node instanceof Calc calc) {
            RexProgram program = calc.getProgram();
            List<RexNode> outputs = program.expandList(program.getProjectList());
            return (program.getCondition() != null
                            && use(program.expandLocalRef(program.getCondition()), column)
                                    != Use.NONE)
                    || IntStream.range(0, outputs.size())
                            .anyMatch(
                                    output -> {
                                        Use use = use(outputs.get(output), column);
                                        return use == Use.SHOWS
                                                || (use == Use.IN_ITS_ORDER
                                                        && showsAfter(node, output));
                                    });
        }
        if (node instanceof Join join) {
            int width = join.getLeft().getRowType().getFieldCount();
            return IntStream.range(0, 2)
                    .filter(side -> join.getInput(side) == input)
                    .map(side -> column + side * width)
                    .anyMatch(
                            both ->
                                    use(join.getCondition(), both) != Use.NONE
                                            || (both < join.getRowType().getFieldCount()
                                                    && showsAfter(join, both)));
        }
        boolean passes =
                node instanceof Exchange
                        || node instanceof Union
                        || (node instanceof Sort sort
                                && !sort.getCollation().getKeys().contains(column));
        return !passes || showsAfter(node, column);
    }

    private static Use use(RexNode value, int column) {
        if (!RelOptUtil.InputFinder.bits(value).get(column)) {
            return Use.NONE;
        }
        if (!(value instanceof RexCall call)) {
            return value instanceof RexInputRef ? Use.IN_ITS_ORDER : Use.SHOWS;
        }
        // A user's function is in none of the lists, whatever it is called.
        String name = RowWiseCalls.isUserCode(call) ? "" : call.getOperator().getName();
        Use result = Use.NONE;
        for (int i = 0; i < call.getOperands().size(); i++) {
            RexNode operand = call.getOperands().get(i);
            Use use = use(operand, column);
            if (use == Use.NONE || (use == Use.IN_ITS_ORDER && i == 0 && isBlind(name, operand))) {
                continue;
            }
            // An array may also be an element of another, which then has its order inside.
            if (use == Use.SHOWS
                    || !REORDERED.contains(name)
                    || depth(operand.getType()) != depth(call.getType())) {
                return Use.SHOWS;
            }
            result = Use.IN_ITS_ORDER;
        }
        return result;
    }

    private static boolean isBlind(String function, RexNode array) {
        return BLIND.contains(function)
                || (COMPARING.contains(function)
                        && !LogicalTypeChecks.hasNested(
                                FlinkTypeFactory.toLogicalType(array.getType()),
                                type -> type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)));
    }

    private static int depth(RelDataType type) {
        RelDataType element = type.getComponentType();
        return element == null ? 0 : 1 + depth(element);
    }
}

package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.expression.SafeExpressions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/**
 * A tree of inner, semi and anti joins, taken apart into its inputs and conditions.
 *
 * <p>Expressions number the fields of all inputs in one row, in the order written. A set of inputs
 * is a bit mask of their positions.
 */
final class JoinRegion {
    static final int MOST_INPUTS = Long.SIZE - 1;

    /**
     * An input and the number of its first field. One of type SEMI or ANTI only filters the others,
     * by its condition.
     */
    record Input(RelNode node, int offset, JoinRelType type, RexNode condition) {
        int fieldCount() {
            return node.getRowType().getFieldCount();
        }
    }

    /** A conjunct, and the inputs that were joined by the time Flink would evaluate it. */
    record Condition(RexNode expression, long scope) {}

    /** The two sides of a join as written. */
    record Split(long left, long right) {}

    private final Join root;
    private final RexBuilder rexBuilder;
    private final Predicate<RelNode> indivisible;
    private final List<Input> inputs = new ArrayList<>();
    private final List<Integer> inputOfField = new ArrayList<>();
    private final List<Condition> conditions = new ArrayList<>();
    private final List<Split> keylessJoins = new ArrayList<>();
    private final List<RexNode> outputs;

    /** Takes apart a movable join, down to the nodes that cannot be opened or are to stay whole. */
    JoinRegion(Join root, Predicate<RelNode> indivisible) {
        this.root = root;
        this.rexBuilder = root.getCluster().getRexBuilder();
        this.indivisible = indivisible;
        this.outputs = flatten(root);
    }

    /** Whether the join can trade places with its neighbours. */
    static boolean isMovable(Join join) {
        if (!(join instanceof LogicalJoin)
                || !join.getHints().isEmpty()
                || !join.getVariablesSet().isEmpty()
                || join.getJoinType().isOuterJoin()
                || isLookup(join.getRight())) {
            return false;
        }
        return RelOptUtil.conjunctions(join.getCondition()).stream()
                        .noneMatch(MovableExpressions::isPinned)
                && (join.getJoinType() == JoinRelType.INNER
                        || SafeExpressions.cannotFail(join.getCondition()));
    }

    private static boolean isLookup(RelNode node) {
        return node instanceof Snapshot
                || (node.getInputs().size() == 1 && isLookup(node.getInput(0)));
    }

    private boolean opens(RelNode node) {
        if (node instanceof Project project) {
            return project.getProjects().stream().allMatch(SafeExpressions::cannotFail)
                    && opens(project.getInput())
                    && !indivisible.test(node);
        }
        if (node instanceof Filter filter) {
            return SafeExpressions.cannotFail(filter.getCondition())
                    && RelOptUtil.conjunctions(filter.getCondition()).stream()
                            .noneMatch(MovableExpressions::isPinned)
                    && opens(filter.getInput());
        }
        return node instanceof Join join
                && isMovable(join)
                && (join.equals(root) || !mustSeeAllItsRows(join));
    }

    /**
     * A later join that moved below this one could drop the row on which Flink fails. That is
     * accepted only where the alternative is a cross product, which Flink might never finish.
     */
    private static boolean mustSeeAllItsRows(Join join) {
        return !SafeExpressions.cannotFail(join.getCondition()) && !hasKeylessJoin(join);
    }

    private static boolean hasKeylessJoin(RelNode node) {
        if (node instanceof Join join && join.analyzeCondition().leftKeys.isEmpty()) {
            return true;
        }
        return (node instanceof Join || node instanceof Project || node instanceof Filter)
                && node.getInputs().stream().anyMatch(JoinRegion::hasKeylessJoin);
    }

    /** Returns the node's fields as expressions over the inputs. */
    private List<RexNode> flatten(RelNode node) {
        if (!opens(node)) {
            List<RexNode> fields = nextFields(node);
            addInput(node, JoinRelType.INNER, rexBuilder.makeLiteral(true));
            return fields;
        }
        int first = inputs.size();
        List<RexNode> left = flatten(node.getInput(0));
        if (node instanceof Project project) {
            return project.getProjects().stream()
                    .map(expression -> substitute(expression, left::get))
                    .toList();
        }
        if (node instanceof Filter filter) {
            addConditions(substitute(filter.getCondition(), left::get), first);
            return left;
        }
        Join join = (Join) node;
        List<RexNode> both = new ArrayList<>(left);
        if (join.getJoinType() != JoinRelType.INNER) {
            both.addAll(nextFields(join.getRight()));
            addInput(
                    join.getRight(),
                    join.getJoinType(),
                    substitute(join.getCondition(), both::get));
            return left;
        }
        long leftInputs = inputsFrom(first);
        both.addAll(flatten(join.getRight()));
        addConditions(substitute(join.getCondition(), both::get), first);
        if (join.analyzeCondition().leftKeys.isEmpty()) {
            keylessJoins.add(new Split(leftInputs, inputsFrom(first) & ~leftInputs));
        }
        return both;
    }

    private List<RexNode> nextFields(RelNode node) {
        return node.getRowType().getFieldList().stream()
                .<RexNode>map(
                        field -> new RexInputRef(fieldCount() + field.getIndex(), field.getType()))
                .toList();
    }

    private void addInput(RelNode node, JoinRelType type, RexNode condition) {
        Input input = new Input(node, fieldCount(), type, condition);
        inputOfField.addAll(Collections.nCopies(input.fieldCount(), inputs.size()));
        inputs.add(input);
    }

    private void addConditions(RexNode condition, int firstInput) {
        for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
            for (RexNode factor : Disjunctions.factor(rexBuilder, conjunct)) {
                conditions.add(new Condition(factor, inputsFrom(firstInput)));
            }
        }
    }

    private long inputsFrom(int first) {
        return (1L << inputs.size()) - (1L << first);
    }

    /** Replaces each field that an expression reads. */
    static RexNode substitute(RexNode expression, IntFunction<RexNode> fields) {
        return expression.accept(
                new RexShuttle() {
                    @Override
                    public RexNode visitInputRef(RexInputRef reference) {
                        return fields.apply(reference.getIndex());
                    }
                });
    }

    /** The inputs that an expression reads. */
    long inputsOf(RexNode expression) {
        long set = 0;
        for (int field : RelOptUtil.InputFinder.bits(expression)) {
            set |= 1L << inputOf(field);
        }
        return set;
    }

    int inputOf(int field) {
        return inputOfField.get(field);
    }

    RexInputRef reference(int field) {
        Input input = inputs.get(inputOf(field));
        return new RexInputRef(
                field,
                input.node().getRowType().getFieldList().get(field - input.offset()).getType());
    }

    int fieldCount() {
        return inputOfField.size();
    }

    RexBuilder rexBuilder() {
        return rexBuilder;
    }

    List<Input> inputs() {
        return inputs;
    }

    /** The conjuncts of all inner joins and filters, those of lower nodes first. */
    List<Condition> conditions() {
        return conditions;
    }

    /** The inner joins that have no equality to hash on, as written. */
    List<Split> keylessJoins() {
        return keylessJoins;
    }

    /** The fields of the root. */
    List<RexNode> outputs() {
        return outputs;
    }
}

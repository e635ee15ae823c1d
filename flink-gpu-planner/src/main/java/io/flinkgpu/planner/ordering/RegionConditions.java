package io.flinkgpu.planner.ordering;

import io.flinkgpu.planner.expression.SafeExpressions;
import io.flinkgpu.planner.ordering.JoinRegion.Condition;
import io.flinkgpu.planner.ordering.JoinRegion.Input;
import io.flinkgpu.planner.ordering.search.JoinGraph.KeyClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Sorts the conditions of a {@link JoinRegion} into three kinds: filters on one input, classes of
 * equal fields, and the residual conditions on several inputs.
 */
final class RegionConditions {

    private final JoinRegion region;
    private final List<List<RexNode>> filters = new ArrayList<>();
    private final List<RelNode> nodes = new ArrayList<>();
    private final List<KeyClass> keyClasses = new ArrayList<>();
    private final List<Condition> residuals = new ArrayList<>();

    /** Sorts the conditions, and puts the filters on top of the rewritten inputs. */
    RegionConditions(JoinRegion region, UnaryOperator<RelNode> rewrite) {
        this.region = region;
        region.inputs().forEach(input -> filters.add(new ArrayList<>()));
        List<ImmutableBitSet> equalFields = new ArrayList<>();
        for (Condition condition : region.conditions()) {
            RexNode expression = condition.expression();
            long inputs = region.inputsOf(expression);
            if (Long.bitCount(inputs) < 2) {
                filters.get(inputs == 0 ? 0 : Long.numberOfTrailingZeros(inputs)).add(expression);
            } else if (isFieldEquality(expression)) {
                merge(equalFields, RelOptUtil.InputFinder.bits(expression));
            } else {
                residuals.add(condition);
                addImpliedFilters(expression, inputs);
            }
        }
        equalFields.forEach(this::addKeyClass);
        for (int position = 0; position < region.inputs().size(); position++) {
            Input input = region.inputs().get(position);
            RelNode node = rewrite.apply(input.node());
            RexNode filter = RexUtil.composeConjunction(region.rexBuilder(), filters.get(position));
            nodes.add(
                    filter.isAlwaysTrue()
                            ? node
                            : LogicalFilter.create(node, RexUtil.shift(filter, -input.offset())));
        }
    }

    /**
     * Whether the region fits a bit mask, and no condition that can fail would sink onto one input.
     */
    static boolean accepts(JoinRegion region) {
        return region.inputs().size() <= JoinRegion.MOST_INPUTS
                && region.conditions().stream()
                        .map(Condition::expression)
                        .allMatch(
                                expression ->
                                        SafeExpressions.cannotFail(expression)
                                                || Long.bitCount(region.inputsOf(expression)) > 1);
    }

    private static boolean isFieldEquality(RexNode expression) {
        return expression instanceof RexCall call
                && call.isA(SqlKind.EQUALS)
                && call.getOperands().stream().allMatch(RexInputRef.class::isInstance)
                && MovableExpressions.isExactEquality(call);
    }

    private static void merge(List<ImmutableBitSet> classes, ImmutableBitSet pair) {
        List<ImmutableBitSet> touched = classes.stream().filter(pair::intersects).toList();
        classes.removeAll(touched);
        classes.add(pair.union(ImmutableBitSet.union(touched)));
    }

    private void addKeyClass(ImmutableBitSet equalFields) {
        Map<Integer, Integer> fields = new HashMap<>();
        long inputs = 0;
        for (int field : equalFields) {
            int input = region.inputOf(field);
            inputs |= 1L << input;
            Integer sibling = fields.putIfAbsent(input, field);
            if (sibling != null) {
                filters.get(input).add(equality(sibling, field));
            }
        }
        keyClasses.add(new KeyClass(inputs, fields));
    }

    /** An OR whose branches all filter one input implies a filter on that input. */
    private void addImpliedFilters(RexNode expression, long inputs) {
        for (long rest = inputs; rest != 0; rest &= rest - 1) {
            long input = Long.lowestOneBit(rest);
            int position = Long.numberOfTrailingZeros(input);
            RexNode implied =
                    Disjunctions.implied(
                            region.rexBuilder(),
                            expression,
                            conjunct -> region.inputsOf(conjunct) == input);
            if (!implied.isAlwaysTrue() && !isFilteredOn(region.inputs().get(position), implied)) {
                filters.get(position).add(implied);
            }
        }
    }

    /**
     * Flink draws the same filters out of joins that are near the input; twice would skew
     * estimates.
     */
    private static boolean isFilteredOn(Input input, RexNode condition) {
        return input.node() instanceof Filter filter
                && RelOptUtil.InputFinder.bits(filter.getCondition())
                        .shift(input.offset())
                        .contains(RelOptUtil.InputFinder.bits(condition));
    }

    RexNode equality(int firstField, int secondField) {
        return region.rexBuilder()
                .makeCall(
                        SqlStdOperatorTable.EQUALS,
                        region.reference(firstField),
                        region.reference(secondField));
    }

    /** The kind of join that takes the set as its right side. */
    JoinRelType joinType(long right) {
        return Long.bitCount(right) == 1
                ? region.inputs().get(Long.numberOfTrailingZeros(right)).type()
                : JoinRelType.INNER;
    }

    JoinRegion region() {
        return region;
    }

    /** The inputs, each under the filters that concern it alone. */
    List<RelNode> nodes() {
        return nodes;
    }

    List<KeyClass> keyClasses() {
        return keyClasses;
    }

    List<Condition> residuals() {
        return residuals;
    }
}

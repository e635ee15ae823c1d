package io.flinkgpu.planner.logical;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;

/**
 * Computes the sums, means and variances of floats as doubles, and rounds them to about nine
 * digits. They then come out the same whatever the order of the additions, and so does everything
 * that is computed from them.
 *
 * <p>The digits are counted on the sum of the absolute values. Otherwise a sum whose terms cancel
 * would keep its error: 0.1 + 0.2 - 0.3 is 5.6e-17 in one order and 2.8e-17 in another.
 */
final class FloatSumRounding {
    /**
     * The step is the power of two at or below this share of the magnitude, which leaves 30 bits.
     * It is no power of two itself, so that round magnitudes such as 1 are not on the edge between
     * two steps.
     */
    private static final double STEP_SHARE = 1.0987e-9;

    private final RexBuilder rex;

    /** The projections that round the results of a {@code GROUP BY TUMBLE} or the like. */
    private final Set<RelNode> overGroupWindows = new HashSet<>();

    private FloatSumRounding(RexBuilder rex) {
        this.rex = rex;
    }

    static RelNode apply(RelNode root) {
        FloatSumRounding rounding = new FloatSumRounding(root.getCluster().getRexBuilder());
        return Trees.transformUp(root, node -> rounding.besideGroupWindow(rounding.ofNode(node)));
    }

    private RelNode ofNode(RelNode node) {
        if (node instanceof Aggregate aggregate
                && aggregate.getAggCallList().stream().anyMatch(FloatSumRounding::addsFloats)) {
            return ofAggregate(aggregate);
        } else if (node instanceof Project) {
            return node.accept(
                    new RexShuttle() {
                        @Override
                        public RexNode visitOver(RexOver call) {
                            return AggregateKinds.addsFloats(call.getAggOperator(), call.getType())
                                    ? ofWindow(call)
                                    : call;
                        }
                    });
        }
        return node;
    }

    /**
     * Flink finds {@code TUMBLE_START} and the like only in a projection or HAVING just above their
     * aggregate, so the rounding has to move into those.
     */
    private RelNode besideGroupWindow(RelNode node) {
        if (node.getInputs().size() != 1 || !overGroupWindows.contains(node.getInput(0))) {
            return node;
        }
        Project rounding = (Project) node.getInput(0);
        if (node instanceof Filter having) {
            RelNode filtered =
                    having.copy(
                            having.getTraitSet(),
                            rounding.getInput(),
                            RelOptUtil.pushPastProject(having.getCondition(), rounding));
            RelNode moved = rounding.copy(rounding.getTraitSet(), List.of(filtered));
            overGroupWindows.add(moved);
            return moved;
        }
        return node instanceof Project select
                ? select.copy(
                        select.getTraitSet(),
                        rounding.getInput(),
                        RelOptUtil.pushPastProject(select.getProjects(), rounding),
                        select.getRowType())
                : node;
    }

    private static boolean addsFloats(AggregateCall call) {
        return AggregateKinds.addsFloats(call.getAggregation(), call.getType());
    }

    private RelNode ofAggregate(Aggregate aggregate) {
        RelNode input = aggregate.getInput();
        // Flink looks for a group window's call in the projection just below the aggregate.
        RelNode source = input instanceof Project project ? project.getInput() : input;
        List<RexNode> arguments =
                new ArrayList<>(
                        input instanceof Project project
                                ? project.getProjects()
                                : rex.identityProjects(input.getRowType()));
        List<AggregateCall> calls = new ArrayList<>(aggregate.getAggCallList());
        List<RexNode> results = new ArrayList<>(rex.identityProjects(aggregate.getRowType()));
        int keys = aggregate.getGroupCount();
        for (int i = 0; i < aggregate.getAggCallList().size(); i++) {
            AggregateCall call = calls.get(i);
            if (addsFloats(call)) {
                RelDataType type = doubleLike(call.getType());
                RexNode term = widen(arguments.get(call.getArgList().get(0)));
                calls.set(i, withArgument(call, type, arguments.size()));
                arguments.add(term);
                RexNode value = new RexInputRef(keys + i, type);
                RexNode magnitude = value;
                if (AggregateKinds.isSumOrMean(call.getAggregation())) {
                    magnitude = new RexInputRef(keys + calls.size(), type);
                    calls.add(withArgument(call, type, arguments.size()));
                    arguments.add(call(FlinkSqlOperatorTable.ABS, term));
                }
                results.set(keys + i, round(value, magnitude, call.getType()));
            }
        }
        RelNode widened =
                aggregate.copy(
                        aggregate.getTraitSet(),
                        LogicalProject.create(
                                source,
                                List.of(),
                                arguments,
                                (List<String>) null,
                                input instanceof Project ? input.getVariablesSet() : Set.of()),
                        aggregate.getGroupSet(),
                        aggregate.getGroupSets(),
                        calls);
        RelNode rounded =
                LogicalProject.create(
                        widened, List.of(), results, aggregate.getRowType(), Set.of());
        if (arguments.stream()
                .anyMatch(key -> key instanceof RexCall call && call.getOperator().isGroup())) {
            overGroupWindows.add(rounded);
        }
        return rounded;
    }

    /** The factories that replace this one are not in every supported Flink. */
    private static AggregateCall withArgument(AggregateCall call, RelDataType type, int argument) {
        return AggregateCall.create(
                call.getAggregation(),
                call.isDistinct(),
                false,
                call.ignoreNulls(),
                List.of(argument),
                call.filterArg,
                RelCollations.EMPTY,
                type,
                null);
    }

    private RexNode ofWindow(RexOver call) {
        RexNode term = widen(call.getOperands().get(0));
        RexNode value = withArgument(call, term);
        return round(
                value,
                AggregateKinds.isSumOrMean(call.getAggOperator())
                        ? withArgument(call, call(FlinkSqlOperatorTable.ABS, term))
                        : value,
                call.getType());
    }

    private RexNode withArgument(RexOver call, RexNode argument) {
        return Windows.call(
                rex,
                call,
                call.getAggOperator(),
                doubleLike(call.getType()),
                List.of(argument),
                call.getWindow().orderKeys);
    }

    /** Zero, NaN and the infinities have no step, and stay as they are. */
    private RexNode round(RexNode value, RexNode magnitude, RelDataType type) {
        RexNode share = call(FlinkSqlOperatorTable.MULTIPLY, magnitude, number(STEP_SHARE));
        RexNode step =
                call(
                        FlinkSqlOperatorTable.POWER,
                        number(2),
                        call(FlinkSqlOperatorTable.FLOOR, call(FlinkSqlOperatorTable.LOG2, share)));
        RexNode steps =
                call(
                        FlinkSqlOperatorTable.FLOOR,
                        call(
                                FlinkSqlOperatorTable.PLUS,
                                call(FlinkSqlOperatorTable.DIVIDE, value, step),
                                number(0.5)));
        RexNode hasStep =
                call(
                        FlinkSqlOperatorTable.AND,
                        call(FlinkSqlOperatorTable.GREATER_THAN, share, number(0)),
                        call(FlinkSqlOperatorTable.LESS_THAN, share, magnitude));
        return rex.makeAbstractCast(
                type,
                call(
                        FlinkSqlOperatorTable.CASE,
                        hasStep,
                        call(FlinkSqlOperatorTable.MULTIPLY, steps, step),
                        value));
    }

    private RexNode widen(RexNode term) {
        return rex.ensureType(doubleLike(term.getType()), term, false);
    }

    private RelDataType doubleLike(RelDataType type) {
        RelDataTypeFactory types = rex.getTypeFactory();
        return types.createTypeWithNullability(
                types.createSqlType(SqlTypeName.DOUBLE), type.isNullable());
    }

    private RexNode number(double value) {
        return rex.makeApproxLiteral(BigDecimal.valueOf(value));
    }

    private RexNode call(SqlOperator operator, RexNode... operands) {
        return rex.makeCall(operator, operands);
    }
}

package io.flinkgpu.planner.rule.join;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.RexScalar;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.exec.spec.JoinSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalJoinBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalNestedLoopJoin;
import org.apache.flink.table.types.logical.LogicalType;

/** Splits the condition of one of Flink's joins into keys to hash and the rest. */
final class JoinConditions {
    private JoinConditions() {}

    static JoinCondition of(BatchPhysicalJoinBase join) {
        JoinSpec spec = join.joinSpec();
        int[] leftKeys = spec.getLeftKeys();
        int[] rightKeys = spec.getRightKeys();
        if (join instanceof BatchPhysicalNestedLoopJoin
                && (leftKeys.length == 0
                        || !canHash(join, leftKeys, rightKeys)
                        || TypeChecks.equalsDiffersFromHash(
                                ColumnTypes.of(join.getLeft()), leftKeys))) {
            RexNode whole = join.getCondition().isAlwaysTrue() ? null : join.getCondition();
            return notIn(join)
                    .orElse(
                            new JoinCondition(
                                    new int[0],
                                    new int[0],
                                    false,
                                    false,
                                    RexScalar.ofNullable(whole)));
        }
        RexBuilder rex = join.getCluster().getRexBuilder();
        boolean[] dropsNulls = spec.getFilterNulls();
        boolean nullsEqual = IntStream.range(0, leftKeys.length).anyMatch(i -> !dropsNulls[i]);
        // A hash table treats all NULL keys alike, so a plain = beside a null-safe one is a filter.
        List<RexNode> rest = new ArrayList<>();
        for (int i = 0; nullsEqual && i < leftKeys.length; i++) {
            if (dropsNulls[i]) {
                rest.add(
                        rex.makeCall(
                                FlinkSqlOperatorTable.IS_NOT_NULL,
                                rex.makeInputRef(join.getLeft(), leftKeys[i])));
            }
        }
        spec.getNonEquiCondition().ifPresent(rest::add);
        return new JoinCondition(
                leftKeys,
                rightKeys,
                nullsEqual,
                false,
                RexScalar.ofNullable(RexUtil.composeConjunction(rex, rest, true)));
    }

    static boolean canHash(Join join, int[] leftKeys, int[] rightKeys) {
        List<LogicalType> left = ColumnTypes.of(join.getLeft());
        List<LogicalType> right = ColumnTypes.of(join.getRight());
        return IntStream.range(0, leftKeys.length)
                .allMatch(
                        i ->
                                TypeChecks.storedAlike(
                                        left.get(leftKeys[i]), right.get(rightKeys[i])));
    }

    /**
     * Recognizes {@code a = b OR a IS NULL OR b IS NULL}; a side that cannot be NULL has no test.
     */
    private static Optional<JoinCondition> notIn(Join join) {
        List<RexNode> terms = RelOptUtil.disjunctions(join.getCondition());
        List<RexNode> equalities = terms.stream().filter(term -> term.isA(SqlKind.EQUALS)).toList();
        if (join.getJoinType() != JoinRelType.ANTI || equalities.size() != 1) {
            return Optional.empty();
        }
        List<RexNode> sides = ((RexCall) equalities.get(0)).getOperands();
        Set<RexNode> tested =
                terms.stream()
                        .filter(term -> term.isA(SqlKind.IS_NULL))
                        .map(term -> ((RexCall) term).getOperands().get(0))
                        .collect(Collectors.toSet());
        int[] columns = Columns.readBy(sides);
        int leftWidth = join.getLeft().getRowType().getFieldCount();
        boolean matches =
                tested.size() == terms.size() - 1
                        && sides.containsAll(tested)
                        && sides.stream()
                                .allMatch(
                                        side ->
                                                side instanceof RexInputRef
                                                        && (tested.contains(side)
                                                                || !side.getType().isNullable()))
                        && columns.length == 2
                        && columns[0] < leftWidth
                        && columns[1] >= leftWidth;
        if (!matches) {
            return Optional.empty();
        }
        int[] leftKey = {columns[0]};
        int[] rightKey = {columns[1] - leftWidth};
        boolean hashable =
                canHash(join, leftKey, rightKey)
                        && !TypeChecks.equalsDiffersFromHash(
                                ColumnTypes.of(join.getLeft()), leftKey);
        return hashable
                ? Optional.of(new JoinCondition(leftKey, rightKey, true, true, null))
                : Optional.empty();
    }
}

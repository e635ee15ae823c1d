package io.flinkgpu.planner.rule;

import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Builds the expressions that rules add to a query. Nothing is simplified, and every type is
 * nullable.
 */
final class Terms {
    private final RexBuilder rex;
    private final FlinkTypeFactory types;

    Terms(RelNode node) {
        this.rex = node.getCluster().getRexBuilder();
        this.types = (FlinkTypeFactory) rex.getTypeFactory();
    }

    RelDataType type(LogicalType type) {
        return types.createFieldTypeFromLogicalType(type.copy(true));
    }

    RexNode column(int index, LogicalType type) {
        return rex.makeInputRef(type(type), index);
    }

    RexNode bigint(long value) {
        return rex.makeBigintLiteral(BigDecimal.valueOf(value));
    }

    RexNode real(double value) {
        return rex.makeApproxLiteral(BigDecimal.valueOf(value), type(new DoubleType()));
    }

    RexNode call(SqlOperator operator, RexNode... operands) {
        return rex.makeCall(operator, operands);
    }

    RexNode call(LogicalType type, SqlOperator operator, RexNode... operands) {
        return rex.makeCall(type(type), operator, List.of(operands));
    }

    RexNode cast(RexNode value, LogicalType type) {
        return call(type, FlinkSqlOperatorTable.CAST, value);
    }

    RexNode plus(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.PLUS, left, right);
    }

    RexNode minus(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.MINUS, left, right);
    }

    RexNode times(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.MULTIPLY, left, right);
    }

    RexNode divide(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.DIVIDE, left, right);
    }

    RexNode remainder(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.MOD, left, right);
    }

    /** For operands of one type. */
    private RexNode arithmetic(SqlOperator operator, RexNode left, RexNode right) {
        return call(typeOf(left), operator, left, right);
    }

    RexNode equal(RexNode left, RexNode right) {
        return call(FlinkSqlOperatorTable.EQUALS, left, right);
    }

    RexNode greater(RexNode left, RexNode right) {
        return call(FlinkSqlOperatorTable.GREATER_THAN, left, right);
    }

    /** TRUE if there are no conditions. */
    RexNode all(List<RexNode> conditions) {
        return RexUtil.composeConjunction(rex, conditions);
    }

    /** Has the type of the first branch. */
    RexNode choose(RexNode condition, RexNode then, RexNode otherwise) {
        return call(typeOf(then), FlinkSqlOperatorTable.CASE, condition, then, otherwise);
    }

    /** The value where the condition is TRUE, and NULL elsewhere. */
    RexNode onlyIf(RexNode condition, RexNode value) {
        return choose(condition, value, rex.makeNullLiteral(type(typeOf(value))));
    }

    static LogicalType typeOf(RexNode value) {
        return FlinkTypeFactory.toLogicalType(value.getType());
    }
}

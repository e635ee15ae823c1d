package io.flinkgpu.planner.expression;

import io.flinkgpu.planner.plan.spec.Scalar;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;

/**
 * Builds the Calcite expressions that rules and steps add to a query, such as the division of an
 * AVG. Nothing is simplified, and the types that it is given become nullable.
 */
@Internal
public final class RexFactory {
    private final RexBuilder rex;
    private final FlinkTypeFactory types;

    public RexFactory(RelNode node) {
        this.rex = node.getCluster().getRexBuilder();
        this.types = (FlinkTypeFactory) rex.getTypeFactory();
    }

    private RelDataType type(LogicalType type) {
        return types.createFieldTypeFromLogicalType(type.copy(true));
    }

    public RexNode column(int index, LogicalType type) {
        return rex.makeInputRef(type(type), index);
    }

    public RexNode bigint(long value) {
        return rex.makeBigintLiteral(BigDecimal.valueOf(value));
    }

    public RexNode real(double value) {
        return rex.makeApproxLiteral(BigDecimal.valueOf(value), type(new DoubleType()));
    }

    public RexNode call(SqlOperator operator, RexNode... operands) {
        return rex.makeCall(operator, operands);
    }

    public RexNode call(LogicalType type, SqlOperator operator, RexNode... operands) {
        return rex.makeCall(type(type), operator, List.of(operands));
    }

    public RexNode cast(RexNode value, LogicalType type) {
        return call(type, FlinkSqlOperatorTable.CAST, value);
    }

    public RexNode plus(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.PLUS, left, right);
    }

    public RexNode minus(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.MINUS, left, right);
    }

    public RexNode times(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.MULTIPLY, left, right);
    }

    public RexNode divide(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.DIVIDE, left, right);
    }

    public RexNode remainder(RexNode left, RexNode right) {
        return arithmetic(FlinkSqlOperatorTable.MOD, left, right);
    }

    /** For operands of one type. */
    private RexNode arithmetic(SqlOperator operator, RexNode left, RexNode right) {
        return call(typeOf(left), operator, left, right);
    }

    public RexNode equal(RexNode left, RexNode right) {
        return call(FlinkSqlOperatorTable.EQUALS, left, right);
    }

    public RexNode greater(RexNode left, RexNode right) {
        return call(FlinkSqlOperatorTable.GREATER_THAN, left, right);
    }

    /** TRUE if there are no conditions. */
    public RexNode all(List<RexNode> conditions) {
        return RexUtil.composeConjunction(rex, conditions);
    }

    /** Has the type of the first branch. */
    public RexNode choose(RexNode condition, RexNode then, RexNode otherwise) {
        return call(typeOf(then), FlinkSqlOperatorTable.CASE, condition, then, otherwise);
    }

    /** The value where the condition is TRUE, and NULL elsewhere. */
    public RexNode onlyIf(RexNode condition, RexNode value) {
        return choose(condition, value, rex.makeNullLiteral(type(typeOf(value))));
    }

    public static LogicalType typeOf(RexNode value) {
        return FlinkTypeFactory.toLogicalType(value.getType());
    }

    /** The expression in Calcite's form. A column keeps its type as it is. */
    public RexNode of(Scalar scalar) {
        return scalar instanceof RexScalar wrapped
                ? wrapped.node()
                : rex.makeInputRef(
                        types.createFieldTypeFromLogicalType(scalar.type()), scalar.copiedColumn());
    }

    RexNode field(RexNode row, int index) {
        return rex.makeFieldAccess(row, index);
    }

    /** The milliseconds of a TIMESTAMP since 1970, as a BIGINT. */
    public RexNode milliseconds(RexNode timestamp) {
        return call(new BigIntType(), FlinkSqlOperatorTable.REINTERPRET, timestamp);
    }

    /** The TIMESTAMP(3) of so many milliseconds since 1970. */
    public RexNode timestamp(RexNode milliseconds) {
        return call(new TimestampType(3), FlinkSqlOperatorTable.REINTERPRET, milliseconds);
    }
}

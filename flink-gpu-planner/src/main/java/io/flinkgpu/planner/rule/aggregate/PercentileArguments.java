package io.flinkgpu.planner.rule.aggregate;

import io.flinkgpu.planner.expression.RexFactory;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.DecimalDataUtils;
import org.apache.flink.table.planner.plan.nodes.calcite.Expand;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.runtimefilter.BatchPhysicalRuntimeFilter;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Finds the constant percentages that PERCENTILE is called with. Flink passes an aggregate only
 * columns, so the constants are in some node below it.
 */
final class PercentileArguments {
    private PercentileArguments() {}

    /**
     * Empty unless every row has the same valid ones.
     *
     * @param rows the input of the aggregate's first phase
     */
    static Optional<List<Double>> of(AggregateCall call, RelNode rows) {
        return ofColumn(rows, call.getArgList().get(1))
                .filter(
                        all ->
                                !all.isEmpty()
                                        && all.stream().allMatch(one -> one >= 0 && one <= 1));
    }

    /** The number or numbers that a column has wherever it is not NULL. */
    static Optional<List<Double>> ofColumn(RelNode node, int column) {
        if (node instanceof Calc calc) {
            RexProgram program = calc.getProgram();
            return of(program.expandLocalRef(program.getProjectList().get(column)), calc);
        }
        if (node instanceof Expand expand) {
            // A copy that blanks the column is for other functions, and this one filters it out.
            return same(
                    expand.projects().stream()
                            .map(copy -> copy.get(column))
                            .filter(value -> !RexUtil.isNullLiteral(value, true))
                            .map(value -> of(value, expand)));
        }
        if (node instanceof Values values) {
            return same(values.getTuples().stream().map(row -> of(row.get(column), values)));
        }
        if (node instanceof Exchange || node instanceof Sort || node instanceof Union) {
            return same(node.getInputs().stream().map(input -> ofColumn(input, column)));
        }
        if (node instanceof BatchPhysicalRuntimeFilter) {
            return ofColumn(node.getInput(1), column);
        }
        if (node instanceof Join join) {
            int width = join.getLeft().getRowType().getFieldCount();
            return column < width
                    ? ofColumn(join.getLeft(), column)
                    : ofColumn(join.getRight(), column - width);
        }
        if (node instanceof BatchPhysicalGroupAggregateBase aggregate) {
            int[] kept =
                    IntStream.concat(
                                    IntStream.of(aggregate.grouping()),
                                    IntStream.of(aggregate.auxGrouping()))
                            .toArray();
            return column < kept.length
                    ? ofColumn(node.getInput(0), kept[column])
                    : Optional.empty();
        }
        return Optional.empty();
    }

    private static Optional<List<Double>> same(Stream<Optional<List<Double>>> candidates) {
        List<Optional<List<Double>>> distinct = candidates.distinct().toList();
        return distinct.size() == 1 ? distinct.get(0) : Optional.empty();
    }

    private static Optional<List<Double>> of(RexNode value, RelNode node) {
        if (value instanceof RexInputRef column) {
            return ofColumn(node.getInput(0), column.getIndex());
        }
        if (value instanceof RexLiteral literal) {
            return number(literal, RexFactory.typeOf(literal)).map(List::of);
        }
        if (!(value instanceof RexCall call)) {
            return Optional.empty();
        }
        LogicalType type = RexFactory.typeOf(call);
        LogicalType element = type instanceof ArrayType array ? array.getElementType() : type;
        if (call.isA(SqlKind.CAST) && element.is(LogicalTypeRoot.DOUBLE)) {
            return of(call.getOperands().get(0), node);
        }
        List<Double> numbers =
                call.getOperands().stream()
                        .filter(RexLiteral.class::isInstance)
                        .flatMap(operand -> number((RexLiteral) operand, element).stream())
                        .toList();
        return call.isA(SqlKind.ARRAY_VALUE_CONSTRUCTOR)
                        && numbers.size() == call.getOperands().size()
                ? Optional.of(numbers)
                : Optional.empty();
    }

    /** The double that Flink makes of a literal that it holds in the given type. */
    private static Optional<Double> number(RexLiteral literal, LogicalType type) {
        if (!(literal.getValue() instanceof BigDecimal number)) {
            return Optional.empty();
        }
        if (type instanceof DecimalType decimal) {
            return Optional.ofNullable(
                            DecimalData.fromBigDecimal(
                                    number, decimal.getPrecision(), decimal.getScale()))
                    .map(DecimalDataUtils::doubleValue);
        }
        boolean single =
                type.is(LogicalTypeRoot.FLOAT)
                        || RexFactory.typeOf(literal).is(LogicalTypeRoot.FLOAT);
        return Optional.of(single ? (double) number.floatValue() : number.doubleValue());
    }
}

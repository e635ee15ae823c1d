package io.flinkgpu.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.compat.planner.SearchArguments;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.scan.FileTables;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.apache.flink.annotation.Internal;

/**
 * Finds comparisons whose result depends on how Flink happens to hold a text. It compares two Java
 * strings by UTF-16 units, and anything else by UTF-8 bytes. The two orders differ for a character
 * past U+FFFF against one from U+E000 to U+FFFF. So {@code '～' < '😀'} is false for a text that was
 * just read from JSON, and true once that text has passed an exchange.
 */
@Internal
public final class AmbiguousTextOrder {
    private static final Set<String> ORDERINGS =
            Set.of("<", "<=", ">", ">=", "SEARCH", "GREATEST", "LEAST");

    private static final Set<SqlKind> KEEPING_BYTES =
            Set.of(
                    SqlKind.AND,
                    SqlKind.OR,
                    SqlKind.NOT,
                    SqlKind.EQUALS,
                    SqlKind.NOT_EQUALS,
                    SqlKind.IS_NULL,
                    SqlKind.IS_NOT_NULL);

    private AmbiguousTextOrder() {}

    /**
     * Whether the node orders what may be a Java string against a literal with such a character.
     */
    public static boolean showsIn(RelNode node) {
        List<RexNode> expressions =
                node instanceof Calc calc
                        ? expressions(calc.getProgram())
                        : node instanceof Join join ? List.of(join.getCondition()) : List.of();
        ImmutableBitSet bytes = columnsHeldAsBytes(node, expressions);
        return RowWiseCalls.calls(expressions)
                .filter(AmbiguousTextOrder::isOrdering)
                .filter(call -> !comparesOneOf(bytes, call))
                .flatMap(call -> call.getOperands().stream())
                .flatMap(AmbiguousTextOrder::bounds)
                .anyMatch(
                        bound ->
                                bound instanceof NlsString text
                                        && text.getValue()
                                                .chars()
                                                .anyMatch(unit -> unit >= Character.MIN_SURROGATE));
    }

    /**
     * Parquet and ORC give bytes. A function that is passed such a value may decode it, and the
     * value then keeps the Java string.
     */
    private static ImmutableBitSet columnsHeldAsBytes(RelNode node, List<RexNode> expressions) {
        if (!(node instanceof Calc calc) || !FileTables.isColumnar(calc.getInput())) {
            return ImmutableBitSet.of();
        }
        return RowWiseCalls.calls(expressions)
                .filter(call -> !isOrdering(call) && !call.isA(KEEPING_BYTES))
                .map(RelOptUtil.InputFinder::bits)
                .reduce(
                        ImmutableBitSet.range(calc.getInput().getRowType().getFieldCount()),
                        ImmutableBitSet::except);
    }

    private static boolean isOrdering(RexCall call) {
        return ORDERINGS.contains(call.getOperator().getName());
    }

    private static boolean comparesOneOf(ImmutableBitSet columns, RexCall call) {
        return call.getOperands().size() == 2
                && call.getOperands().stream()
                        .anyMatch(
                                operand ->
                                        operand instanceof RexInputRef column
                                                && columns.get(column.getIndex()));
    }

    private static List<RexNode> expressions(RexProgram program) {
        return Stream.concat(
                        program.getProjectList().stream(),
                        Stream.ofNullable(program.getCondition()))
                .map(program::expandLocalRef)
                .toList();
    }

    private static Stream<Object> bounds(RexNode operand) {
        if (!(operand instanceof RexLiteral literal) || literal.isNull()) {
            return Stream.empty();
        }
        if (!(literal.getValue() instanceof Sarg<?> sarg)) {
            return Stream.of(requireNonNull(literal.getValue()));
        }
        return sarg.isPoints() || sarg.isComplementedPoints()
                ? Stream.empty()
                : SearchArguments.ranges(sarg).stream()
                        .flatMap(
                                range ->
                                        Stream.concat(
                                                Stream.ofNullable(range.lower()),
                                                Stream.ofNullable(range.upper())));
    }
}

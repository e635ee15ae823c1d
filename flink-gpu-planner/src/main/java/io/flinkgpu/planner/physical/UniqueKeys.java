package io.flinkgpu.planner.physical;

import io.flinkgpu.compat.planner.OverSpecs;
import io.flinkgpu.planner.scan.FileTables;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.logical.HoppingWindowSpec;
import org.apache.flink.table.planner.plan.logical.TumblingWindowSpec;
import org.apache.flink.table.planner.plan.logical.WindowSpec;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowTableFunction;

/** Tells where a node of Flink's plan gives each value of some columns at most once. */
@Internal
public final class UniqueKeys {
    private UniqueKeys() {}

    public static boolean hold(RelNode node, ImmutableBitSet keys) {
        if (keys.isEmpty()) {
            return false;
        }
        if (node instanceof Exchange || node instanceof Sort) {
            return hold(node.getInput(0), keys);
        }
        if (node instanceof Calc calc) {
            ImmutableBitSet copied = inputColumns(calc, keys);
            if (deduplicated(calc).filter(copied::contains).isPresent()
                    || hold(calc.getInput(), copied)) {
                return true;
            }
        }
        if (node instanceof BatchPhysicalGroupAggregateBase aggregate && aggregate.isFinal()) {
            return IntStream.range(0, aggregate.grouping().length)
                    .allMatch(
                            column ->
                                    keys.get(column)
                                            || keys.asList().stream()
                                                    .anyMatch(
                                                            key ->
                                                                    givesWindowsEnd(
                                                                            node, key, column)));
        }
        return !trustsDeclaredKey(node)
                && Boolean.TRUE.equals(
                        node.getCluster().getMetadataQuery().areColumnsUnique(node, keys));
    }

    /** Nothing enforces the primary key of a table of files, and a change log repeats its keys. */
    private static boolean trustsDeclaredKey(RelNode node) {
        return FileTables.declaresKey(node)
                || !(node instanceof BatchPhysicalGroupAggregateBase)
                        && node.getInputs().stream().anyMatch(UniqueKeys::trustsDeclaredKey);
    }

    /** Whether two columns hold the start and the end of a window whose length is fixed. */
    private static boolean givesWindowsEnd(RelNode node, int start, int end) {
        if (node instanceof BatchPhysicalWindowTableFunction function) {
            WindowSpec window = function.windowing().getWindow();
            int width = function.getInput().getRowType().getFieldCount();
            return (window instanceof TumblingWindowSpec || window instanceof HoppingWindowSpec)
                    && start == width
                    && end > width;
        }
        int[] sources =
                IntStream.of(start, end).map(column -> copiedColumn(node, column)).toArray();
        return sources[0] >= 0
                && sources[1] >= 0
                && givesWindowsEnd(node.getInput(0), sources[0], sources[1]);
    }

    /** The input columns that some of a calc's outputs copy. */
    public static ImmutableBitSet inputColumns(Calc calc, ImmutableBitSet outputs) {
        return ImmutableBitSet.of(
                outputs.asList().stream()
                        .map(output -> copiedColumn(calc, output))
                        .filter(column -> column >= 0)
                        .toList());
    }

    /** The column of the only input that an output copies, or -1. */
    private static int copiedColumn(RelNode node, int output) {
        if (node instanceof Calc calc) {
            RexNode value =
                    calc.getProgram()
                            .expandLocalRef(calc.getProgram().getProjectList().get(output));
            RexNode uncast =
                    RexUtil.isLosslessCast(value) ? ((RexCall) value).getOperands().get(0) : value;
            return uncast instanceof RexInputRef column ? column.getIndex() : -1;
        }
        if (node instanceof BatchPhysicalGroupAggregateBase aggregate) {
            return output < aggregate.grouping().length ? aggregate.grouping()[output] : -1;
        }
        return node instanceof Exchange || node instanceof Sort ? output : -1;
    }

    /**
     * The partition's columns in the calc's input, if the calc filters on {@code ROW_NUMBER() OVER
     * (PARTITION BY ...) = 1}. Flink's batch planner does not know that this leaves one row of
     * each.
     */
    private static Optional<ImmutableBitSet> deduplicated(Calc calc) {
        RexProgram program = calc.getProgram();
        if (program.getCondition() == null
                || !(calc.getInput() instanceof BatchPhysicalOverAggregate over)) {
            return Optional.empty();
        }
        OverSpec spec = OverSpecs.of(over);
        List<AggregateCall> calls =
                spec.getGroups().stream().flatMap(group -> group.getAggCalls().stream()).toList();
        int width = over.getInput().getRowType().getFieldCount();
        boolean keepsFirstRow =
                RelOptUtil.conjunctions(program.expandLocalRef(program.getCondition())).stream()
                        .mapToInt(UniqueKeys::columnUpToOne)
                        .anyMatch(
                                column ->
                                        column >= width
                                                && calls.get(column - width)
                                                                .getAggregation()
                                                                .getKind()
                                                        == SqlKind.ROW_NUMBER);
        return keepsFirstRow
                ? Optional.of(ImmutableBitSet.of(over.partitionKeyIndices()))
                : Optional.empty();
    }

    /** The column of {@code column = 1} or {@code column <= 1}, and otherwise -1. */
    private static int columnUpToOne(RexNode term) {
        if (!term.isA(List.of(SqlKind.EQUALS, SqlKind.LESS_THAN_OR_EQUAL))) {
            return -1;
        }
        List<RexNode> sides = ((RexCall) term).getOperands();
        return sides.get(0) instanceof RexInputRef column
                        && sides.get(1) instanceof RexLiteral bound
                        && bound.getValue() instanceof Number value
                        && value.doubleValue() == 1
                ? column.getIndex()
                : -1;
    }
}

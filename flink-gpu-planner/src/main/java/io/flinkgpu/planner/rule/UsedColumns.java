package io.flinkgpu.planner.rule;

import io.flinkgpu.compat.planner.OverSpecs;
import io.flinkgpu.planner.node.FlinkTraits;
import io.flinkgpu.planner.scan.Usage;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalRank;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowTableFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Finds how much of each node's columns the statement looks at, so that scans read no more. Flink
 * prunes no field of a nested column of files, and no column below UNNEST or a table function.
 *
 * <p>The plan keeps its types, and what is not read is NULL. Such NULLs never reach one of Flink's
 * operators, since those count as looking at everything.
 */
@Internal
public final class UsedColumns {
    private final Conversion plan;
    private final Map<RelNode, Usage> outputs = new IdentityHashMap<>();

    public UsedColumns(Conversion plan) {
        this.plan = plan;
    }

    /** That of a node's rows, whose parts are its columns. */
    public Usage of(RelNode node) {
        Usage usage = outputs.get(node);
        if (usage == null) {
            usage =
                    plan.consumers(node).isEmpty()
                            ? Usage.WHOLE
                            : whole(FlinkTraits.collation(node).getKeys());
            for (RelNode consumer : plan.consumers(node)) {
                usage = usage.and(plan.isConverted(consumer) ? by(consumer, node) : Usage.WHOLE);
            }
            outputs.put(node, usage);
        }
        return usage;
    }

    private Usage by(RelNode consumer, RelNode input) {
        Usage inputs = ofInputs(consumer, of(consumer));
        if (!(consumer instanceof Join)) {
            return inputs;
        }
        Usage usage = Usage.SHAPE;
        for (int side = 0; side < 2; side++) {
            if (plan.source(consumer, side) == input) {
                usage =
                        usage.and(
                                columns(inputs, side * width(consumer.getInput(0)), width(input)));
            }
        }
        return usage;
    }

    /** Over the columns of a join's two inputs together, or of each input of any other node. */
    private static Usage ofInputs(RelNode node, Usage output) {
        if (node instanceof Calc calc) {
            List<RexNode> expressions = CalcRule.expressions(calc.getProgram());
            return IntStream.range(0, expressions.size())
                    .mapToObj(
                            i ->
                                    ExpressionUsage.of(
                                            expressions.get(i),
                                            i < width(calc) ? output.part(i) : Usage.WHOLE))
                    .reduce(Usage.SHAPE, Usage::and);
        }
        if (node instanceof Union) {
            return output;
        }
        if (node instanceof Join join) {
            return columns(output, 0, width(join))
                    .and(ExpressionUsage.of(join.getCondition(), Usage.WHOLE));
        }
        if (node instanceof BatchPhysicalCorrelate correlate) {
            return ofCorrelate(correlate, output);
        }
        return keys(node)
                .map(keys -> columns(output, 0, width(node.getInput(0))).and(whole(keys)))
                .orElse(Usage.WHOLE);
    }

    /** The columns that a node looks at itself, if its rows start with those of its input. */
    private static Optional<List<Integer>> keys(RelNode node) {
        if (node instanceof Sort sort) {
            return Optional.of(sort.getCollation().getKeys());
        }
        if (node instanceof BatchPhysicalRank rank) {
            return Optional.of(
                    rank.partitionKey()
                            .union(ImmutableBitSet.of(rank.orderKey().getKeys()))
                            .asList());
        }
        if (node instanceof BatchPhysicalWindowTableFunction windows) {
            return Optional.of(List.of(windows.windowing().getTimeAttributeIndex()));
        }
        if (node instanceof BatchPhysicalOverAggregate over) {
            OverSpec spec = OverSpecs.of(over);
            ImmutableBitSet.Builder keys =
                    ImmutableBitSet.builder()
                            .addAll(ImmutableBitSet.of(spec.getPartition().getFieldIndices()));
            for (OverSpec.GroupSpec group : spec.getGroups()) {
                keys.addAll(ImmutableBitSet.of(group.getSort().getFieldIndices()));
                group.getAggCalls().forEach(call -> keys.addAll(call.getArgList()));
            }
            return Optional.of(keys.build().asList());
        }
        return Optional.empty();
    }

    private static Usage ofCorrelate(BatchPhysicalCorrelate correlate, Usage output) {
        CorrelateRule.Invocation invocation = CorrelateRule.Invocation.of(correlate);
        int width = width(correlate.getInput());
        Usage results = columns(output, width, width(correlate) - width);
        if (invocation.condition() != null) {
            results = results.and(ExpressionUsage.of(invocation.condition(), Usage.WHOLE));
        }
        Usage usage = columns(output, 0, width);
        for (RexNode operand : new CorrelateRule().evaluated(correlate)) {
            int count = width(correlate) - width - (invocation.withOrdinality() ? 1 : 0);
            usage =
                    usage.and(
                            ExpressionUsage.of(
                                    operand,
                                    invocation.unnests()
                                            ? ofUnnested(
                                                    Terms.typeOf(operand),
                                                    columns(results, 0, count),
                                                    count)
                                            : Usage.WHOLE));
        }
        return usage;
    }

    /**
     * @param results that of the columns that UNNEST makes of an element
     */
    private static Usage ofUnnested(LogicalType collection, Usage results, int count) {
        if (collection.is(LogicalTypeRoot.MAP)) {
            return results;
        }
        LogicalType element = collection.getChildren().get(0);
        if (!collection.is(LogicalTypeRoot.ARRAY)
                || element.is(LogicalTypeRoot.ROW) && element.getChildren().size() != count) {
            return Usage.WHOLE;
        }
        return Usage.ofPart(0, element.is(LogicalTypeRoot.ROW) ? results : results.part(0));
    }

    /** That of some neighbouring columns, counted from the first of them. */
    private static Usage columns(Usage row, int first, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> Usage.ofPart(i, row.part(first + i)))
                .reduce(Usage.SHAPE, Usage::and);
    }

    private static Usage whole(List<Integer> columns) {
        return columns.stream()
                .map(column -> Usage.ofPart(column, Usage.WHOLE))
                .reduce(Usage.SHAPE, Usage::and);
    }

    private static int width(RelNode node) {
        return node.getRowType().getFieldCount();
    }
}

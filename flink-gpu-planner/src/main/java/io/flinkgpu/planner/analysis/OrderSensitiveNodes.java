package io.flinkgpu.planner.analysis;

import io.flinkgpu.compat.planner.OverSpecs;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.rule.aggregate.AggregateFunctions;
import io.flinkgpu.planner.scan.FileSinks;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.scan.LakehouseScans;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;
import org.apache.flink.table.planner.functions.utils.AggSqlFunction;
import org.apache.flink.table.planner.plan.abilities.sink.RowLevelDeleteSpec;
import org.apache.flink.table.planner.plan.abilities.sink.RowLevelUpdateSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLimit;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.types.DataType;

/**
 * Finds the nodes whose result depends on the order of their input rows, such as FIRST_VALUE, a
 * LIMIT or a sink with a primary key. A node counts only where stock Flink gives it the same order
 * on every run.
 */
final class OrderSensitiveNodes {
    private static final Set<SqlKind> FUNCTIONS =
            Set.of(
                    SqlKind.FIRST_VALUE,
                    SqlKind.LAST_VALUE,
                    SqlKind.LISTAGG,
                    SqlKind.ARRAY_AGG,
                    SqlKind.JSON_ARRAYAGG,
                    SqlKind.ROW_NUMBER,
                    SqlKind.LEAD,
                    SqlKind.LAG,
                    SqlKind.NTILE);

    /**
     * Flink's sort keeps ties in order only among a dozen rows. This is far enough above that for
     * an estimate to be trusted.
     */
    private static final double MANY_ROWS = 10_000;

    private static final long LARGE_TABLE_BYTES = 1L << 30;

    /**
     * A node's need for Flink's order.
     *
     * @param keys only the order of rows that are equal in these input columns counts
     * @param reader what shows the order, for EXPLAIN
     * @param remedy empty if only another query would help
     */
    record Need(ImmutableBitSet keys, String reader, String remedy) {
        Need(ImmutableBitSet keys, String reader) {
            this(keys, reader, "");
        }

        /** Why a node that cannot keep the order stays on Flink. */
        Reason reason() {
            return Reason.of(
                    reader + " depends on the order of its rows, which only Flink's operator gives",
                    remedy);
        }
    }

    private OrderSensitiveNodes() {}

    static Optional<Need> of(RelNode node, ElementOrder elements, Planning planning) {
        if (node instanceof BatchPhysicalSink sink) {
            return ofSink(sink);
        }
        List<AggregateCall> calls = calls(node).toList();
        Optional<AggregateCall> call =
                IntStream.range(0, calls.size())
                        .filter(
                                i ->
                                        calls.get(i).getAggregation().getKind() == SqlKind.ARRAY_AGG
                                                        && node
                                                                instanceof
                                                                BatchPhysicalGroupAggregateBase
                                                                        aggregate
                                                ? elements.shows(aggregate, i)
                                                : heedsOrder(calls.get(i)))
                        .mapToObj(calls::get)
                        .findFirst();
        if (call.isPresent()) {
            return call.filter(unused -> !isScrambled(node, planning))
                    .map(
                            heeding ->
                                    new Need(
                                            ImmutableBitSet.of(),
                                            AggregateFunctions.describe(heeding)));
        }
        return node instanceof BatchPhysicalLimit && isOneStream(node.getInput(0), planning)
                ? Optional.of(
                        new Need(
                                ImmutableBitSet.of(),
                                "a LIMIT",
                                "put an ORDER BY on a unique key before the LIMIT"))
                : Optional.empty();
    }

    /** The aggregate calls that take rows in an order that the query leaves open. */
    static Stream<AggregateCall> calls(RelNode node) {
        if (node instanceof BatchPhysicalGroupAggregateBase aggregate) {
            return JavaScalaConversionUtil.toJava(aggregate.getAggCallList()).stream();
        }
        if (node instanceof BatchPhysicalWindowAggregateBase windows) {
            return JavaScalaConversionUtil.toJava(windows.getAggCallList()).stream();
        }
        return node instanceof BatchPhysicalOverAggregate over
                ? OverSpecs.of(over).getGroups().stream()
                        .filter(window -> window.getSort().getFieldSize() == 0)
                        .flatMap(window -> window.getAggCalls().stream())
                : Stream.empty();
    }

    /** Files and a hand-off keep every row, and UPDATE and DELETE give each key once. */
    private static Optional<Need> ofSink(BatchPhysicalSink sink) {
        if (FileSinks.isColumnar(sink)
                || FlinkNodes.isHandOff(sink)
                || Arrays.stream(sink.abilitySpecs())
                        .anyMatch(
                                spec ->
                                        spec instanceof RowLevelUpdateSpec
                                                || spec instanceof RowLevelDeleteSpec)) {
            return Optional.empty();
        }
        ResolvedSchema schema = sink.contextResolvedTable().getResolvedSchema();
        List<String> columns = DataType.getFieldNames(schema.toPhysicalRowDataType());
        return schema.getPrimaryKey()
                .map(
                        key ->
                                new Need(
                                        ImmutableBitSet.of(
                                                key.getColumns().stream()
                                                        .map(columns::indexOf)
                                                        .toList()),
                                        "the primary key of "
                                                + sink.contextResolvedTable()
                                                        .getIdentifier()
                                                        .getObjectName(),
                                        "let each key reach the table only once, as a GROUP BY on the key does"));
    }

    /** A user's function may do anything. */
    static boolean heedsOrder(AggregateCall call) {
        return FUNCTIONS.contains(call.getAggregation().getKind())
                || call.getAggregation() instanceof AggSqlFunction
                || call.getAggregation() instanceof BridgingSqlAggFunction function
                        && !(function.getDefinition() instanceof BuiltInFunctionDefinition);
    }

    /**
     * Whether stock Flink's own order within a group varies. It sorts the rows by group, and the
     * order of ties then depends on all the rows that a task has, and so on which files it gets.
     */
    private static boolean isScrambled(RelNode node, Planning planning) {
        RelNode rows =
                below(
                        node,
                        input -> input instanceof Exchange || input instanceof BatchPhysicalSort);
        if (node instanceof BatchPhysicalGroupAggregateBase aggregate && aggregate.isMerge()) {
            return isScrambled(rows, planning);
        }
        // Flink may sort before it projects.
        return below(node, Calc.class::isInstance) instanceof BatchPhysicalSort sort
                && sort.getCollation().getKeys().size() == groupKeyCount(node)
                && planning.estimates().isKnown(rows)
                && planning.rows(rows) >= MANY_ROWS
                && FlinkNodes.graph(List.of(rows)).nodes().stream()
                        .filter(source -> source.getInputs().isEmpty())
                        .max(Comparator.comparingDouble(planning::rows))
                        .filter(source -> hasSeveralSplits(source, planning))
                        .isPresent();
    }

    /** How many columns Flink sorts by to bring a group together. A window's time counts too. */
    private static int groupKeyCount(RelNode node) {
        if (node instanceof BatchPhysicalOverAggregate over) {
            return over.partitionKeyIndices().length;
        }
        return node instanceof BatchPhysicalWindowAggregateBase windows
                ? windows.grouping().length + 1
                : ((BatchPhysicalGroupAggregateBase) node).grouping().length;
    }

    /** Other connectors divide a table that is large, unless a lakehouse says otherwise. */
    private static boolean hasSeveralSplits(RelNode source, Planning planning) {
        return FileTables.list(source)
                .map(files -> files.size() > 1)
                .orElseGet(
                        () ->
                                planning.estimates().isKnown(source)
                                        && planning.bytes(source) > LARGE_TABLE_BYTES
                                        && LakehouseScans.bytesOfSoleSplit(source).isEmpty());
    }

    /** Whether the rows may all pass through one of Flink's tasks, whatever the parallelism. */
    private static boolean isOneStream(RelNode node, Planning planning) {
        if (node instanceof Join join) {
            return RowOrder.streamedInput(join)
                    .filter(input -> isOneStream(join.getInput(input), planning))
                    .isPresent();
        }
        if (node instanceof Calc
                || node instanceof BatchPhysicalCorrelate
                || RowOrder.gathers(node)) {
            return isOneStream(node.getInput(0), planning);
        }
        return node.getInputs().isEmpty() && !hasSeveralSplits(node, planning);
    }

    /** Whether another choice of join could make a LIMIT read the order of its input. */
    static boolean limitsAJoin(RelNode node) {
        return node instanceof BatchPhysicalLimit
                && below(
                                node,
                                input ->
                                        input instanceof Calc
                                                || input instanceof BatchPhysicalCorrelate
                                                || input instanceof Exchange)
                        instanceof Join;
    }

    /** The first node below this one that is not skipped. */
    private static RelNode below(RelNode node, Predicate<RelNode> skipped) {
        return skipped.test(node.getInput(0)) ? below(node.getInput(0), skipped) : node.getInput(0);
    }
}

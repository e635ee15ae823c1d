package io.flinkgpu.planner.analysis;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.planner.rule.aggregate.AggregateRule;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.calcite.Expand;
import org.apache.flink.table.planner.plan.nodes.calcite.Rank;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLimit;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalOverAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowTableFunction;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Follows, through Flink's plan, the timestamps that may have finer digits than they declare. A
 * file with microseconds gives a TIMESTAMP(3) such digits. Flink keeps them until it stores the row
 * in its binary form: to send it to another task, to sort it, or to put it into a hash table.
 */
@Internal
public final class FineTimestamps {
    /** These write their parts in Flink's binary form. */
    private static final Set<SqlKind> BINARY_CONSTRUCTORS =
            Set.of(SqlKind.ROW, SqlKind.ARRAY_VALUE_CONSTRUCTOR, SqlKind.MAP_VALUE_CONSTRUCTOR);

    private static final Set<SqlKind> ACCESSORS =
            Set.of(SqlKind.ITEM, SqlKind.IS_NULL, SqlKind.IS_NOT_NULL, SqlKind.AS);

    private final Graph<RelNode> graph;
    private final boolean chains;
    private final Map<RelNode, ImmutableBitSet> outputs = new IdentityHashMap<>();

    /** Null if fusion cannot matter. */
    private final @Nullable FlinkFusion fusion;

    public FineTimestamps(List<RelNode> roots, PlanSettings settings) {
        this.graph = FlinkNodes.graph(roots);
        this.chains = settings.config().get(PipelineOptions.OPERATOR_CHAINING);
        this.fusion =
                mayDependOnFusion(roots)
                        ? new FlinkFusion(roots, settings.stockPlanner().get())
                        : null;
    }

    /** A quick test that holds for every plan of a statement for which {@link #dependsOnFusion}. */
    static boolean mayDependOnFusion(List<RelNode> roots) {
        Graph<RelNode> graph = FlinkNodes.graph(roots);
        return graph.nodes().stream().anyMatch(FineTimestamps::hasSeveralInputs)
                && graph.nodes().stream()
                        .filter(
                                node ->
                                        graph.isShared(node)
                                                || graph.consumers(node).stream()
                                                        .anyMatch(FineTimestamps::hasSeveralInputs))
                        .anyMatch(node -> !candidates(node, column -> true).isEmpty());
    }

    private static boolean hasSeveralInputs(RelNode node) {
        return node.getInputs().size() > 1;
    }

    /**
     * Whether the answer depends, at this node, on Flink's multiple-input fusion. That lets the
     * streamed rows of a broadcast join keep them, and makes the readers of a shared scan lose
     * them.
     */
    public boolean dependsOnFusion(RelNode node) {
        return IntStream.range(0, node.getInputs().size())
                .filter(
                        input ->
                                !storesItself(node, input)
                                        && isHandedOver(node, input) != isChained(node))
                .anyMatch(
                        input ->
                                given(node.getInput(input)).asList().stream()
                                        .anyMatch(column -> shows(node, input, column)));
    }

    /** Whether finer digits that a node sees in an input column can change the answer. */
    private boolean shows(RelNode node, int input, int column) {
        if (node instanceof Calc calc) {
            RexProgram program = calc.getProgram();
            List<RexNode> outputs = program.expandList(program.getProjectList());
            return program.getCondition() != null
                            && DigitSensitivity.shows(
                                    program.expandLocalRef(program.getCondition()), column)
                    || IntStream.range(0, outputs.size())
                            .filter(output -> DigitSensitivity.shows(outputs.get(output), column))
                            .anyMatch(
                                    output ->
                                            !(outputs.get(output) instanceof RexInputRef)
                                                    || showsLater(node, output));
        }
        if (node instanceof Join join) {
            int both = column + input * join.getLeft().getRowType().getFieldCount();
            return DigitSensitivity.shows(join.getCondition(), both)
                    || both < node.getRowType().getFieldCount() && showsLater(node, both);
        }
        if (node instanceof Union || node instanceof BatchPhysicalLimit) {
            return showsLater(node, column);
        }
        // A hash aggregate has only built-in functions, and a query's result is sent in binary
        // form.
        if (node instanceof BatchPhysicalHashAggregateBase) {
            return given(node).asList().stream().anyMatch(output -> showsLater(node, output));
        }
        return !FlinkNodes.isQueryResult(node);
    }

    private boolean showsLater(RelNode node, int column) {
        return graph.consumers(node).stream()
                .anyMatch(
                        consumer ->
                                IntStream.range(0, consumer.getInputs().size())
                                        .anyMatch(
                                                input ->
                                                        consumer.getInput(input) == node
                                                                && !storesItself(consumer, input)
                                                                && isHandedOver(consumer, input)
                                                                && shows(consumer, input, column)));
    }

    /**
     * Why a node has to stay on Flink. Rows and arrays keep finer digits while they are passed on
     * or taken apart. Flink's code gets a map in binary form, and other functions differ in what
     * they keep.
     *
     * @param expressions what the node evaluates
     */
    public Optional<Reason> fallbackReason(RelNode node, List<RexNode> expressions) {
        boolean aggregates =
                node instanceof BatchPhysicalGroupAggregateBase
                        || node instanceof BatchPhysicalWindowAggregateBase
                        || node instanceof BatchPhysicalOverAggregate;
        Predicate<RelDataType> atRisk =
                aggregates ? FineTimestamps::nestsMilliseconds : FineTimestamps::mapsMilliseconds;
        boolean nested =
                has(node, given(node), atRisk)
                        || IntStream.range(0, node.getInputs().size())
                                .anyMatch(
                                        input ->
                                                has(
                                                        node.getInput(input),
                                                        seen(node, input),
                                                        atRisk))
                        || expressions.stream()
                                .anyMatch(value -> computesNested(value, seenInAll(node)));
        return nested
                ? Optional.of(
                        Reason.of(
                                "a timestamp inside a nested value may have finer digits than it declares, which a batch would lose",
                                "declare it with the precision that its files have, such as TIMESTAMP(6)"))
                : Optional.empty();
    }

    /** Whether a function, other than one that takes it apart, takes or gives such a value. */
    private static boolean computesNested(RexNode value, ImmutableBitSet input) {
        if (value instanceof RexFieldAccess field) {
            return computesNested(field.getReferenceExpr(), input);
        }
        if (!(value instanceof RexCall call)) {
            return false;
        }
        boolean plain =
                call.isA(ACCESSORS)
                        || call.isA(BINARY_CONSTRUCTORS)
                        || call.getOperator() == FlinkSqlOperatorTable.CARDINALITY;
        return !plain
                        && Stream.concat(Stream.of(value), call.getOperands().stream())
                                .anyMatch(
                                        part ->
                                                nestsMilliseconds(part.getType())
                                                        && mayBeFine(part, input))
                || call.getOperands().stream().anyMatch(operand -> computesNested(operand, input));
    }

    /** As {@link #seen}, over the columns of the first input and then those of a join's second. */
    private ImmutableBitSet seenInAll(RelNode node) {
        return node instanceof Join join
                ? seen(join, 0)
                        .union(seen(join, 1).shift(join.getLeft().getRowType().getFieldCount()))
                : seen(node, 0);
    }

    private static boolean isMilliseconds(RelDataType type) {
        return TypeChecks.isStoredAsMilliseconds(FlinkTypeFactory.toLogicalType(type));
    }

    private static boolean nestsMilliseconds(RelDataType type) {
        return hasMilliseconds(type) && !isMilliseconds(type);
    }

    private static boolean mapsMilliseconds(RelDataType type) {
        return LogicalTypeChecks.hasNested(
                FlinkTypeFactory.toLogicalType(type),
                part ->
                        !part.isAnyOf(LogicalTypeRoot.ROW, LogicalTypeRoot.ARRAY)
                                && part.getChildren().stream()
                                        .anyMatch(
                                                child ->
                                                        LogicalTypeChecks.hasNested(
                                                                child,
                                                                TypeChecks
                                                                        ::isStoredAsMilliseconds)));
    }

    private static boolean has(RelNode node, ImmutableBitSet columns, Predicate<RelDataType> type) {
        return columns.asList().stream()
                .anyMatch(
                        column ->
                                type.test(node.getRowType().getFieldList().get(column).getType()));
    }

    /** The columns of an input that may have finer digits when the node works on them. */
    public ImmutableBitSet seen(RelNode node, int input) {
        return storesItself(node, input) || !isHandedOver(node, input)
                ? ImmutableBitSet.of()
                : given(node.getInput(input));
    }

    /** The columns of a node's output that may have finer digits. */
    public ImmutableBitSet given(RelNode node) {
        ImmutableBitSet result = outputs.get(node);
        if (result == null) {
            result = candidates(node, column -> mayBeFine(node, column));
            outputs.put(node, result);
        }
        return result;
    }

    private static ImmutableBitSet candidates(RelNode node, IntPredicate test) {
        return ImmutableBitSet.of(
                node.getRowType().getFieldList().stream()
                        .filter(
                                field ->
                                        hasMilliseconds(field.getType())
                                                && test.test(field.getIndex()))
                        .mapToInt(field -> field.getIndex())
                        .toArray());
    }

    private static boolean hasMilliseconds(RelDataType type) {
        return LogicalTypeChecks.hasNested(
                FlinkTypeFactory.toLogicalType(type), TypeChecks::isStoredAsMilliseconds);
    }

    private boolean mayBeFine(RelNode node, int column) {
        if (node.getInputs().isEmpty()) {
            return !(node instanceof Values);
        }
        ImmutableBitSet first = seen(node, 0);
        int width = node.getInput(0).getRowType().getFieldCount();
        if (node instanceof Calc calc) {
            RexProgram program = calc.getProgram();
            return mayBeFine(program.expandLocalRef(program.getProjectList().get(column)), first);
        }
        if (node instanceof Join) {
            return seenInAll(node).get(column);
        }
        if (node instanceof Union) {
            return IntStream.range(0, node.getInputs().size())
                    .anyMatch(input -> seen(node, input).get(column));
        }
        if (node instanceof Exchange
                || node instanceof Sort
                || node instanceof Rank
                || node instanceof BatchPhysicalWindowTableFunction) {
            return first.get(column);
        }
        if (node instanceof BatchPhysicalOverAggregate) {
            return column >= width || first.get(column);
        }
        if (node instanceof BatchPhysicalCorrelate) {
            return column < width
                    ? first.get(column)
                    : mayMakeFine(Rules.of(node).orElseThrow().evaluated(node), first);
        }
        if (node instanceof Expand
                || node instanceof BatchPhysicalHashAggregateBase
                || node instanceof BatchPhysicalWindowAggregateBase
                || (node instanceof BatchPhysicalGroupAggregateBase sorting
                        && AggregateRule.hasOwnBuffers(sorting))) {
            return !first.isEmpty();
        }
        // Any other node may run a user's function, which can give finer digits of its own.
        return !(node instanceof BatchPhysicalGroupAggregateBase aggregate)
                || column >= aggregate.grouping().length;
    }

    /** Functions such as TO_TIMESTAMP make finer digits. */
    private static boolean mayBeFine(RexNode value, ImmutableBitSet input) {
        if (value instanceof RexFieldAccess field) {
            return mayBeFine(field.getReferenceExpr(), input);
        }
        if (value instanceof RexCall call && !call.isA(BINARY_CONSTRUCTORS)) {
            return isMilliseconds(call.getType()) || mayMakeFine(call.getOperands(), input);
        }
        return value instanceof RexInputRef column && input.get(column.getIndex());
    }

    /** Whether a function that gives nested values or rows may give finer digits in them. */
    private static boolean mayMakeFine(List<RexNode> operands, ImmutableBitSet input) {
        List<RexNode> parts =
                operands.stream().filter(operand -> hasMilliseconds(operand.getType())).toList();
        return parts.isEmpty() || parts.stream().anyMatch(part -> mayBeFine(part, input));
    }

    /** Whether Flink's operator stores the rows of an input before it uses their values. */
    private static boolean storesItself(RelNode node, int input) {
        if (node instanceof Join) {
            return FlinkNodes.joinStrategy(node)
                    .filter(strategy -> strategy.probe() == input)
                    .isEmpty();
        }
        if (node instanceof BatchPhysicalGroupAggregateBase aggregate) {
            // These buffers lose the digits on their way to the next phase, so their input may too.
            return aggregate.grouping().length > 0
                    || (!aggregate.isFinal() && AggregateRule.hasOwnBuffers(aggregate));
        }
        return node instanceof Exchange
                || node instanceof BatchPhysicalSort
                || node instanceof BatchPhysicalWindowAggregateBase;
    }

    /** Whether the rows of an input reach the node as objects, and not through Flink's network. */
    private boolean isHandedOver(RelNode node, int input) {
        if (fusion == null || !fusion.isFused(node)) {
            return isChained(node);
        }
        return fusion.isInternal(node, input)
                || chains
                        && graph.consumers(node.getInput(input)).size() == 1
                        && fusion.isChainableSource(node, input);
    }

    /** Without fusion, Flink chains only an operator with one input. */
    private boolean isChained(RelNode node) {
        return chains && !hasSeveralInputs(node);
    }
}

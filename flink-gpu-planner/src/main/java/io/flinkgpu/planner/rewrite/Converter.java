package io.flinkgpu.planner.rewrite;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.node.FlinkTraits;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.rule.Conversion;
import io.flinkgpu.planner.rule.PlanSettings;
import io.flinkgpu.planner.rule.Rule;
import io.flinkgpu.planner.rule.StoredTimestamps;
import io.flinkgpu.planner.rule.UsedColumns;
import io.flinkgpu.planner.scan.Usage;
import io.flinkgpu.planner.statistics.Estimates;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalExchange;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;

/**
 * Builds the mixed plan, and gives every node the distribution and order that it needs. A GPU node
 * asks for its own; one of Flink's gets what its input promised in Flink's plan.
 */
final class Converter implements Conversion {
    private final PlanSettings settings;
    private final Estimates estimates = new Estimates();
    private final UsedColumns usedColumns = new UsedColumns(this);
    private final FineTimestamps timestamps;
    private final RowOrder rowOrder;
    private final Placement placement;
    private final Map<RelNode, List<RelNode>> consumers;
    private final Map<RelNode, GpuNode> asBatches = new IdentityHashMap<>();
    private final Map<RelNode, RelNode> asRows = new IdentityHashMap<>();
    private final Map<RelNode, UUID> identities = new IdentityHashMap<>();
    private final Map<RelNode, String> reasons = new IdentityHashMap<>();
    private final Map<RelNode, Function<GpuNode, GpuNode>> changes = new IdentityHashMap<>();

    Converter(PhysicalPlan plan, PlanSettings settings) {
        List<RelNode> roots = plan.roots();
        this.settings = settings;
        this.timestamps = new FineTimestamps(roots, settings);
        this.rowOrder = new RowOrder(plan, this);
        this.placement = new Placement(roots, this, timestamps, rowOrder);
        this.consumers = PlanGraph.consumers(roots, placement::inputs);
    }

    @Override
    public PlanSettings settings() {
        return settings;
    }

    @Override
    public Estimates estimates() {
        return estimates;
    }

    /** Why each of Flink's nodes in the mixed plan is there. */
    Map<RelNode, String> reasons() {
        return reasons;
    }

    /** A node as rows, distributed and ordered as it promised in Flink's plan. */
    RelNode promisedRows(RelNode node) {
        RelNode rows = asRows.get(node);
        if (rows == null) {
            rows = isConverted(node) ? keepPromise(node, batches(node)) : keepOnFlink(node);
            asRows.put(node, rows);
        }
        return rows;
    }

    private RelNode keepOnFlink(RelNode node) {
        List<RelNode> inputs =
                node.getInputs().stream()
                        .map(
                                input ->
                                        node instanceof BatchPhysicalExchange
                                                ? anyRows(input)
                                                : node
                                                                instanceof
                                                                BatchPhysicalWindowAggregateBase
                                                                        windows
                                                        ? binaryRows(
                                                                input,
                                                                windows.isMerge()
                                                                        ? windows.grouping().length
                                                                        : windows.window()
                                                                                .timeAttribute()
                                                                                .getFieldIndex())
                                                        : promisedRows(input))
                        .toList();
        RelNode kept =
                inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
        reasons.put(kept, placement.reason(node));
        return kept;
    }

    /**
     * As {@link #promisedRows}, for Flink's group windows. They read their input as the binary rows
     * that a sort or an exchange gives.
     */
    private RelNode binaryRows(RelNode node, int timeColumn) {
        RelNode rows = promisedRows(node);
        if (!(rows instanceof GpuNode)) {
            return rows;
        }
        RelCollation promised = FlinkTraits.collation(node);
        RelCollation order = promised.getKeys().isEmpty() ? RelCollations.of(timeColumn) : promised;
        return serving(
                new BatchPhysicalSort(
                        node.getCluster(),
                        rows.getTraitSet().replace(FlinkTraits.distribution(node)).replace(order),
                        rows,
                        order));
    }

    /** A node as rows, for a consumer that relies on nothing. */
    private RelNode anyRows(RelNode node) {
        return isConverted(node) ? toRows(batches(node)) : promisedRows(node);
    }

    /** A node as rows, less a broadcast that Flink has pushed through a union for a join. */
    private RelNode eachRowOnce(RelNode node) {
        if (FlinkTraits.distribution(node).getType() != RelDistribution.Type.BROADCAST_DISTRIBUTED
                || isConverted(node)) {
            return anyRows(node);
        }
        if (node instanceof BatchPhysicalExchange) {
            return anyRows(node.getInput(0));
        }
        RelNode union =
                node.copy(
                        node.getTraitSet().replace(FlinkRelDistribution.ANY()),
                        node.getInputs().stream().map(this::eachRowOnce).toList());
        reasons.put(union, placement.reason(node));
        return union;
    }

    private RelNode keepPromise(RelNode node, GpuNode converted) {
        if (converted.stagePart() instanceof StagePart.Sink) {
            return converted;
        }
        FlinkRelDistribution distribution = FlinkTraits.distribution(node);
        RelCollation collation = FlinkTraits.collation(node);
        boolean anywhere = distribution.getType() == RelDistribution.Type.ANY;
        if (distribution.getType() == RelDistribution.Type.SINGLETON
                || anywhere && converted.layout().isSingle()) {
            return toRows(converted.sorted(FlinkTraits.sortKeys(collation)));
        }
        // Flink's operators need Flink's hash, which only its own exchange computes.
        RelNode rows = toRows(converted);
        RelTraitSet traits = rows.getTraitSet().replace(distribution);
        if (!anywhere) {
            rows =
                    serving(
                            new BatchPhysicalExchange(
                                    node.getCluster(), traits, rows, distribution));
        }
        return collation.getFieldCollations().isEmpty()
                ? rows
                : serving(
                        new BatchPhysicalSort(
                                node.getCluster(), traits.replace(collation), rows, collation));
    }

    private RelNode serving(RelNode enforcer) {
        reasons.put(enforcer, MixedPlan.SERVES_FLINK);
        return enforcer;
    }

    private static GpuNode toRows(GpuNode node) {
        return node.then(GpuNode.Label.of("GpuToRow"), new StagePart.ToRows(), node.layout());
    }

    private GpuNode batches(RelNode node) {
        Optional<Rule<RelNode>> rule = placement.rule(node);
        if (rule.isEmpty()) {
            return new GpuNode(
                    node.getCluster(),
                    GpuNode.Label.of("RowToGpu"),
                    new StagePart.FromRows(),
                    List.of(eachRowOnce(node)),
                    node.getRowType(),
                    Layout.promisedBy(node),
                    rows(node));
        }
        GpuNode converted = asBatches.get(node);
        if (converted == null) {
            converted = rule.get().convert(node, this);
            if (consumers(node).size() > 1) {
                // Each of several consumers reads it through an exchange, which mixes the tasks'
                // rows.
                converted = converted.withoutOrderInTasks();
            }
            if (!isCheapToRepeat(node)) {
                asBatches.put(node, converted);
            }
        }
        return converted;
    }

    /** Reading files again is quicker than holding what they gave, and each reader takes less. */
    private boolean isCheapToRepeat(RelNode node) {
        return isConverted(node)
                && (node.getInputs().isEmpty()
                        || node instanceof Calc calc
                                && RowWiseCalls.canRepeat(calc)
                                && isCheapToRepeat(placement.inputs(node).get(0)));
    }

    @Override
    public GpuNode input(RelNode node, int index) {
        RelNode source = source(node, index);
        List<SortKey> order = neededOrder(node, source);
        GpuNode input = StoredTimestamps.of(batches(source), droppedDigits(node, index), this);
        input = changes.getOrDefault(node, Function.identity()).apply(input);
        return order.isEmpty() ? input : input.sorted(order);
    }

    @Override
    public ImmutableBitSet droppedDigits(RelNode node, int index) {
        return timestamps.given(source(node, index)).except(keptDigits(node, index));
    }

    @Override
    public ImmutableBitSet keptDigits(RelNode node, int index) {
        return timestamps.seen(node, index);
    }

    @Override
    public boolean keepsRowOrder(RelNode node) {
        return rowOrder.isKept(node);
    }

    @Override
    public RelNode source(RelNode node, int index) {
        return placement.inputs(node).get(index);
    }

    @Override
    public boolean isConverted(RelNode node) {
        return placement.rule(node).isPresent();
    }

    @Override
    public List<RelNode> consumers(RelNode node) {
        return requireNonNull(consumers.get(node));
    }

    @Override
    public Usage usage(RelNode node) {
        return usedColumns.of(node);
    }

    @Override
    public UUID identity(RelNode node) {
        return identities.computeIfAbsent(node, unknown -> UUID.randomUUID());
    }

    @Override
    public void intercept(RelNode node, UnaryOperator<GpuNode> change) {
        changes.merge(node, change, Function::andThen);
    }

    /**
     * Flink may have left out an ORDER BY because a merge join or sort aggregate gives the order.
     */
    private List<SortKey> neededOrder(RelNode consumer, RelNode source) {
        return placement.rule(consumer).orElseThrow().keepsOrder()
                ? Layout.promisedBy(source).order()
                : List.of();
    }

    @Override
    public Optional<GpuNode> narrowedInput(RelNode node, int[] columns, List<RexNode> filters) {
        RelNode source = source(node, 0);
        boolean exclusive = isCheapToRepeat(source) || isPrivate(source);
        if (exclusive
                && droppedDigits(node, 0).isEmpty()
                && neededOrder(node, source).isEmpty()
                && placement.rule(source).orElse(null) instanceof Rule.Narrowing<RelNode> rule
                && rule.canNarrow(source, columns)) {
            return Optional.of(rule.convert(source, columns, filters, this));
        }
        return Optional.empty();
    }
}

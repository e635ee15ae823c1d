package io.flinkgpu.planner.adapter;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.analysis.AmbiguousTextOrder;
import io.flinkgpu.planner.analysis.FineTimestamps;
import io.flinkgpu.planner.analysis.RowOrder;
import io.flinkgpu.planner.expression.VariableScaleDecimals;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.physical.KeyTypes;
import io.flinkgpu.planner.physical.PhysicalPlan;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.origin.PlacementFacts;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;

/**
 * Translates Flink's physical plan into the plugin's own, node for node. A node becomes a GPU node
 * if it has a rule that finds no reason against that, and a {@link FlinkOperator} otherwise. Either
 * kind gets the results of the analyses as its {@link FlinkOrigin}.
 */
final class PlanTranslator {
    private final Planning planning;
    private final FineTimestamps timestamps;
    private final RowOrder rowOrder;
    private final Graph<RelNode> graph;
    private final Map<RelNode, PlanNode> translated = new IdentityHashMap<>();

    private PlanTranslator(PhysicalPlan plan, Planning planning) {
        this.planning = planning;
        this.timestamps = new FineTimestamps(plan.roots(), planning.settings());
        this.rowOrder = new RowOrder(plan, planning);
        this.graph = FlinkNodes.graph(plan.roots());
    }

    static Plan translate(PhysicalPlan plan, Planning planning) {
        PlanTranslator translator = new PlanTranslator(plan, planning);
        return new Plan(plan.roots().stream().map(translator::node).toList());
    }

    private PlanNode node(RelNode node) {
        PlanNode result = translated.get(node);
        if (result == null) {
            List<PlanNode> inputs = new ArrayList<>();
            for (RelNode input : node.getInputs()) {
                inputs.add(node(input));
            }
            result = node(node, List.copyOf(inputs));
            translated.put(node, result);
        }
        return result;
    }

    private PlanNode node(RelNode node, List<PlanNode> inputs) {
        Optional<Rule<RelNode>> rule = Rules.of(node);
        Optional<Reason> reason =
                rule.isPresent()
                        ? fallbackReason(node, rule.get())
                        : Optional.of(UnsupportedNodes.reason(node));
        SizeEstimate size = planning.size(node);
        if (reason.isPresent()) {
            return FlinkOperator.of(origin(node, rule, 0), size, inputs, reason.get());
        }
        FlinkOrigin origin = origin(node, rule, rule.get().gain(node, planning));
        return rule.get()
                .translate(
                        node,
                        new Translation(planning, inputs, origin, size, rowOrder.isKept(node)));
    }

    private Optional<Reason> fallbackReason(RelNode node, Rule<RelNode> rule) {
        if (planning.settings().isDisabled(rule.name())) {
            return Optional.of(Reason.disabled(rule.name()));
        }
        return ColumnTypes.fallbackReason(node)
                .or(
                        () ->
                                KeyTypes.fallbackReason(
                                        node, FlinkTraits.collation(node).getKeys().toIntArray()))
                .or(() -> rule.fallbackReason(node, planning))
                .or(() -> rule.consumerReason(node, graph.consumers(node)))
                .or(
                        () ->
                                FlinkNodes.isHandOff(node)
                                        ? Optional.empty()
                                        : timestamps.fallbackReason(node, rule.evaluated(node)))
                .or(() -> rowOrder.elementOrderReason(node));
    }

    private FlinkOrigin origin(RelNode node, Optional<Rule<RelNode>> rule, double gain) {
        FlinkOrigin.FineColumns fine =
                new FlinkOrigin.FineColumns(
                        IntStream.range(0, node.getInputs().size())
                                .mapToObj(input -> timestamps.seen(node, input).asSet())
                                .toList(),
                        timestamps.given(node).asSet());
        PlacementFacts facts =
                new PlacementFacts(
                        gain,
                        rule.filter(Rule::keepsOrder).isPresent(),
                        rule.filter(own -> own.mergesOwnBuffers(node)).isPresent(),
                        rowOrder.need(node).orElse(null),
                        timestamps.dependsOnFusion(node) || rowOrder.dependsOnFusion(node),
                        VariableScaleDecimals.comeFrom(node),
                        AmbiguousTextOrder.showsIn(node));
        return new FlinkOrigin(
                new RelHandle(node),
                ColumnTypes.rowType(node),
                FlinkTraits.promised(node),
                fine,
                facts);
    }
}

package io.flinkgpu.planner.pass;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.origin.ConversionCost;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import io.flinkgpu.planner.plan.origin.PlacementFacts;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableException;

/**
 * Decides which nodes run on the GPU. The translation has made a GPU node of everything that has
 * one. This pass gives nodes back to Flink where the answer requires it, or where they would not
 * repay the conversion of their rows.
 */
final class Placement implements Pass {
    private static final Reason VARIABLE_SCALE =
            Reason.of(
                    "the statement rounds decimals to places that are not written as a literal",
                    "put a CAST to another decimal type around each such ROUND or TRUNCATE");
    private static final Reason NEEDS_FUSION =
            Reason.of(
                    "the order of rows or a timestamp's finer digits depend on how Flink fuses its operators, which it does only in a statement without GPU nodes",
                    "remove the statement's other fallbacks");
    private static final Reason TEXT_ORDER =
            Reason.of(
                    "the statement orders text against a literal with a character from U+E000 on, where Flink's answer depends on its own operators",
                    "end the literal with a lower character, or use LIKE for a prefix");
    private static final Reason OTHER_PHASE = Reason.secondary("its other phase stays on Flink");

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Map<PlanNode, Reason> reasons = new Decision(plan, options).decide();
        return plan.rebuild(
                (node, inputs) -> {
                    Reason reason = reasons.get(node);
                    return reason == null
                            ? Plan.over(node, inputs)
                            : FlinkOperator.of(node.origin(), node.size(), inputs, reason);
                });
    }

    /** The nodes of one plan that have been given back so far. */
    private static final class Decision {
        private final Plan plan;
        private final Graph<PlanNode> graph;
        private final PlanOptions options;
        private final Map<PlanNode, Reason> reasons = new IdentityHashMap<>();

        Decision(Plan plan, PlanOptions options) {
            this.plan = plan;
            this.graph = plan.graph();
            this.options = options;
        }

        /** The GPU nodes that go back to Flink, each with its reason. */
        Map<PlanNode, Reason> decide() {
            keepVariableScaleDecimalsOnFlink();
            keepStatementsOnFlink(node -> facts(node).ordersTextAmbiguously(), TEXT_ORDER);
            boolean byCost = options.placement() != GpuOptions.Placement.ALWAYS;
            boolean mayKeepCalcs = byCost && options.fallback() != GpuOptions.Fallback.FAIL;
            RowOrderCheck order = new RowOrderCheck(graph, this::isOnGpu);
            boolean changed = true;
            while (changed) {
                // Each node that goes back to Flink may take others with it.
                changed =
                        graph.nodes().stream()
                                .anyMatch(
                                        node ->
                                                keepPhasesTogether(node)
                                                        || keepRowOrder(node, order)
                                                        || mayKeepCalcs && convertAfterCalc(node));
            }
            // Giving up an island brings back the sorts below it, which are islands to judge too.
            changed = byCost;
            while (changed) {
                changed = dropPoorIslands();
            }
            keepStatementsOnFlink(
                    node -> !isOnGpu(node) && facts(node).dependsOnFusion(), NEEDS_FUSION);
            return reasons;
        }

        private boolean isOnGpu(PlanNode node) {
            return !(node instanceof FlinkOperator) && !reasons.containsKey(node);
        }

        /** The nodes whose rows a node would take if the plan were left as it is now. */
        private List<PlanNode> inputs(PlanNode node) {
            return isOnGpu(node) ? FlinkEnforcerRemoval.inputs(node) : node.inputs();
        }

        /**
         * What Flink makes of decimals with a variable scale depends on where it stores rows, and
         * on how its scans divide the rows among tasks. So no node of such a statement runs on the
         * GPU.
         */
        private void keepVariableScaleDecimalsOnFlink() {
            for (PlanNode node :
                    gpuNodesOfStatementsWith(each -> facts(each).makesVariableScaleDecimals())) {
                if (node.origin().is(FlinkNode.Kind.HAND_OFF)) {
                    throw new TableException(
                            "A hand-off cannot take this result, since "
                                    + VARIABLE_SCALE.cause()
                                    + ". Put a CAST to another decimal type around each such ROUND or TRUNCATE.");
                }
                reasons.put(node, VARIABLE_SCALE);
            }
        }

        private void keepStatementsOnFlink(Predicate<PlanNode> having, Reason reason) {
            gpuNodesOfStatementsWith(having).stream()
                    .filter(node -> !node.origin().is(FlinkNode.Kind.HAND_OFF))
                    .forEach(node -> reasons.put(node, reason));
        }

        /**
         * The GPU nodes of the statements that have such a node, and of those that share any node
         * with them.
         */
        private List<PlanNode> gpuNodesOfStatementsWith(Predicate<PlanNode> wanted) {
            return new Graph<>(
                            graph.nodes().stream().filter(wanted).toList(),
                            node ->
                                    Stream.concat(
                                                    node.inputs().stream(),
                                                    graph.consumers(node).stream())
                                            .toList())
                    .nodes().stream().filter(this::isOnGpu).toList();
        }

        /**
         * Returns whether a phase of an aggregate was given back because its other phase stays on
         * Flink.
         */
        private boolean keepPhasesTogether(PlanNode node) {
            if (!facts(node).mergesOwnBuffers()) {
                return false;
            }
            PlanNode partial = FlinkEnforcerRemoval.inputs(node).get(0);
            boolean split = isOnGpu(node) != isOnGpu(partial);
            if (split) {
                reasons.put(isOnGpu(node) ? node : partial, OTHER_PHASE);
            }
            return split;
        }

        /**
         * Returns whether the node was given back because it cannot keep an order that the answer
         * needs.
         */
        private boolean keepRowOrder(PlanNode node, RowOrderCheck order) {
            Optional<Reason> reason = isOnGpu(node) ? order.fallbackReason(node) : Optional.empty();
            reason.ifPresent(text -> reasons.put(node, text));
            return reason.isPresent();
        }

        /**
         * A calc that takes Flink's rows stays there if it drops so many rows or columns that its
         * result is cheaper to convert than its input. Returns whether it was given back.
         */
        private boolean convertAfterCalc(PlanNode node) {
            if (!(node instanceof CalcNode calc)
                    || !isOnGpu(calc)
                    || isOnGpu(calc.input())
                    || inputs(calc).get(0) != calc.input()) {
                return false;
            }
            Payoff payoff =
                    Payoff.ofGain(calc, facts(calc).gain() + conversionCost(calc))
                            .plus(conversion(calc.input()));
            boolean cheaper = payoff.profit() < 0;
            if (cheaper) {
                reasons.put(node, payoff.reason());
            }
            return cheaper;
        }

        /** An island is a set of connected GPU nodes. Returns whether any was given back. */
        private boolean dropPoorIslands() {
            Graph<PlanNode> mixed = new Graph<>(plan.roots(), this::inputs);
            Set<PlanNode> judged = Collections.newSetFromMap(new IdentityHashMap<>());
            Map<PlanNode, Reason> dropped = new IdentityHashMap<>();
            for (PlanNode node : mixed.nodes()) {
                if (isOnGpu(node) && !judged.contains(node)) {
                    List<PlanNode> island =
                            new Graph<>(
                                            List.of(node),
                                            member ->
                                                    Stream.concat(
                                                                    inputs(member).stream(),
                                                                    mixed
                                                                            .consumers(member)
                                                                            .stream())
                                                            .filter(this::isOnGpu)
                                                            .toList())
                                    .nodes();
                    judged.addAll(island);
                    List<Payoff> payoffs =
                            island.stream()
                                    .map(member -> payoff(member, mixed.consumers(member)))
                                    .toList();
                    if (payoffs.stream().mapToDouble(Payoff::profit).sum() <= 0) {
                        Reason reason =
                                payoffs.stream().reduce(Payoff::plus).orElseThrow().reason();
                        // A scan never repays by itself, so what keeps its readers on Flink is the
                        // cause.
                        boolean follows =
                                island.size() == 1
                                        && node instanceof ScanNode
                                        && !mixed.consumers(node).isEmpty();
                        island.forEach(
                                member ->
                                        dropped.put(
                                                member, follows ? reason.asSecondary() : reason));
                    }
                }
            }
            reasons.putAll(dropped);
            return !dropped.isEmpty();
        }

        private Payoff payoff(PlanNode node, List<PlanNode> consumers) {
            boolean givesRows = consumers.isEmpty() || !consumers.stream().allMatch(this::isOnGpu);
            return Stream.concat(
                            inputs(node).stream().filter(input -> !isOnGpu(input)),
                            givesRows ? Stream.of(node) : Stream.empty())
                    .map(Decision::conversion)
                    .reduce(Payoff.ofGain(node, facts(node).gain()), Payoff::plus);
        }

        private static Payoff conversion(PlanNode node) {
            return Payoff.ofConversion(node, conversionCost(node));
        }

        private static double conversionCost(PlanNode node) {
            return node.size().rows() * ConversionCost.ofRow(node.origin().rowType().getChildren());
        }

        private static PlacementFacts facts(PlanNode node) {
            return node.origin().placement();
        }
    }
}

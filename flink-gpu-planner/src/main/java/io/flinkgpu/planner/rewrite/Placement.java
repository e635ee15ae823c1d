package io.flinkgpu.planner.rewrite;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.planner.expression.VariableScaleDecimals;
import io.flinkgpu.planner.rule.ColumnTypes;
import io.flinkgpu.planner.rule.Planning;
import io.flinkgpu.planner.rule.Rule;
import io.flinkgpu.planner.rule.Rules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalExchange;

/** Decides which of Flink's nodes are converted, and why each of the others stays. */
final class Placement {
    private static final String UNSURE_SCALES =
            "the statement rounds decimals to places that are not written as a literal";

    private static final String NEEDS_FUSION =
            "the order of rows or a timestamp's finer digits depend on how Flink fuses its operators, which it does only in a statement without GPU nodes";

    private static final String POOR_GAIN =
            "it would not repay the conversions around it ('" + GpuOptions.PLACEMENT.key() + "')";

    private final Planning planning;
    private final FineTimestamps timestamps;
    private final Map<RelNode, Rule<RelNode>> converted = new IdentityHashMap<>();
    private final Map<RelNode, String> reasons = new IdentityHashMap<>();

    Placement(List<RelNode> roots, Planning planning, FineTimestamps timestamps, RowOrder order) {
        this.planning = planning;
        this.timestamps = timestamps;
        List<RelNode> nodes = PlanGraph.nodes(roots, RelNode::getInputs);
        nodes.forEach(this::tag);
        keepVariableScaleDecimalsOnFlink(roots);
        ReadableConfig config = planning.settings().config();
        boolean byCost = config.get(GpuOptions.PLACEMENT) != GpuOptions.Placement.ALWAYS;
        boolean mayKeepCalcs =
                byCost && config.get(GpuOptions.FALLBACK) != GpuOptions.Fallback.FAIL;
        boolean unsettled = true;
        while (unsettled) {
            // Each node that goes back to Flink may take others with it.
            unsettled =
                    nodes.stream()
                            .anyMatch(
                                    node ->
                                            mendSplitPhases(node)
                                                    || keepRowOrder(node, order)
                                                    || mayKeepCalcs && convertAfterCalc(node));
        }
        if (byCost) {
            // Giving up an island brings back the sorts below it, which are islands to judge too.
            boolean changed = true;
            while (changed) {
                changed = dropPoorIslands(roots);
            }
        }
        keepFusionOnFlink(roots, order);
    }

    private void keepFusionOnFlink(List<RelNode> roots, RowOrder order) {
        Predicate<RelNode> dependent =
                node ->
                        !converted.containsKey(node)
                                && (timestamps.dependsOnFusion(node)
                                        || order.dependsOnFusion(node));
        statementsWith(dependent, roots).stream()
                .filter(node -> rule(node).filter(Rule::runsOnFlink).isPresent())
                .forEach(node -> giveBack(node, NEEDS_FUSION));
    }

    /** All nodes of the statements that have such a node, and of those that share any with them. */
    private static List<RelNode> statementsWith(Predicate<RelNode> wanted, List<RelNode> roots) {
        Map<RelNode, List<RelNode>> consumers = PlanGraph.consumers(roots, RelNode::getInputs);
        return PlanGraph.nodes(
                consumers.keySet().stream().filter(wanted).toList(),
                node ->
                        Stream.concat(
                                        node.getInputs().stream(),
                                        requireNonNull(consumers.get(node)).stream())
                                .toList());
    }

    private void giveBack(RelNode node, String reason) {
        converted.remove(node);
        reasons.put(node, reason);
    }

    /** Returns whether the node was given back to Flink. */
    private boolean keepRowOrder(RelNode node, RowOrder order) {
        Optional<String> fallbackReason =
                rule(node).flatMap(rule -> order.fallbackReason(node, converted::containsKey));
        fallbackReason.ifPresent(reason -> giveBack(node, reason));
        return fallbackReason.isPresent();
    }

    /**
     * A calc that takes Flink's rows stays there if it drops so many rows or columns that its
     * result is cheaper to convert than its input. Returns whether it was given back.
     */
    private boolean convertAfterCalc(RelNode node) {
        Rule<RelNode> rule = converted.get(node);
        if (rule == null
                || !(node instanceof Calc calc)
                || converted.containsKey(calc.getInput())
                || !inputs(calc).equals(calc.getInputs())) {
            return false;
        }
        boolean cheaper =
                rule.gain(calc, planning) + planning.conversionCost(calc)
                        < planning.conversionCost(calc.getInput());
        if (cheaper) {
            giveBack(calc, POOR_GAIN);
        }
        return cheaper;
    }

    Optional<Rule<RelNode>> rule(RelNode node) {
        return Optional.ofNullable(converted.get(node));
    }

    String reason(RelNode node) {
        return requireNonNull(reasons.get(node), "The node is converted");
    }

    /** The nodes whose rows a node takes in the mixed plan. */
    List<RelNode> inputs(RelNode node) {
        Rule<RelNode> rule = converted.get(node);
        return rule == null
                ? node.getInputs()
                : node.getInputs().stream().map(input -> Enforcers.skip(input, rule)).toList();
    }

    private void tag(RelNode node) {
        Optional<Rule<RelNode>> rule = Rules.of(node);
        Optional<String> fallbackReason =
                rule.isPresent()
                        ? fallbackReason(node, rule.get())
                        : Optional.of(withoutRule(node));
        fallbackReason.ifPresentOrElse(
                reason -> reasons.put(node, reason), () -> converted.put(node, rule.orElseThrow()));
    }

    private Optional<String> fallbackReason(RelNode node, Rule<RelNode> rule) {
        if (planning.settings().isDisabled(rule.name())) {
            return Optional.of(rule.name() + " is listed in '" + GpuOptions.DISABLED.key() + "'");
        }
        return ColumnTypes.fallbackReason(node)
                .or(() -> rule.fallbackReason(node, planning))
                .or(
                        () ->
                                rule.runsOnFlink()
                                        ? timestamps.fallbackReason(node, rule.evaluated(node))
                                        : Optional.empty());
    }

    /**
     * What Flink makes of {@link VariableScaleDecimals} depends on where it stores rows, which
     * follows from what it fuses, and on how its scans divide the rows among tasks. So no node is
     * converted.
     */
    private void keepVariableScaleDecimalsOnFlink(List<RelNode> roots) {
        for (RelNode node : statementsWith(VariableScaleDecimals::comeFrom, roots)) {
            Rule<RelNode> rule = converted.remove(node);
            if (rule != null) {
                if (!rule.runsOnFlink()) {
                    throw new TableException(
                            String.format(
                                    "A %s cannot take this result, since %s. Put a CAST to another decimal type around each such ROUND or TRUNCATE.",
                                    rule.name(), UNSURE_SCALES));
                }
                reasons.put(node, UNSURE_SCALES);
            }
        }
    }

    /** Returns whether a phase was given back to Flink, since its other phase stays there. */
    private boolean mendSplitPhases(RelNode node) {
        Optional<RelNode> partial =
                Rules.of(node)
                        .filter(rule -> rule.goesWithItsInput(node))
                        .map(rule -> Enforcers.skip(node.getInput(0), rule));
        if (partial.isEmpty()
                || converted.containsKey(node) == converted.containsKey(partial.get())) {
            return false;
        }
        giveBack(
                converted.containsKey(node) ? node : partial.get(),
                "its other phase stays on Flink");
        return true;
    }

    private static String withoutRule(RelNode node) {
        if (node instanceof BatchPhysicalExchange) {
            return MixedPlan.SERVES_FLINK;
        }
        return MixedPlan.isSink(node) ? "a sink takes rows" : "there is no GPU operator for it";
    }

    private boolean dropPoorIslands(List<RelNode> roots) {
        Map<RelNode, List<RelNode>> consumers = PlanGraph.consumers(roots, this::inputs);
        Set<RelNode> judged = Collections.newSetFromMap(new IdentityHashMap<>());
        List<RelNode> dropped = new ArrayList<>();
        for (RelNode node : consumers.keySet()) {
            if (converted.containsKey(node) && !judged.contains(node)) {
                List<RelNode> island =
                        PlanGraph.nodes(
                                List.of(node),
                                member ->
                                        Stream.concat(
                                                        inputs(member).stream(),
                                                        requireNonNull(consumers.get(member))
                                                                .stream())
                                                .filter(converted::containsKey)
                                                .toList());
                judged.addAll(island);
                if (island.stream()
                                .mapToDouble(
                                        member ->
                                                profit(
                                                        member,
                                                        requireNonNull(consumers.get(member))))
                                .sum()
                        <= 0) {
                    dropped.addAll(island);
                }
            }
        }
        dropped.forEach(node -> giveBack(node, POOR_GAIN));
        return !dropped.isEmpty();
    }

    private double profit(RelNode node, List<RelNode> consumers) {
        double rowsIn =
                inputs(node).stream()
                        .filter(input -> !converted.containsKey(input))
                        .mapToDouble(planning::conversionCost)
                        .sum();
        boolean givesRows =
                consumers.isEmpty() || !consumers.stream().allMatch(converted::containsKey);
        return rule(node).orElseThrow().gain(node, planning)
                - rowsIn
                - (givesRows ? planning.conversionCost(node) : 0);
    }
}

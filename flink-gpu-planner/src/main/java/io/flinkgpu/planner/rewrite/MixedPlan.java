package io.flinkgpu.planner.rewrite;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.rule.PlanSettings;
import io.flinkgpu.planner.workers.MixedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLegacySink;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;

/** A physical plan of GPU nodes and Flink's, with the reason for each of Flink's. */
@Internal
public final class MixedPlan {
    static final String SERVES_FLINK = "it serves an operator that stays on Flink";

    private final List<RelNode> roots;
    private final List<RelNode> nodes;
    private final Map<RelNode, String> reasons;

    private MixedPlan(List<RelNode> roots, Map<RelNode, String> reasons) {
        this.roots = roots;
        this.nodes = PlanGraph.nodes(roots, RelNode::getInputs);
        this.reasons = reasons;
    }

    /** Rewrites Flink's physical plan, and fails if the options forbid what had to stay. */
    public static MixedPlan of(PhysicalPlan physical, PlanSettings settings) {
        Converter converter = new Converter(physical, settings);
        List<RelNode> converted = physical.roots().stream().map(converter::promisedRows).toList();
        Sharing sharing =
                new Sharing(converted, converter.reasons(), MixedCluster.of(settings.config()));
        MixedPlan plan =
                new MixedPlan(
                        converted.stream().map(sharing::rewrite).toList(), converter.reasons());
        if (settings.config().get(GpuOptions.FALLBACK) == GpuOptions.Fallback.FAIL) {
            plan.refuseFallbacks();
        }
        return plan;
    }

    /** Whether the node sends a query's rows to the client. Flink hides that sink's class. */
    static boolean isQueryResult(RelNode node) {
        return node instanceof BatchPhysicalSink sink
                && sink.tableSink().getClass().getSimpleName().equals("CollectDynamicSink");
    }

    static boolean isSink(RelNode node) {
        return node instanceof BatchPhysicalSink || node instanceof BatchPhysicalLegacySink<?>;
    }

    public List<RelNode> roots() {
        return roots;
    }

    /**
     * The plan for tools. The graph is that of the roots, before Flink's processors have seen it.
     */
    public PlanReport report(ExecNodeGraph graph) {
        return PlanReporter.of(roots, reasons, graph);
    }

    private void refuseFallbacks() {
        List<String> fallbacks =
                nodes.stream()
                        .filter(
                                node ->
                                        !(node instanceof GpuNode
                                                || node instanceof TableScan
                                                || node instanceof Values
                                                || isSink(node)))
                        .map(this::describeFallback)
                        .toList();
        if (!fallbacks.isEmpty()) {
            throw new TableException(
                    String.format(
                            "'%s' is 'fail', and these nodes would stay on Flink's operators:%n  %s%nSet it to 'allow' to run them there.",
                            GpuOptions.FALLBACK.key(),
                            String.join(System.lineSeparator() + "  ", fallbacks)));
        }
    }

    private String describeFallback(RelNode node) {
        String name = node.getRelTypeName().replaceFirst("^BatchPhysical", "");
        return String.format(
                "%s(%s) stays on Flink: %s",
                name, String.join(", ", node.getRowType().getFieldNames()), reasons.get(node));
    }

    /** The section of EXPLAIN that tells what stays on the CPU, and why. */
    public String explain() {
        List<String> lines = new ArrayList<>(List.of("", "== GPU Placement =="));
        int onGpu = 0;
        int conversions = 0;
        for (RelNode node : nodes) {
            if (!(node instanceof GpuNode gpu)) {
                lines.add("* " + describeFallback(node));
            } else if (gpu.stagePart() instanceof StagePart.FromRows
                    || gpu.stagePart() instanceof StagePart.ToRows) {
                conversions++;
            } else {
                onGpu++;
                gpu.label()
                        .hostExpressions()
                        .forEach(
                                expression ->
                                        lines.add(
                                                "* Flink's code inside "
                                                        + gpu.label().name()
                                                        + " evaluates "
                                                        + expression));
            }
        }
        lines.add(
                String.format(
                        "Nodes on the GPU: %d, on Flink: %d. Conversions: %d.",
                        onGpu, nodes.size() - onGpu - conversions, conversions));
        return String.join(System.lineSeparator(), lines) + System.lineSeparator();
    }
}

package io.flinkgpu.planner.explain;

import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.CorrelateNode;
import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.KeyFilterNode;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.TruncateTimestampsNode;
import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.annotation.Internal;

/** Completes a node's label with the terms that depend on what the passes have made of the node. */
@Internal
public final class ExplainTerms {
    private ExplainTerms() {}

    public static NodeLabel of(PlanNode node) {
        NodeLabel label = node.header().label();
        if (node instanceof ScanNode scan) {
            return inOrder(withColumns(label, scan), scan.inFileOrder());
        }
        if (node instanceof JoinNode join) {
            return inOrder(
                    label.withNames("select", join.names())
                            .with("build", join.strategy().build() == 0 ? "left" : "right"),
                    join.order() != JoinOutputOrder.ANY);
        }
        if (node instanceof KeyFilterNode filter) {
            return label.withNames(
                    "keys", ColumnNumbers.pick(filter.names(), filter.condition().leftKeys()));
        }
        if (node instanceof ExchangeNode exchange) {
            Distribution target = exchange.target();
            String kind = target.kind().name().toLowerCase(Locale.ROOT);
            return label.with(
                    "distribution",
                    target.kind() == Distribution.Kind.HASH
                            ? kind + ColumnNumbers.pick(exchange.names(), target.columns())
                            : kind);
        }
        if (node instanceof TruncateTimestampsNode truncation) {
            return label.withNames(
                    "toMilliseconds",
                    truncation.truncated().stream().sorted().map(truncation.names()::get).toList());
        }
        return node instanceof CorrelateNode || node instanceof CalcNode && isPruned(node)
                ? label.withNames("select", node.names())
                : label;
    }

    private static NodeLabel withColumns(NodeLabel label, ScanNode scan) {
        NodeLabel read = label.with("fields", scan.source().describe(scan.columns(), scan.usage()));
        int[] shared =
                Arrays.stream(scan.columns()).filter(scan.sharedColumns()::containsKey).toArray();
        return shared.length == 0
                ? read
                : read.with("shared", scan.source().describe(shared, scan.usage()));
    }

    private static boolean isPruned(PlanNode node) {
        FlinkOrigin origin = node.header().origin();
        return origin != null && node.width() < origin.rowType().getFieldCount();
    }

    private static NodeLabel inOrder(NodeLabel label, boolean keepsFlinksOrder) {
        return keepsFlinksOrder ? label.with("rowOrder", "kept") : label;
    }
}

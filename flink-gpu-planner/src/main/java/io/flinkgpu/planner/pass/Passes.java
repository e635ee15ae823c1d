package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanOptions;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Runs all the passes, which turn a translated plan into one that can be fused into stages. */
@Internal
public final class Passes {
    private static final List<Pass> IN_ORDER =
            List.of(
                    // Until these are done, the plan has a node for each of Flink's.
                    new Placement(),
                    new FlinkEnforcerRemoval(),
                    new TimestampTruncation(),
                    new PromisedOrder(),
                    new SequenceUnfolding(),
                    // A node that Flink reuses is still one node here, and GPU nodes read Flink's
                    // directly.
                    new UsedColumns(),
                    new BranchFusion(),
                    new RowConversions(),
                    // Rewrites of GPU nodes. Each node's layout says what it will be once the
                    // exchanges and sorts are in.
                    new LateMaterialization(),
                    new ScanDuplication(),
                    new ColumnPruning(),
                    new SingleTaskAggregates(),
                    new JoinStrategies(),
                    new ShorterJoinChains(),
                    new EarlyAggregation(),
                    new KeyFilters(),
                    // These meet the nodes' requirements, so no pass that changes a layout may
                    // follow them.
                    new FlinkEnforcerInsertion(),
                    new ExchangeInsertion(),
                    new SharedNodeExchanges(),
                    new SortInsertion(),
                    // The scans and their columns are final.
                    new SharedColumns(),
                    new FallbackCheck());

    private Passes() {}

    public static Plan run(Plan translated, PlanOptions options) {
        Plan plan = translated;
        for (Pass pass : IN_ORDER) {
            plan = pass.apply(plan, options);
        }
        return plan;
    }
}

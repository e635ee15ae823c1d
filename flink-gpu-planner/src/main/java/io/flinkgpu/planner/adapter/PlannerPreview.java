package io.flinkgpu.planner.adapter;

import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.ScriptPreview;
import io.flinkgpu.planner.preview.StandInScans;
import io.flinkgpu.planner.preview.StandIns;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;

/** The planner's side of a preview. The planner tells it of each step, on one thread. */
@Internal
public final class PlannerPreview implements ScriptPreview {
    private final ThreadLocal<PlannerPreview> current;
    private final StandIns standIns = new StandIns();

    /** Both are those of the statement that is being planned. */
    private StandInScans scans = new StandInScans(standIns);

    private List<RelNode> roots = List.of();

    /**
     * @param current where the planner finds this preview, for as long as it plans a statement
     */
    public PlannerPreview(ThreadLocal<PlannerPreview> current) {
        this.current = current;
    }

    @Override
    public Forecast plan(Runnable explain, boolean wouldRun) {
        scans = new StandInScans(standIns);
        roots = List.of();
        current.set(this);
        try {
            explain.run();
        } catch (Planned done) {
            return done.forecast;
        } finally {
            current.remove();
            // Also if the plugin's options refuse the plan, so that only this statement is blamed.
            if (wouldRun) {
                standIns.assumeRun(roots);
            }
        }
        throw new IllegalStateException("The plugin has not seen the statement's plan");
    }

    @Override
    public void assumeCreated(ObjectIdentifier table) {
        standIns.assumeCreated(table);
    }

    public StandIns standIns() {
        return standIns;
    }

    public StandInScans scans() {
        return scans;
    }

    /** Takes the roots of Flink's physical plan. */
    public void optimized(List<RelNode> physical) {
        roots = physical;
    }

    /** Ends the planning of the statement, and so never returns. */
    public void finish(MixedPlan plan, ExecNodeGraph graph) {
        throw new Planned(plan.forecast(graph, scans.warnings()));
    }

    private static final class Planned extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient Forecast forecast;

        Planned(Forecast forecast) {
            super(null, null, false, false);
            this.forecast = forecast;
        }
    }
}

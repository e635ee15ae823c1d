package io.flinkgpu.benchmarks.session;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.ScriptPreview;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.Operation;

/** A {@link ScriptPreview} of a session's statements, wherever the plugin would plan them. */
@Internal
public final class SessionPreview {
    private final TableEnvironmentImpl session;

    /** Empty if the session has Flink's own planner. */
    private final Optional<ScriptPreview> preview;

    public SessionPreview(TableEnvironment session) {
        this.session = (TableEnvironmentImpl) session;
        this.preview =
                this.session.getPlanner() instanceof PlanReport.Source planner
                        ? Optional.of(planner.newPreview())
                        : Optional.empty();
    }

    /**
     * Gives nothing if the plugin is switched off.
     *
     * @param job a query, or the inserts that run together
     * @param wouldRun whether later statements are to see what this one writes
     */
    public Optional<Forecast> plan(List<Operation> job, boolean wouldRun) {
        return preview.filter(unused -> session.getConfig().get(GpuOptions.ENABLED))
                .map(planner -> planner.plan(() -> session.explainInternal(job), wouldRun));
    }

    /** See {@link ScriptPreview#assumeCreated}. */
    public void assumeCreated(ObjectIdentifier table) {
        preview.ifPresent(planner -> planner.assumeCreated(table));
    }
}

package io.flinkgpu.cli.script;

import io.flinkgpu.cli.report.StatementReport;
import io.flinkgpu.hook.PlanReport;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.jspecify.annotations.Nullable;

/**
 * Listens to a session's planner and keeps the plan that the plugin made for the latest statement,
 * for that statement's report.
 */
final class PlanRecorder {
    static final String STOCK_PLAN =
            "Stock Flink plans this: the plugin is switched off, or the plan is a compiled one.";

    private @Nullable PlanReport last;

    PlanRecorder(TableEnvironment session) {
        if (((TableEnvironmentImpl) session).getPlanner() instanceof PlanReport.Source planner) {
            planner.observe(plan -> last = plan);
        }
    }

    /** Forgets the plans of earlier statements. */
    void reset() {
        last = null;
    }

    StatementReport report(Script.Statement statement, Optional<StatementReport.Run> run) {
        return new StatementReport(
                Secrets.hide(statement),
                Optional.ofNullable(last).map(Secrets::hide),
                STOCK_PLAN,
                run);
    }
}

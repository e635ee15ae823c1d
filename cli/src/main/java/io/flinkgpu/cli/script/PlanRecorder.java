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
    private @Nullable PlanReport last;

    /**
     * @param then runs once a plan is caught, before it is translated
     */
    PlanRecorder(TableEnvironment session, Runnable then) {
        if (((TableEnvironmentImpl) session).getPlanner() instanceof PlanReport.Source planner) {
            planner.observe(
                    plan -> {
                        last = plan;
                        then.run();
                    });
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
                "Stock Flink plans this: the plugin is switched off, or the plan is a compiled one.",
                run);
    }
}

package io.flinkgpu.cli.script;

import io.flinkgpu.cli.report.StatementReport;
import io.flinkgpu.hook.WrittenRows;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.operations.Operation;

/**
 * Handles a script's statements for {@code flink-gpu sql}: it runs each, prints its result and
 * keeps its plan and measurements for the profile.
 */
@Internal
public final class StatementExecutor implements StatementHandler {
    private final TableEnvironmentInternal session;
    private final PrintWriter out;
    private final PlanRecorder plans;
    private final List<StatementReport> reports = new ArrayList<>();

    public StatementExecutor(TableEnvironment session, PrintWriter out) {
        this.session = (TableEnvironmentInternal) session;
        this.out = out;
        if (((TableEnvironmentImpl) session).getPlanner() instanceof WrittenRows.Source planner) {
            planner.countWrittenRows();
        }
        this.plans = new PlanRecorder(session);
    }

    @Override
    public void handle(Script.Statement statement, Operation operation) throws Exception {
        execute(statement, operation);
    }

    /** Gives the measurements of the statement's job, if it has one. */
    Optional<StatementReport.Run> execute(Script.Statement statement, Operation operation)
            throws Exception {
        plans.reset();
        ResultPrinter printer = new ResultPrinter(out, session.getConfig());
        TableResultInternal result;
        try (ProcedureJobs jobs = new ProcedureJobs(session)) {
            result = session.executeInternal(operation);
            jobs.await();
        }
        Optional<StatementReport.Run> run =
                printer.print(operation, result, plans.report(statement, Optional.empty()).plan());
        if (run.isPresent()) {
            reports.add(plans.report(statement, run));
        }
        return run;
    }

    /** One for each job that has finished. */
    public List<StatementReport> reports() {
        return List.copyOf(reports);
    }
}

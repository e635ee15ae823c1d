package io.flinkgpu.cli.script;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.cli.dryrun.DryRun;
import io.flinkgpu.cli.dryrun.Locations;
import io.flinkgpu.cli.report.ScriptReport;
import io.flinkgpu.cli.report.ScriptSummary;
import io.flinkgpu.cli.report.StatementReport;
import io.flinkgpu.cli.report.StatementReport.Verdict;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.hook.ScriptPreview;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.DeleteFromFilterOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.ShowOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.ddl.AlterOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.table.operations.ddl.CreateOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;

/**
 * Handles a script's statements for {@code flink-gpu explain}: it plans queries and inserts, runs
 * no job, and goes on after a failure. It changes nothing that outlives the session.
 */
@Internal
public final class StatementExplainer implements StatementHandler {
    private final TableEnvironmentInternal session;
    private final DryRun definitions;

    /** Empty if the session has Flink's own planner. */
    private final Optional<ScriptPreview> preview;

    private final List<StatementReport> reports = new ArrayList<>();
    private final List<ScriptSummary.Warning> warnings = new ArrayList<>();
    private final List<ScriptException> failures = new ArrayList<>();

    /**
     * @param scratch a folder for the tables that stand in for new ones, which the caller deletes
     */
    public StatementExplainer(TableEnvironment session, Path scratch) throws IOException {
        this.session = (TableEnvironmentInternal) session;
        this.definitions = DryRun.withConnectors(session, scratch);
        this.preview =
                ((TableEnvironmentImpl) session).getPlanner() instanceof PlanReport.Source planner
                        ? Optional.of(planner.newPreview())
                        : Optional.empty();
    }

    @Override
    public void handle(Script.Statement statement, Operation operation) throws IOException {
        if (operation instanceof ExplainOperation explain) {
            plan(statement, parts(explain.getChild()), false);
        } else if (isJob(operation)) {
            List<Operation> jobs = new ArrayList<>();
            for (Operation part : parts(operation)) {
                jobs.add(withTableCreated(part));
            }
            plan(statement, jobs, true);
        } else if (operation instanceof CreateTableOperation create) {
            create(create);
        } else if (definitions.apply(operation)) {
            checkWarehouse(statement, operation);
        } else if (!(operation instanceof ShowOperation)) {
            reports.add(
                    StatementReport.withoutPlan(
                            Secrets.hide(statement),
                            Verdict.SKIPPED,
                            changesCatalog(operation)
                                    ? "Skipped, since it could change a catalog that is not in memory."
                                    : "Skipped, since it has no plan."));
        }
    }

    @Override
    public void failed(Script.Statement statement, ScriptException failure) {
        failures.add(failure);
        reports.add(
                StatementReport.withoutPlan(
                        Secrets.hide(statement), Verdict.FAILED, Secrets.hide(failure.reason())));
    }

    /** It has each statement that has a plan, was skipped or has failed. */
    public ScriptReport report(Script script) {
        return new ScriptReport(
                script.file().toString(),
                Optional.of(new ScriptSummary(reports, warnings)),
                List.copyOf(reports));
    }

    public List<ScriptException> failures() {
        return List.copyOf(failures);
    }

    /** Does what Flink does before the job of a CREATE or REPLACE TABLE AS, and gives that job. */
    private Operation withTableCreated(Operation operation) throws IOException {
        if (operation instanceof CreateTableASOperation create) {
            create(create.getCreateTableOperation());
            return create.toSinkModifyOperation(session.getCatalogManager());
        }
        if (operation instanceof ReplaceTableAsOperation replace) {
            ObjectIdentifier table = replace.getCreateTableOperation().getTableIdentifier();
            definitions.apply(new DropTableOperation(table, replace.isCreateOrReplace(), false));
            create(replace.getCreateTableOperation());
            return replace.toSinkModifyOperation(session.getCatalogManager());
        }
        return operation;
    }

    private void create(CreateTableOperation create) throws IOException {
        ObjectIdentifier table = create.getTableIdentifier();
        boolean existed = session.getCatalogManager().getTable(table).isPresent();
        definitions.apply(create);
        if (!existed
                && definitions.isPlaceholder(session.getCatalogManager().getTableOrError(table))) {
            preview.ifPresent(planner -> planner.assumeCreated(table));
        }
    }

    private void checkWarehouse(Script.Statement statement, Operation operation)
            throws IOException {
        if (operation instanceof CreateCatalogOperation create) {
            String warehouse = create.getProperties().get("warehouse");
            // A REST catalog takes a name here.
            if (warehouse != null && warehouse.contains("/") && Locations.isMissing(warehouse)) {
                warnings.add(
                        new ScriptSummary.Warning(
                                statement.line(),
                                Secrets.hide(
                                        Reason.of(
                                                "the warehouse %s of the catalog %s does not exist"
                                                        .formatted(
                                                                warehouse, create.getCatalogName()),
                                                "check its 'warehouse', unless the script is to create it"))));
            }
        }
    }

    private void plan(Script.Statement statement, List<Operation> jobs, boolean wouldRun) {
        Script.Statement shown = Secrets.hide(statement);
        reports.add(
                preview.filter(unused -> session.getConfig().get(GpuOptions.ENABLED))
                        .map(planner -> planner.plan(() -> session.explainInternal(jobs), wouldRun))
                        .map(forecast -> StatementReport.explained(shown, Secrets.hide(forecast)))
                        .orElseGet(
                                () ->
                                        StatementReport.withoutPlan(
                                                shown, Verdict.FLINK, PlanRecorder.STOCK_PLAN)));
    }

    private static List<Operation> parts(Operation operation) {
        return operation instanceof StatementSetOperation set
                ? List.copyOf(set.getOperations())
                : List.of(operation);
    }

    private static boolean isJob(Operation operation) {
        return operation instanceof QueryOperation
                || operation instanceof StatementSetOperation
                || operation instanceof ModifyOperation
                        && !(operation instanceof DeleteFromFilterOperation);
    }

    private static boolean changesCatalog(Operation operation) {
        return operation instanceof CreateOperation
                || operation instanceof AlterOperation
                || operation instanceof DropOperation;
    }
}

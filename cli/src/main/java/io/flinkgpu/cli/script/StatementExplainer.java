package io.flinkgpu.cli.script;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.cli.report.StatementReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.DeleteFromFilterOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.LoadModuleOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.ShowOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.UnloadModuleOperation;
import org.apache.flink.table.operations.UseOperation;
import org.apache.flink.table.operations.command.AddJarOperation;
import org.apache.flink.table.operations.ddl.AlterOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogFunctionOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.table.operations.ddl.CreateOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateTempSystemFunctionOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.operations.ddl.DropOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.table.operations.ddl.DropTempSystemFunctionOperation;
import org.apache.flink.table.operations.ddl.DropViewOperation;

/**
 * Handles a script's statements for {@code flink-gpu explain}: it plans queries and inserts, and
 * runs no job. It changes nothing that outlives the session.
 */
@Internal
public final class StatementExplainer implements StatementHandler {
    private final TableEnvironmentInternal session;
    private final PlanRecorder plans;
    private final List<StatementReport> reports = new ArrayList<>();

    public StatementExplainer(TableEnvironment session) {
        this.session = (TableEnvironmentInternal) session;
        this.plans =
                new PlanRecorder(
                        session,
                        () -> {
                            throw new Planned();
                        });
    }

    @Override
    public void handle(Script.Statement statement, Operation operation) {
        if (operation instanceof ExplainOperation explain) {
            plan(statement, explain.getChild());
        } else if (operation instanceof CreateTableASOperation create) {
            plan(statement, operation);
            handle(statement, create.getCreateTableOperation());
        } else if (operation instanceof ReplaceTableAsOperation replace) {
            plan(statement, operation);
            handle(
                    statement,
                    new DropTableOperation(
                            replace.getCreateTableOperation().getTableIdentifier(), true, false));
            handle(statement, replace.getCreateTableOperation());
        } else if (isJob(operation)) {
            plan(statement, operation);
        } else if (staysInSession(operation)
                || changesCatalog(operation) && changesOnlyMemory(operation)) {
            session.executeInternal(operation);
        } else if (!(operation instanceof ShowOperation)) {
            reports.add(
                    new StatementReport(
                            Secrets.hide(statement),
                            Optional.empty(),
                            changesCatalog(operation)
                                    ? "Skipped, since it could change a catalog that is not in memory."
                                    : "Skipped, since it has no plan.",
                            Optional.empty()));
        }
    }

    /** One for each statement that has a plan or was skipped. */
    public List<StatementReport> reports() {
        return List.copyOf(reports);
    }

    private void plan(Script.Statement statement, Operation operation) {
        plans.reset();
        try {
            if (session.getConfig().get(GpuOptions.ENABLED)) {
                session.explainInternal(
                        operation instanceof StatementSetOperation set
                                ? new ArrayList<>(set.getOperations())
                                : List.of(operation));
            }
        } catch (Planned expected) {
            // The watch has the plan.
        }
        reports.add(plans.report(statement, Optional.empty()));
    }

    private static boolean isJob(Operation operation) {
        return operation instanceof QueryOperation
                || operation instanceof StatementSetOperation
                || operation instanceof ModifyOperation
                        && !(operation instanceof DeleteFromFilterOperation);
    }

    private static boolean staysInSession(Operation operation) {
        return Stream.of(
                                UseOperation.class,
                                LoadModuleOperation.class,
                                UnloadModuleOperation.class,
                                AddJarOperation.class,
                                CreateCatalogOperation.class,
                                CreateTempSystemFunctionOperation.class,
                                DropTempSystemFunctionOperation.class)
                        .anyMatch(kind -> kind.isInstance(operation))
                || operation instanceof CreateTableOperation table && table.isTemporary()
                || operation instanceof CreateViewOperation view && view.isTemporary()
                || operation instanceof CreateCatalogFunctionOperation function
                        && function.isTemporary()
                || operation instanceof DropTableOperation droppedTable
                        && droppedTable.isTemporary()
                || operation instanceof DropViewOperation droppedView && droppedView.isTemporary();
    }

    private static boolean changesCatalog(Operation operation) {
        return operation instanceof CreateOperation
                || operation instanceof AlterOperation
                || operation instanceof DropOperation;
    }

    private boolean changesOnlyMemory(Operation operation) {
        return target(operation)
                .map(object -> Stream.of(object.getCatalogName()))
                .orElseGet(() -> Arrays.stream(session.listCatalogs()))
                .flatMap(name -> session.getCatalog(name).stream())
                .allMatch(catalog -> catalog.getClass() == GenericInMemoryCatalog.class);
    }

    /** What an operation changes, for the usual ones. Any other may change any catalog. */
    private static Optional<ObjectIdentifier> target(Operation operation) {
        if (operation instanceof CreateTableOperation create) {
            return Optional.of(create.getTableIdentifier());
        } else if (operation instanceof DropTableOperation drop) {
            return Optional.of(drop.getTableIdentifier());
        } else if (operation instanceof CreateViewOperation create) {
            return Optional.of(create.getViewIdentifier());
        } else if (operation instanceof DropViewOperation drop) {
            return Optional.of(drop.getViewIdentifier());
        } else if (operation instanceof CreateCatalogFunctionOperation create) {
            return Optional.of(create.getFunctionIdentifier());
        }
        return Optional.empty();
    }

    /** Ends planning early, since translating an insert already makes folders under its table. */
    private static final class Planned extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }
}

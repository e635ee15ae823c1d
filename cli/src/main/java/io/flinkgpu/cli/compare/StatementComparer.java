package io.flinkgpu.cli.compare;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.cli.dryrun.DryRun;
import io.flinkgpu.cli.script.Operations;
import io.flinkgpu.cli.script.Script;
import io.flinkgpu.cli.script.ScriptException;
import io.flinkgpu.cli.script.StatementHandler;
import io.flinkgpu.hook.LogicalQuery;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.TruncateTableOperation;
import org.apache.flink.table.operations.ddl.AlterTableOperation;
import org.apache.flink.table.operations.ddl.AnalyzeTableOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.util.FileUtils;

/**
 * Handles a script's statements for {@code flink-gpu sql --compare}: it compares each query and the
 * query of each insert, and changes no table or catalog.
 */
@Internal
public final class StatementComparer implements StatementHandler {
    private final TableEnvironmentImpl session;
    private final LogicalQuery.Source planner;
    private final Path scratch;
    private final DryRun definitions;
    private final UnmadeChanges changes;
    private final ComparisonPrinter printer;
    private boolean warm;

    /**
     * @param scratch a folder for results and stand-ins, which the caller deletes
     */
    public StatementComparer(TableEnvironment session, Script script, Path scratch, PrintWriter out)
            throws IOException {
        this.session = (TableEnvironmentImpl) session;
        checkState(
                this.session.getPlanner() instanceof LogicalQuery.Source,
                "The plugin is not active: put its jar ahead of Flink's on the classpath");
        this.planner = (LogicalQuery.Source) this.session.getPlanner();
        this.scratch = scratch;
        this.definitions = new DryRun(session, scratch);
        this.changes = new UnmadeChanges(this.session, definitions, scratch);
        this.printer = new ComparisonPrinter(script.file(), out);
    }

    @Override
    public void handle(Script.Statement statement, Operation operation) throws Exception {
        int line = statement.line();
        if (operation instanceof QueryOperation query) {
            compare(line, "query", query, true);
        } else if (operation instanceof StatementSetOperation set) {
            modify(line, set.getOperations());
        } else if (operation instanceof ModifyOperation modification) {
            modify(line, List.of(modification));
        } else if (operation instanceof AnalyzeTableOperation analysis) {
            analyze(line, analysis);
        } else if (!Operations.onlyPrints(operation) && !definitions.apply(operation)) {
            skip(line, statement.text().split("\\s", 2)[0], target(operation));
        }
    }

    /** A statement may need what a skipped one would have made, such as a new column. */
    @Override
    public void failed(Script.Statement statement, ScriptException failure) throws ScriptException {
        Set<Integer> skipped = changes.skippedLines();
        if (skipped.isEmpty() || !(failure.getCause() instanceof ValidationException invalid)) {
            throw failure;
        }
        printer.print(
                statement.line(),
                "statement",
                Outcome.of(
                        Verdict.NOT_COMPARED,
                        "it is not valid, perhaps because %s did not run: %s"
                                .formatted(UnmadeChanges.lines(skipped), RootCause.of(invalid))));
        changes.addSkipped(statement.line(), Optional.empty());
    }

    public void printSummary() {
        printer.printSummary();
    }

    /** Whether some answers differ, or a query fails on both sides. */
    public boolean foundFault() {
        return printer.foundFault();
    }

    /** Statistics change the plans, and so the times, but no row. */
    private void analyze(int line, AnalyzeTableOperation analysis) {
        ObjectIdentifier table = analysis.getTableIdentifier();
        if (definitions.isInMemory(table.getCatalogName())
                && !changes.affect(session.getCatalogManager().getTableOrError(table))) {
            session.executeInternal(analysis);
        } else {
            printer.print(
                    line,
                    "ANALYZE",
                    Outcome.of(
                            Verdict.NOT_COMPARED,
                            "it did not run, so later plans lack its statistics"));
        }
    }

    /** All inserts of a statement set read the tables as they were before it. */
    private void modify(int line, List<ModifyOperation> modifications) throws Exception {
        List<Insert> compared = new ArrayList<>();
        List<ContextResolvedTable> uncompared = new ArrayList<>();
        for (ModifyOperation modification : modifications) {
            SinkModifyOperation insert = asInsert(modification);
            ContextResolvedTable table = insert.getContextResolvedTable();
            if (insert.isDelete() || insert.isUpdate()) {
                skip(line, insert.isDelete() ? "DELETE" : "UPDATE", Optional.of(table));
                continue;
            }
            String subject = "insert into " + table.getIdentifier().asSummaryString();
            compare(line, subject, insert.getChild(), false)
                    .ifPresentOrElse(
                            ran ->
                                    compared.add(
                                            new Insert(
                                                    line,
                                                    table,
                                                    ran.query(),
                                                    insert.isOverwrite(),
                                                    insert.getStaticPartitions(),
                                                    ran.lacks())),
                            () -> uncompared.add(table));
        }
        for (Insert insert : compared) {
            changes.add(insert);
        }
        uncompared.forEach(table -> changes.addSkipped(line, Optional.of(table)));
    }

    /** Defines the table that a statement creates from a query. */
    private SinkModifyOperation asInsert(ModifyOperation modification) throws IOException {
        if (modification instanceof CreateTableASOperation create) {
            definitions.apply(create.getCreateTableOperation());

        } else if (modification instanceof ReplaceTableAsOperation replace) {
            CreateTableOperation create = replace.getCreateTableOperation();
            definitions.apply(
                    new DropTableOperation(
                            create.getTableIdentifier(), replace.isCreateOrReplace(), false));
            definitions.apply(create);
        }
        return (SinkModifyOperation)
                Operations.withoutCreation(modification, session.getCatalogManager());
    }

    /** Gives the query as it was run, if it can be run. */
    private Optional<UnmadeChanges.Prepared> compare(
            int line, String subject, QueryOperation operation, boolean ordered) throws Exception {
        LogicalQuery query = planner.inspect(operation);
        Optional<String> unreadable =
                query.scans().stream()
                        .flatMap(scan -> definitions.unreadableReason(scan.table()).stream())
                        .findFirst();
        if (unreadable.isPresent()) {
            printer.print(line, subject, Outcome.of(Verdict.NOT_COMPARED, unreadable.get()));
            return Optional.empty();
        }
        UnmadeChanges.Prepared prepared =
                changes.prepare(
                        query.at(ZonedDateTime.now(session.getConfig().getLocalTimeZone())));
        Outcome outcome =
                session.getConfig().get(GpuOptions.ENABLED)
                        ? run(prepared, ordered)
                        : Outcome.of(Verdict.NOT_COMPARED, GpuOptions.ENABLED.key() + " is false");
        printer.print(line, subject, outcome);
        return Optional.of(prepared);
    }

    private Outcome run(UnmadeChanges.Prepared prepared, boolean ordered) throws Exception {
        Path results = Files.createTempDirectory(scratch, "results");
        QueryRunner runner = new QueryRunner(session, results);
        if (!warm) {
            runner.warmUp();
            warm = true;
        }
        Outcome outcome = new QueryComparison(runner, prepared.query(), ordered).run();
        FileUtils.deleteDirectory(results.toFile());
        if (prepared.lacks().isEmpty()) {
            return outcome.withNotes(prepared.notes());
        }
        // It may fail only because a table that it reads has not been written.
        return (outcome.verdict() == Verdict.FAILED
                        ? Outcome.of(Verdict.NOT_COMPARED, outcome.finding())
                        : outcome.incomplete())
                .withNotes(prepared.notes());
    }

    private void skip(int line, String subject, Optional<ContextResolvedTable> table) {
        printer.print(
                line,
                subject,
                Outcome.of(
                        Verdict.NOT_COMPARED,
                        "it did not run, since it could change a table or a catalog"));
        changes.addSkipped(line, table);
    }

    /** The table that a statement alters or empties. */
    private Optional<ContextResolvedTable> target(Operation operation) {
        Optional<ObjectIdentifier> name = Optional.empty();
        if (operation instanceof AlterTableOperation alter) {
            name = Optional.of(alter.getTableIdentifier());
        } else if (operation instanceof TruncateTableOperation truncate) {
            name = Optional.of(truncate.getTableIdentifier());
        }
        return name.flatMap(session.getCatalogManager()::getTable);
    }
}

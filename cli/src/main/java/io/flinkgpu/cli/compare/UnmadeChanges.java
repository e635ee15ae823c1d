package io.flinkgpu.cli.compare;

import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.cli.dryrun.DryRun;
import io.flinkgpu.cli.dryrun.Locations;
import io.flinkgpu.hook.LogicalQuery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.types.DataType;

/**
 * Remembers the changes to tables that the script would have made so far. It lets a later query
 * read a {@link StandIn} for those that it can imitate, and says which others that query lacks.
 */
final class UnmadeChanges {
    /**
     * A query as it is run.
     *
     * @param lacks the lines whose changes are missing from what it reads
     */
    record Prepared(LogicalQuery query, List<String> notes, Set<Integer> lacks) {}

    /**
     * @param table nothing if any table may have changed
     * @param insert nothing if the change cannot be imitated
     */
    private record Change(int line, Optional<ContextResolvedTable> table, Optional<Insert> insert) {
        boolean mayShowIn(ContextResolvedTable read) {
            return table.map(changed -> shows(changed, read)).orElse(true);
        }
    }

    /** A name alone would not do, since a script may drop a table and define another with it. */
    private record Definition(
            ObjectIdentifier name, DataType columns, Map<String, String> options) {
        static Definition of(ContextResolvedTable table) {
            return new Definition(
                    table.getIdentifier(),
                    table.getResolvedSchema().toPhysicalRowDataType(),
                    table.getResolvedTable().getOptions());
        }
    }

    private final TableEnvironmentImpl session;
    private final DryRun definitions;
    private final Path scratch;
    private final List<Change> changes = new ArrayList<>();
    private final Map<Definition, StandIn> standIns = new HashMap<>();

    UnmadeChanges(TableEnvironmentImpl session, DryRun definitions, Path scratch) {
        this.session = session;
        this.definitions = definitions;
        this.scratch = scratch;
    }

    void add(Insert insert) throws IOException {
        ContextResolvedTable table = insert.table();
        StandIn standIn = standIns.get(Definition.of(table));
        if (standIn == null) {
            standIn = new StandIn(session, scratch, table, definitions.isPlaceholder(table));
            standIns.put(Definition.of(table), standIn);
        }
        standIn.add(insert);
        changes.add(new Change(insert.line(), Optional.of(table), Optional.of(insert)));
    }

    /** Notes a change that cannot be imitated, of one table or perhaps of any. */
    void addSkipped(int line, Optional<ContextResolvedTable> table) {
        changes.add(new Change(line, table, Optional.empty()));
    }

    boolean affect(ContextResolvedTable table) {
        return changes.stream().anyMatch(change -> change.mayShowIn(table));
    }

    /** The lines of the statements that were left out. */
    Set<Integer> skippedLines() {
        return changes.stream()
                .filter(change -> change.insert().isEmpty())
                .map(Change::line)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    Prepared prepare(LogicalQuery query) throws Exception {
        Map<ObjectIdentifier, QueryOperation> replacements = new LinkedHashMap<>();
        List<String> notes = new ArrayList<>();
        Set<Integer> lacks = new TreeSet<>();
        for (LogicalQuery.Scan scan : query.scans()) {
            List<Insert> imitated =
                    scan.replaceable()
                            ? imitate(Definition.of(scan.table()), replacements, notes)
                            : List.of();
            imitated.forEach(insert -> lacks.addAll(insert.lacks()));
            changes.stream()
                    .filter(change -> change.insert().filter(imitated::contains).isEmpty())
                    .filter(change -> change.mayShowIn(scan.table()))
                    .forEach(change -> lacks.add(change.line()));
        }
        if (!lacks.isEmpty()) {
            notes.add("What it read lacks any change by %s.".formatted(lines(lacks)));
        }
        return new Prepared(query.reading(replacements), notes, lacks);
    }

    /** Adds a table's stand-in to the replacements, and gives the inserts that it shows. */
    private List<Insert> imitate(
            Definition table,
            Map<ObjectIdentifier, QueryOperation> replacements,
            List<String> notes)
            throws Exception {
        StandIn standIn = standIns.get(table);
        if (standIn == null) {
            return List.of();
        }
        if (!replacements.containsKey(table.name())) {
            try {
                replacements.put(table.name(), standIn.query());
            } catch (RuntimeException | ExecutionException e) {
                standIns.remove(table);
                notes.add(
                        "No stand-in could be made for %s: %s"
                                .formatted(table.name().getObjectName(), RootCause.of(e)));
                return List.of();
            }
            notes.add(
                    "It read a stand-in for %s, as %s would have left it."
                            .formatted(
                                    table.name().getObjectName(),
                                    lines(standIn.inserts().stream().map(Insert::line).toList())));
        }
        return standIn.inserts();
    }

    /** Whether a change to one table may show in another, which may have the same files. */
    private static boolean shows(ContextResolvedTable changed, ContextResolvedTable read) {
        String changedPath = changed.getResolvedTable().getOptions().get("path");
        String readPath = read.getResolvedTable().getOptions().get("path");
        if (changedPath != null && readPath != null) {
            return Locations.overlap(changedPath, readPath);
        }
        // A name such as orders$files is a system table of orders.
        return (read.getIdentifier().asSummaryString() + "$")
                .startsWith(changed.getIdentifier().asSummaryString() + "$");
    }

    /** Such as "line 3" or "lines 3, 8". */
    static String lines(Collection<Integer> numbers) {
        Set<Integer> distinct = new TreeSet<>(numbers);
        return distinct.stream()
                .map(String::valueOf)
                .collect(Collectors.joining(", ", distinct.size() == 1 ? "line " : "lines ", ""));
    }
}

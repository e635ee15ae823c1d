package io.flinkgpu.planner.preview;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.formats.text.TextScan;
import io.flinkgpu.planner.scan.FileSinks;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.scan.LakehouseScans;
import io.flinkgpu.planner.scan.LakehouseSinks;
import io.flinkgpu.planner.statistics.Estimates;
import io.flinkgpu.planner.statistics.ReportEstimates;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.planner.plan.abilities.sink.RowLevelDeleteSpec;
import org.apache.flink.table.planner.plan.abilities.sink.RowLevelUpdateSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** Remembers what the statements so far would have written to files and to lakehouse tables. */
@Internal
public final class StandIns {
    /**
     * Tables of files by their paths, since several may be declared over one folder. Others by
     * name.
     */
    private final Map<String, List<Write>> writes = new HashMap<>();

    /** The paths that were missing when a statement read them, and that none has written. */
    private final Set<String> undelivered = new HashSet<>();

    /** See {@link io.flinkgpu.hook.ScriptPreview#assumeCreated}. */
    public void assumeCreated(ObjectIdentifier table) {
        writes.put(table.asSerializableString(), List.of());
    }

    /** Takes note of the inserts among the roots of a physical plan. */
    public void assumeRun(List<RelNode> roots) {
        Estimates estimates = estimates();
        // All read the tables as they were before the statement.
        Map<BatchPhysicalSink, OptionalDouble> inserts = new LinkedHashMap<>();
        for (RelNode root : roots) {
            if (root instanceof BatchPhysicalSink sink && isInsert(sink)) {
                inserts.put(
                        sink,
                        estimates.isKnown(sink.getInput())
                                ? OptionalDouble.of(estimates.rows(sink.getInput()))
                                : OptionalDouble.empty());
            }
        }
        inserts.forEach(this::add);
    }

    private static boolean isInsert(BatchPhysicalSink sink) {
        return (FileSinks.writesFiles(sink) || LakehouseSinks.isLakehouse(sink))
                && Arrays.stream(sink.abilitySpecs())
                        .noneMatch(
                                spec ->
                                        spec instanceof RowLevelDeleteSpec
                                                || spec instanceof RowLevelUpdateSpec);
    }

    private void add(BatchPhysicalSink sink, OptionalDouble rows) {
        SinkTable table = FileSinks.table(sink);
        String key =
                FileSinks.writesFiles(sink)
                        ? FileTables.location(sink.contextResolvedTable())
                        : sink.contextResolvedTable().getIdentifier().asSerializableString();
        List<Write> all = new ArrayList<>(writes.getOrDefault(key, List.of()));
        if (table.overwrite()
                && table.staticPartitions().keySet().containsAll(table.partitionKeys())) {
            all.removeIf(earlier -> earlier.partition().equals(table.staticPartitions()));
        }
        all.add(new Write(table.staticPartitions(), table.overwrite(), rows));
        writes.put(key, all);
        undelivered.remove(key);
    }

    /** Lets a table whose path does not exist have any rows, unless the script writes it. */
    void assumeDelivered(TableSourceTable table) {
        if (writes(table).isEmpty()) {
            undelivered.add(key(table));
        }
    }

    boolean isUndelivered(TableSourceTable table) {
        return undelivered.contains(key(table));
    }

    /** Empty unless the table is a stand-in. */
    Optional<List<Write>> writes(TableSourceTable table) {
        if (writes.isEmpty() && undelivered.isEmpty()) {
            return Optional.empty();
        }
        return isUndelivered(table)
                ? Optional.of(List.of(Write.UNKNOWN))
                : Optional.ofNullable(writes.get(key(table)));
    }

    private static String key(TableSourceTable table) {
        return FileTables.readsFiles(table)
                ? FileTables.location(table.contextResolvedTable())
                : table.contextResolvedTable().getIdentifier().asSerializableString();
    }

    /** The name of the table, if the node scans a stand-in. */
    public Optional<String> scannedBy(RelNode node) {
        return table(node)
                .filter(table -> writes(table).isPresent())
                .map(table -> table.contextResolvedTable().getIdentifier().getObjectName());
    }

    /**
     * The estimated bytes that a scan of files or of a lakehouse reads, if its table is a stand-in.
     */
    public OptionalDouble fileBytes(RelNode node) {
        if (scannedBy(node).isEmpty()
                || table(node)
                        .filter(
                                table ->
                                        FileTables.readsFiles(table) || LakehouseScans.reads(table))
                        .isEmpty()) {
            return OptionalDouble.empty();
        }
        Estimates estimates = estimates();
        return OptionalDouble.of(
                estimates.isKnown(node)
                        ? estimates.rows(node) * estimates.rowBytes(node)
                        : Double.POSITIVE_INFINITY);
    }

    /** Where a format has no statistics, as JSON has none, these go by the lengths of the files. */
    public Estimates estimates() {
        return new ReportEstimates(this::rowsWithoutStatistics);
    }

    private OptionalDouble rowsWithoutStatistics(TableScan scan) {
        Optional<List<Write>> expected = table(scan).flatMap(this::writes);
        Optional<List<DataFile>> files = FileTables.list(scan);
        OptionalDouble written = Write.rows(expected.orElse(List.of()));
        if (written.isEmpty() || expected.isEmpty() && files.isEmpty()) {
            return OptionalDouble.empty();
        }
        double bytes = files.orElse(List.of()).stream().mapToDouble(DataFile::length).sum();
        return OptionalDouble.of(
                Math.max(1, written.getAsDouble() + bytes / TextScan.GUESSED_LINE_BYTES));
    }

    static Optional<TableSourceTable> table(RelNode node) {
        return node instanceof TableScan scan && scan.getTable() instanceof TableSourceTable table
                ? Optional.of(table)
                : Optional.empty();
    }
}

package io.flinkgpu.planner.preview;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.ordering.JoinOrdering;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.statistics.FooterStatistics;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilitySpec;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRecomputeStatisticsProgram;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.plan.stats.FlinkStatistic;

/**
 * Makes Flink's optimizer plan one statement as if the {@link StandIns} had been written. Their
 * scans survive partition pruning, and get the expected number of rows. It warns of tables that
 * have nothing to read.
 */
@Internal
public final class StandInScans {
    private static final String EXPECTED_ROWS = "gpu_expected_rows";

    private final StandIns standIns;
    private final Set<Reason> warnings = new LinkedHashSet<>();

    /** For each scan whose partitions were pruned, the writes that are left. */
    private final Map<DynamicTableSource, List<Write>> selected = new IdentityHashMap<>();

    public StandInScans(StandIns standIns) {
        this.standIns = standIns;
    }

    public List<Reason> warnings() {
        return List.copyOf(warnings);
    }

    /** Changes a chain that {@link FlinkBatchProgram} has just built, before join ordering does. */
    public void install(FlinkChainedProgram<BatchOptimizeContext> program) {
        String name = FlinkBatchProgram.PREDICATE_PUSHDOWN();
        FlinkOptimizeProgram<BatchOptimizeContext> pushdown = program.remove(name).get();
        String next = JoinOrdering.afterPushdown(program);
        program.addBefore(next, name, (root, context) -> pushDown(pushdown, root, context));
        program.addBefore(
                next, EXPECTED_ROWS, (root, context) -> rewrite(root, this::withExpectedRows));
    }

    private RelNode pushDown(
            FlinkOptimizeProgram<BatchOptimizeContext> pushdown,
            RelNode root,
            BatchOptimizeContext context) {
        RelNode pushed = prune(pushdown.optimize(rewrite(root, this::prepare), context));
        Set<String> emptied = partitionedTables(root);
        emptied.removeAll(partitionedTables(pushed));
        emptied.forEach(
                table ->
                        warnings.add(
                                Reason.of(
                                        "no partition of "
                                                + table
                                                + " passes the filter, so the plan reads nothing of it",
                                        "check the filter, or explain the script once that partition exists")));
        return selected.isEmpty()
                ? pushed
                : new FlinkRecomputeStatisticsProgram().optimize(pushed, context);
    }

    private TableSourceTable prepare(TableSourceTable table) {
        if (!FileTables.readsFiles(table)) {
            return table;
        }
        TableSourceTable prepared = table;
        if (FileTables.isMissing(table)) {
            standIns.assumeDelivered(table);
            prepared = withoutFooters(table);
        }
        if (standIns.isUndelivered(table)) {
            warnings.add(
                    Reason.of(
                            "the path %s of %s does not exist, so the plan assumes a large table"
                                    .formatted(
                                            FileTables.location(table.contextResolvedTable()),
                                            name(table)),
                            "check the table's 'path'"));
        }
        return hasExpectedPartitions(table) ? ExpectedPartitions.shield(prepared) : prepared;
    }

    private boolean hasExpectedPartitions(TableSourceTable table) {
        return FileTables.readsFiles(table)
                && !ExpectedPartitions.keys(table).isEmpty()
                && standIns.writes(table).isPresent();
    }

    private static TableSourceTable withoutFooters(TableSourceTable table) {
        ContextResolvedTable declared = table.contextResolvedTable();
        Map<String, String> options = new HashMap<>(declared.getResolvedTable().getOptions());
        options.put(FooterStatistics.REPORT_OPTION, "none");
        return table.copy(
                table.tableSource(),
                declared.copy(options),
                table.getRowType(),
                new SourceAbilitySpec[0]);
    }

    private RelNode prune(RelNode node) {
        RelNode source = node instanceof Filter filter ? filter.getInput() : node;
        Optional<TableSourceTable> table =
                StandIns.table(source).filter(this::hasExpectedPartitions);
        if (table.isEmpty()) {
            return withInputs(node, node.getInputs().stream().map(this::prune).toList());
        }
        ExpectedPartitions.Pruned pruned =
                ExpectedPartitions.prune(
                        (LogicalTableScan) source,
                        node instanceof Filter filter ? filter.getCondition() : null,
                        standIns.writes(table.get()).orElseThrow());
        selected.put(pruned.source(), pruned.writes());
        return pruned.rows();
    }

    private TableSourceTable withExpectedRows(TableSourceTable table) {
        Optional<List<Write>> all = standIns.writes(table);
        if (all.isEmpty()) {
            return table;
        }
        List<Write> writes = selected.getOrDefault(table.tableSource(), all.get());
        OptionalDouble written =
                FileTables.isJson(table) ? OptionalDouble.empty() : Write.rows(writes);
        TableStats now = table.getStatistic().getTableStats();
        double existing = now == null ? 0 : Math.max(0, now.getRowCount());
        TableStats expected = TableStats.UNKNOWN;
        if (written.isPresent()) {
            double rows = existing + written.getAsDouble();
            if (writes.stream().anyMatch(Write::overwrites)) {
                // Which of the existing partitions are replaced may show only at run time.
                rows =
                        ExpectedPartitions.keys(table).isEmpty()
                                ? written.getAsDouble()
                                : Math.max(existing, written.getAsDouble());
            }
            expected =
                    new TableStats(Math.round(rows), now == null ? Map.of() : now.getColumnStats());
        }
        return table.copy(
                FlinkStatistic.builder()
                        .statistic(table.getStatistic())
                        .tableStats(expected)
                        .build());
    }

    private static Set<String> partitionedTables(RelNode node) {
        Set<String> names = new TreeSet<>();
        StandIns.table(node)
                .filter(
                        table ->
                                FileTables.readsFiles(table)
                                        && !ExpectedPartitions.keys(table).isEmpty())
                .ifPresent(table -> names.add(name(table)));
        node.getInputs().forEach(input -> names.addAll(partitionedTables(input)));
        return names;
    }

    private static String name(TableSourceTable table) {
        return table.contextResolvedTable().getIdentifier().getObjectName();
    }

    private static RelNode rewrite(RelNode node, UnaryOperator<TableSourceTable> change) {
        if (node instanceof LogicalTableScan scan
                && scan.getTable() instanceof TableSourceTable table) {
            return new LogicalTableScan(
                    scan.getCluster(), scan.getTraitSet(), scan.getHints(), change.apply(table));
        }
        return withInputs(
                node, node.getInputs().stream().map(input -> rewrite(input, change)).toList());
    }

    private static RelNode withInputs(RelNode node, List<RelNode> inputs) {
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }
}

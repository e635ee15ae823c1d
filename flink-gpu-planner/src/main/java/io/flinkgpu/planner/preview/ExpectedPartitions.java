package io.flinkgpu.planner.preview;

import io.flinkgpu.planner.scan.FileTables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.abilities.source.PartitionPushDownSpec;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilitySpec;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.plan.stats.FlinkStatistic;
import org.apache.flink.table.planner.plan.utils.PartitionPruner;
import org.apache.flink.table.planner.plan.utils.RexNodeExtractor;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.Seq;

/**
 * Prunes the partitions of a table of files in place of Flink's rule, which would replace the scan
 * with no rows if none of the wanted folders exists yet.
 */
final class ExpectedPartitions {
    /**
     * @param rows the scan, under what is left of its filter
     * @param source that of the scan
     * @param writes those that may have gone to a wanted partition
     */
    record Pruned(RelNode rows, DynamicTableSource source, List<Write> writes) {}

    private ExpectedPartitions() {}

    static List<String> keys(TableSourceTable table) {
        return FileTables.catalogTable(table).getPartitionKeys();
    }

    /** Flink's rule passes over a scan that it takes to be pruned already. */
    static TableSourceTable shield(TableSourceTable table) {
        return table.copy(
                table.tableSource(),
                table.getStatistic(),
                new SourceAbilitySpec[] {new PartitionPushDownSpec(List.of())});
    }

    /**
     * @param scan of a table that has been through {@link #shield}
     * @param condition that of the filter above it, if there is one
     */
    static Pruned prune(LogicalTableScan scan, @Nullable RexNode condition, List<Write> writes) {
        TableSourceTable table = (TableSourceTable) scan.getTable();
        RexBuilder rex = scan.getCluster().getRexBuilder();
        List<String> keys = keys(table);
        Tuple2<Seq<RexNode>, Seq<RexNode>> parts =
                RexNodeExtractor.extractPartitionPredicateList(
                        condition == null ? rex.makeLiteral(true) : condition,
                        scan.getRowType().getFieldNames().toArray(String[]::new),
                        rex,
                        keys.toArray(String[]::new));
        RexNode wanted =
                RexUtil.composeConjunction(rex, JavaScalaConversionUtil.toJava(parts._1()));
        RexNode rest = RexUtil.composeConjunction(rex, JavaScalaConversionUtil.toJava(parts._2()));

        DynamicTableSource source = table.tableSource().copy();
        List<SourceAbilitySpec> specs = new ArrayList<>(Arrays.asList(table.abilitySpecs()));
        specs.removeIf(PartitionPushDownSpec.class::isInstance);
        List<Write> left = writes;
        if (!wanted.isAlwaysTrue()) {
            SupportsPartitionPushDown partitioned = (SupportsPartitionPushDown) source;
            List<Map<String, String>> existing =
                    passing(scan, wanted, partitioned.listPartitions().orElseThrow());
            left =
                    writes.stream()
                            .filter(
                                    write ->
                                            !write.partition().keySet().containsAll(keys)
                                                    || !passing(
                                                                    scan,
                                                                    wanted,
                                                                    List.of(write.partition()))
                                                            .isEmpty())
                            .toList();
            if (existing.isEmpty() && left.isEmpty()) {
                return new Pruned(
                        LogicalValues.createEmpty(scan.getCluster(), scan.getRowType()),
                        source,
                        left);
            }
            partitioned.applyPartitions(existing);
            specs.add(0, new PartitionPushDownSpec(existing));
        }
        RelNode pruned =
                LogicalTableScan.create(
                        scan.getCluster(), with(table, source, specs), scan.getHints());
        return new Pruned(
                rest.isAlwaysTrue() ? pruned : LogicalFilter.create(pruned, rest), source, left);
    }

    private static List<Map<String, String>> passing(
            LogicalTableScan scan, RexNode condition, List<Map<String, String>> partitions) {
        List<String> keys = keys((TableSourceTable) scan.getTable());
        RowType columns = FlinkTypeFactory.toLogicalRowType(scan.getRowType());
        RexNode overKeys =
                condition.accept(
                        new RexShuttle() {
                            @Override
                            public RexNode visitInputRef(RexInputRef column) {
                                return new RexInputRef(
                                        keys.indexOf(
                                                columns.getFieldNames().get(column.getIndex())),
                                        column.getType());
                            }
                        });
        return PartitionPruner.prunePartitions(
                ShortcutUtils.unwrapTableConfig(scan),
                ShortcutUtils.unwrapClassLoader(scan),
                keys.toArray(String[]::new),
                keys.stream()
                        .map(key -> columns.getTypeAt(columns.getFieldIndex(key)))
                        .toArray(LogicalType[]::new),
                partitions,
                overKeys);
    }

    /** Flink's own copies can only add abilities. The statistics were those of no partition. */
    private static TableSourceTable with(
            TableSourceTable table, DynamicTableSource source, List<SourceAbilitySpec> specs) {
        return new TableSourceTable(
                table.getRelOptSchema(),
                table.getRowType(),
                FlinkStatistic.builder()
                        .statistic(table.getStatistic())
                        .tableStats(TableStats.UNKNOWN)
                        .build(),
                source,
                table.isStreamingMode(),
                table.contextResolvedTable(),
                table.flinkContext(),
                table.flinkTypeFactory(),
                specs.toArray(SourceAbilitySpec[]::new));
    }
}

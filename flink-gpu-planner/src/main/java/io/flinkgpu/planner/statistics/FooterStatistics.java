package io.flinkgpu.planner.statistics;

import io.flinkgpu.formats.statistics.ColumnStatistics;
import io.flinkgpu.formats.statistics.ParquetStatistics;
import io.flinkgpu.formats.statistics.TableStatistics;
import io.flinkgpu.formats.table.FileTable;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.scan.LakehouseScans;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.plan.stats.ColumnStats;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRecomputeStatisticsProgram;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.plan.stats.FlinkStatistic;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.jspecify.annotations.Nullable;

/**
 * Attaches the statistics in the footers of Parquet files to the scans of a logical plan, where
 * both {@link Estimates} and Flink's own cost model find them. Statistics from the catalog take
 * precedence.
 */
@Internal
public final class FooterStatistics {
    /** The filesystem connector's switch for statistics. */
    public static final String REPORT_OPTION = "source.report-statistics";

    private static final ConfigOption<Boolean> ASK_SOURCES =
            OptimizerConfigOptions.TABLE_OPTIMIZER_SOURCE_REPORT_STATISTICS_ENABLED;

    private final BatchOptimizeContext context;
    private final Map<FileTable, Optional<TableStatistics>> listed = new HashMap<>();

    private FooterStatistics(BatchOptimizeContext context) {
        this.context = context;
    }

    /**
     * Runs Flink's predicate pushdown, and adds the statistics of the partitions that it leaves.
     * The pushdown's last step asks each source for statistics, and a Parquet source then reads
     * every footer, for every scan of every query. So that step is held back, and run afterwards
     * for the other scans only.
     */
    public static RelNode addAfter(
            FlinkOptimizeProgram<BatchOptimizeContext> pushdown,
            RelNode root,
            BatchOptimizeContext context) {
        Configuration session = ShortcutUtils.unwrapTableConfig(root).getConfiguration();
        Optional<Boolean> given = session.getOptional(ASK_SOURCES);
        RelNode pruned;
        session.set(ASK_SOURCES, false);
        try {
            pruned = pushdown.optimize(root, context);
        } finally {
            given.ifPresentOrElse(
                    value -> session.set(ASK_SOURCES, value),
                    () -> session.removeConfig(ASK_SOURCES));
        }
        return new FooterStatistics(context).visit(pruned);
    }

    private RelNode visit(RelNode node) {
        if (node instanceof LogicalTableScan scan
                && scan.getTable() instanceof TableSourceTable table) {
            return statistics(table)
                    .map(found -> withStatistics(scan, table, found))
                    .orElseGet(() -> askSource(scan));
        }
        List<RelNode> inputs = node.getInputs().stream().map(this::visit).toList();
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }

    /** Flink's step looks only at the nodes below its root. */
    private RelNode askSource(LogicalTableScan scan) {
        RelNode root =
                LogicalFilter.create(scan, scan.getCluster().getRexBuilder().makeLiteral(true));
        return new FlinkRecomputeStatisticsProgram().optimize(root, context).getInput(0);
    }

    private Optional<TableStatistics> statistics(TableSourceTable table) {
        return FileTables.parquet(table)
                .filter(
                        files ->
                                !"none"
                                        .equalsIgnoreCase(
                                                table.contextResolvedTable()
                                                        .getResolvedTable()
                                                        .getOptions()
                                                        .get(REPORT_OPTION)))
                .flatMap(files -> listed.computeIfAbsent(files, ParquetStatistics::of))
                .or(() -> LakehouseScans.statistics(table));
    }

    private static RelNode withStatistics(
            LogicalTableScan scan, TableSourceTable table, TableStatistics files) {
        FlinkStatistic given = table.getStatistic();
        long rows =
                given.getRowCount() == null ? files.rowCount() : given.getRowCount().longValue();
        Map<String, ColumnStats> columns = new HashMap<>();
        for (RelDataTypeField field : scan.getRowType().getFieldList()) {
            ColumnStats known = given.getColumnStats(field.getName());
            ColumnStatistics found = files.columns().get(field.getName());
            ColumnStats merged =
                    found == null ? known : merge(known, convert(found, field.getType()));
            if (merged != null) {
                columns.put(field.getName(), merged);
            }
        }
        FlinkStatistic statistic =
                FlinkStatistic.builder()
                        .statistic(given)
                        .tableStats(new TableStats(rows, columns))
                        .build();
        return new LogicalTableScan(
                scan.getCluster(), scan.getTraitSet(), scan.getHints(), table.copy(statistic));
    }

    private static ColumnStats merge(@Nullable ColumnStats known, ColumnStats found) {
        if (known == null) {
            return found;
        }
        ColumnStats bounds = known.getMin() != null || known.getMax() != null ? known : found;
        return ColumnStats.Builder.builder()
                .setNdv(known.getNdv() != null ? known.getNdv() : found.getNdv())
                .setNullCount(
                        known.getNullCount() != null ? known.getNullCount() : found.getNullCount())
                .setAvgLen(known.getAvgLen() != null ? known.getAvgLen() : found.getAvgLen())
                .setMaxLen(known.getMaxLen())
                .setMin(bounds.getMin())
                .setMax(bounds.getMax())
                .build();
    }

    private static ColumnStats convert(ColumnStatistics column, RelDataType type) {
        BigDecimal min = column.min();
        BigDecimal max = column.max();
        ColumnStats.Builder stats =
                ColumnStats.Builder.builder()
                        .setNdv(column.distinctCount())
                        .setNullCount(column.nullCount())
                        .setAvgLen(column.averageLength());
        if (min != null && max != null && min.compareTo(max) <= 0) {
            stats.setMin(bound(min, type)).setMax(bound(max, type));
        } else if (SqlTypeUtil.isCharacter(type)) {
            // With a distinct count and no bounds, Flink lets an IN list select more than all rows.
            stats.setMin("").setMax(String.valueOf(Character.MAX_VALUE));
        }
        return stats.build();
    }

    /** A bound in the class that Flink expects for the type. */
    private static @Nullable Comparable<?> bound(BigDecimal value, RelDataType type) {
        return switch (type.getSqlTypeName()) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.valueOf(value.longValue());
            case FLOAT, REAL, DOUBLE -> Double.valueOf(value.doubleValue());
            case DECIMAL -> value;
            case DATE -> Date.valueOf(LocalDate.ofEpochDay(value.intValue()));
            case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    Timestamp.valueOf(
                            LocalDateTime.ofInstant(
                                    Instant.ofEpochMilli(value.longValue()), ZoneOffset.UTC));
            default -> null;
        };
    }
}

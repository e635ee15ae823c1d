package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.ColumnEstimate.Origin;
import io.flinkgpu.planner.estimate.ColumnEstimate.Range;
import io.flinkgpu.planner.estimate.RelationEstimate;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.plan.stats.ColumnStats;
import org.apache.flink.table.planner.plan.schema.FlinkPreparingTableBase;
import org.apache.flink.table.planner.plan.stats.FlinkStatistic;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the rows and columns of a table scan, from the statistics that the catalog or the
 * table's files have given it.
 */
final class ScanEstimates {
    /** A range with several rows for each possible value is taken to be at least this full. */
    private static final double LEAST_DENSITY = 1.0 / 16;

    private ScanEstimates() {}

    static boolean hasRowCount(TableScan scan) {
        return statistic(scan).getRowCount() != null;
    }

    static RelationEstimate of(TableScan scan, double rows) {
        FlinkStatistic statistic = statistic(scan);
        Origin origin = new Origin(rows);
        List<ColumnEstimate> columns = new ArrayList<>();
        for (RelDataTypeField field : scan.getRowType().getFieldList()) {
            ColumnStats stats = statistic.getColumnStats(field.getName());
            boolean unique =
                    statistic.getUniqueKeys() != null
                            && statistic.getUniqueKeys().contains(Set.of(field.getName()));
            columns.add(
                    column(
                            field.getType(),
                            stats == null ? ColumnStats.Builder.builder().build() : stats,
                            unique,
                            origin));
        }
        return new RelationEstimate(origin.rows(), columns);
    }

    private static FlinkStatistic statistic(TableScan scan) {
        return scan.getTable() instanceof FlinkPreparingTableBase table
                ? table.getStatistic()
                : FlinkStatistic.UNKNOWN();
    }

    private static ColumnEstimate column(
            RelDataType type, ColumnStats stats, boolean unique, Origin origin) {
        double nulls =
                stats.getNullCount() == null
                        ? 0
                        : Math.max(0, Math.min(origin.rows(), stats.getNullCount()));
        double values = origin.rows() - nulls;
        Range range = range(stats);
        double possible = possibleValues(type, range);
        double distinct = Math.min(values, possible);
        double certainty;
        if (stats.getNdv() != null && stats.getNdv() > 0) {
            distinct = Math.min(values, stats.getNdv());
            certainty = 1;
        } else if (unique || possible == values) {
            certainty = 1;
        } else {
            certainty = possible * 2 <= values ? LEAST_DENSITY : 0;
        }
        boolean variableWidth =
                (SqlTypeUtil.isString(type) || !SqlTypeUtil.isAtomic(type))
                        && stats.getAvgLen() != null;
        double bytes =
                variableWidth ? stats.getAvgLen() + Integer.BYTES : UnknownColumns.bytesOf(type);
        return new ColumnEstimate(
                distinct, distinct, certainty, nulls / origin.rows(), range, bytes, origin);
    }

    private static double possibleValues(RelDataType type, @Nullable Range range) {
        if (type.getSqlTypeName() == SqlTypeName.BOOLEAN) {
            return 2;
        }
        if (range != null && type.getSqlTypeName() == SqlTypeName.DECIMAL) {
            return Math.rint(range.width() * Math.pow(10, type.getScale())) + 1;
        }
        boolean whole = SqlTypeUtil.isIntType(type) || type.getSqlTypeName() == SqlTypeName.DATE;
        return range != null && whole ? range.width() + 1 : Double.POSITIVE_INFINITY;
    }

    private static @Nullable Range range(ColumnStats stats) {
        double min = position(stats.getMin());
        double max = position(stats.getMax());
        return Double.isFinite(max - min) && min <= max ? new Range(min, max) : null;
    }

    private static double position(@Nullable Object value) {
        if (value instanceof Date date) {
            return date.toLocalDate().toEpochDay();
        }
        if (value instanceof Timestamp timestamp) {
            return timestamp.toLocalDateTime().toEpochSecond(ZoneOffset.UTC) * 1000.0;
        }
        return value instanceof Number number ? number.doubleValue() : Double.NaN;
    }
}

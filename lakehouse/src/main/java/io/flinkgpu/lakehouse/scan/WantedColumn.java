package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.row.Int128Values;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A column of the batches that a scan makes of a table's files.
 *
 * @param usedType as in {@link ScanColumn}, or null if the query never looks at the column
 * @param scans as in {@link ScanColumn}
 */
@Internal
public record WantedColumn(ProjectedField field, @Nullable LogicalType usedType, int scans)
        implements Serializable {
    static WantedColumn whole(SchemaField column) {
        return new WantedColumn(new ProjectedField(column), column.type(), 1);
    }

    LogicalType type() {
        return field.type();
    }

    /** The id of the table's column that this is or lies in. */
    int columnId() {
        return Objects.requireNonNull(field.column().id());
    }

    /** Whether this is all of a scalar column of the table. */
    boolean is(SchemaField column) {
        return usedType != null
                && field.path().isEmpty()
                && Objects.equals(column.id(), field.column().id());
    }

    /** What is used of the table's column, for a column that is used at all. */
    LogicalType usedOfColumn() {
        return used(field.column(), field.path());
    }

    private LogicalType used(SchemaField row, List<Integer> path) {
        if (path.isEmpty()) {
            return Objects.requireNonNull(usedType);
        }
        SchemaField next = row.children().get(path.get(0));
        return new RowType(
                List.of(
                        new RowType.RowField(
                                next.name(), used(next, path.subList(1, path.size())))));
    }

    /** A value in Flink's internal form as a constant of this column. */
    Literal literal(@Nullable Object value) {
        if (value == null) {
            return new Literal(null, type());
        }
        if (PhysicalType.isNested(field.column().type())) {
            throw new DeclinedException(
                    "the nested column " + field.column().name() + " has a default value", null);
        }
        return new Literal(external(value), type());
    }

    private static Serializable external(Object value) {
        if (value instanceof DecimalData decimal) {
            return decimal.toBigDecimal().unscaledValue();
        }
        if (value instanceof TimestampData timestamp) {
            return Int128Values.nanoseconds(timestamp);
        }
        if (value instanceof Float || value instanceof Double) {
            return ((Number) value).doubleValue();
        }
        if (value instanceof Number integer) {
            return integer.longValue();
        }
        return value instanceof StringData text ? text.toString() : (Serializable) value;
    }
}

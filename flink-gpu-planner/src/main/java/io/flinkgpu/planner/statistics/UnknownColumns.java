package io.flinkgpu.planner.statistics;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;

/** Estimates for columns of which only the type is known. */
final class UnknownColumns {
    private static final double VARIABLE_WIDTH_BYTES = 24;

    private UnknownColumns() {}

    /** A relation of the given type whose first columns are known and whose others are not. */
    static RelationEstimate padded(double rows, List<ColumnEstimate> first, RelDataType rowType) {
        ColumnEstimate.Origin origin = new ColumnEstimate.Origin(rows);
        List<ColumnEstimate> columns = new ArrayList<>(first);
        for (int field = first.size(); field < rowType.getFieldCount(); field++) {
            double bytes = bytesOf(rowType.getFieldList().get(field).getType());
            columns.add(
                    new ColumnEstimate(origin.rows(), origin.rows(), 0, 0, null, bytes, origin));
        }
        return new RelationEstimate(rows, columns);
    }

    static double bytesOf(RelDataType type) {
        return switch (type.getSqlTypeName()) {
            case BOOLEAN, TINYINT -> 1;
            case SMALLINT -> 2;
            case INTEGER, FLOAT, REAL, DATE, TIME -> 4;
            case BIGINT, DOUBLE, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> 8;
            case DECIMAL -> type.getPrecision() <= 18 ? 8 : 16;
            case CHAR, VARCHAR, BINARY, VARBINARY ->
                    Math.min(VARIABLE_WIDTH_BYTES, type.getPrecision() + 4.0);
            default -> VARIABLE_WIDTH_BYTES;
        };
    }
}
